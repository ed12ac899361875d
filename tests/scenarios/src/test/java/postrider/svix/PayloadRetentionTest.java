package postrider.svix;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import postrider.api.Calls;
import postrider.client.Answer;
import postrider.core.id.ProjectId;
import postrider.core.job.JobRateLimit;
import postrider.core.json.Json;
import postrider.store.job.JobRateLimiter;
import postrider.testing.Hook;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.SvixApi;
import postrider.testing.Tenant;

class PayloadRetentionTest extends WithApplication {
  private static final String HOUR = ",'payloadRetentionHours':1";

  private final String text = "text-of-" + tenant.id();

  private String body(String fields) {
    return "{'eventType':'a','payload':{'a':'" + text + "'}" + fields + "}";
  }

  private String message(String fields) {
    return svix.post(app + "/msg", body(fields)).ok().text("id");
  }

  private boolean isServed(String id) {
    return svix.get(app + "/msg/" + id).ok().body().contains(text);
  }

  private void assertSentOnceAndThenRemoved(String id) {
    assertThat(receiver.requests())
        .singleElement()
        .matches(request -> request.body().contains(text));
    assertThat(isServed(id)).isFalse();
  }

  /** This is long enough for a job to check again, and to finish. */
  private static void aQuarterOfAnHourPasses() {
    IntStream.range(0, 5).forEach(i -> rig.advance(Duration.ofMinutes(3)));
  }

  private static void aMinuteBegins(Rig rig) {
    rig.clock.advanceTo(rig.clock.instant().truncatedTo(ChronoUnit.MINUTES).plusSeconds(60));
  }

  private long payloads() {
    return rig.rows("EVENTS").stream().filter(row -> row.toString().contains(text)).count();
  }

  /** How long a step of that round would now wait for its slot. */
  private static Duration waitOf(Rig rig, Tenant tenant, int round) {
    return Duration.between(
        rig.clock.instant(),
        rig.bean(JobRateLimiter.class)
            .freeAt(new ProjectId(tenant.id()), JobRateLimit.expire(round, Duration.ZERO)));
  }

  private List<String> jobs() {
    return rig.rows("CONTROL").stream()
        .filter(row -> row.get("pk").s().equals("project#" + tenant.id()))
        .map(row -> row.get("sk").s())
        .filter(key -> key.startsWith("job#expire"))
        .toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "'payloadRetentionHours':1|1",
        "'payloadRetentionPeriod':2|48",
        "'payloadRetentionHours':47|36",
        "'payloadRetentionPeriod':90,'payloadRetentionHours':12|12"
      })
  void aPayloadGoesWithItsRetentionAndItsHistoryStays(String fields, int hours) {
    endpoint("");
    receiver.does(
        Receiver.Behaviour.raw(
            "HTTP/1.1 200 OK\r\nContent-Length: " + text.length() + "\r\n\r\n" + text));
    String id = message(",'eventId':'own','channels':['eu']," + fields);
    rig.settle();
    rig.advance(Duration.ofHours(hours).minusSeconds(1));
    assertThat(isServed(id)).isTrue();

    rig.advance(Duration.ofSeconds(62));

    Answer left = svix.get(app + "/msg?channel=eu").ok().list("data").get(0);
    assertThat(left.text("eventId")).isEqualTo("own");
    assertThat(left.object("payload").text("expired")).isEqualTo("true");
    assertThat(tenant.get("/events/" + id).ok().body()).doesNotContain(text);
    assertThat(tenant.delivery().text("status")).isEqualTo("delivered");
    aQuarterOfAnHourPasses();
    assertThat(rig.everything()).doesNotContain(text);
    assertThat(jobs()).isEmpty();
  }

  @Test
  void aPayloadWaitsForItsDeliveries() {
    String endpoint = endpoint("").replace(app + "/endpoint", "/webhook-endpoints");
    tenant.post(endpoint + "/pause", "").ok();
    String id = message(HOUR);
    rig.settle();
    rig.advance(Duration.ofHours(1));
    aQuarterOfAnHourPasses();
    assertThat(isServed(id)).isTrue();

    tenant.post(endpoint + "/resume", "").ok();
    aQuarterOfAnHourPasses();

    assertSentOnceAndThenRemoved(id);
  }

  @Test
  void aPayloadThatFanOutHasMissedIsSentFirst() {
    endpoint("");
    String id = message(HOUR);
    rig.loseTheStream();

    rig.advance(Duration.ofHours(2));
    aQuarterOfAnHourPasses();

    assertSentOnceAndThenRemoved(id);
  }

  @Test
  void aPayloadWaitsForARetryAndOneThatHasFailedForGoodCannotBeResent() {
    String endpoint = endpoint("");
    receiver.does(
        Receiver.Behaviour.status(503, "Retry-After: 7200"), Receiver.Behaviour.status(500));
    String id = message(HOUR);
    rig.settle();
    rig.advance(Duration.ofHours(1));
    aQuarterOfAnHourPasses();
    assertThat(tenant.delivery().text("status")).isEqualTo("pending");
    assertThat(isServed(id)).isTrue();

    rig.advanceToNextAttempt(tenant.delivery());
    aQuarterOfAnHourPasses();

    assertThat(receiver.requests()).hasSize(3).allMatch(request -> request.body().contains(text));
    assertThat(isServed(id)).isFalse();
    assertThat(
            svix.post(endpoint.replace("/endpoint/", "/msg/" + id + "/endpoint/") + "/resend", "")
                .status())
        .isEqualTo(409);
  }

  @Test
  void aMinutesMessagesShareAJobThatTakesNoOther() {
    aMinuteBegins(rig);
    // This is more than one step can handle.
    IntStream.range(0, 130).forEach(i -> message(HOUR));
    List<String> others = List.of(message(""), message(",'payloadRetentionHours':11"));
    assertThat(jobs()).hasSize(2);

    rig.advance(Duration.ofMinutes(61));
    rig.advance(Duration.ofSeconds(2));

    assertThat(rig.rows("EVENTS")).filteredOn(row -> row.toString().contains(text)).hasSize(2);
    assertThat(others).allMatch(this::isServed);
  }

  @Test
  void aStepIsFilledAndChargedByTheDeliveriesThatItsMessagesHave() {
    IntStream.range(0, 100).forEach(i -> endpoint(",'channels':['c" + i + "']"));
    aMinuteBegins(rig);
    IntStream.range(0, 50).forEach(i -> message(HOUR + ",'channels':['c" + i + "']"));
    rig.settle();

    rig.advance(Duration.ofMinutes(61));

    assertThat(payloads()).isZero();
    // Of 2,000 units a second, each message costs 4, its delivery 1, and routing among 100
    // endpoints 2.
    assertThat(waitOf(rig, tenant, 2)).isEqualTo(Duration.ofMillis(175));
  }

  @Test
  void aStepThatIsFullOfDeliveriesLeavesTheRestToTheNext() {
    try (Rig own = Rig.start()) {
      Tenant wide = own.tenant();
      IntStream.range(0, 80)
          .mapToObj(i -> Hook.create(wide, receiver))
          .forEach(hook -> wide.post("/webhook-endpoints/" + hook.id() + "/pause", "").ok());
      aMinuteBegins(own);
      IntStream.range(0, 26)
          .forEach(i -> new SvixApi(own.admin).post("/app/" + wide.id() + "/msg", body(HOUR)).ok());
      // Fan-out handles one batch at a time, and the reconciler writes the missing rows.
      IntStream.range(0, 30).forEach(i -> own.advance(Duration.ofSeconds(40)));
      assertThat(own.rows("DELIVERIES")).filteredOn(row -> row.containsKey("is")).hasSize(26 * 80);

      own.advance(Duration.ofMinutes(41));

      // Each message costs 4, and its deliveries 80. A round's last step is charged to the next
      // round.
      assertThat(waitOf(own, wide, 1)).isEqualTo(Duration.ofMillis(25 * 84 / 2));
      assertThat(waitOf(own, wide, 2)).isEqualTo(Duration.ofMillis(84 / 2));
    }
  }

  @Test
  void laterRoundsTakeNoTimeFromFirstOnes() {
    tenant.post(endpoint("").replace(app + "/endpoint", "/webhook-endpoints") + "/pause", "").ok();
    message(HOUR);
    rig.settle();
    rig.advance(Duration.ofMinutes(61));

    aQuarterOfAnHourPasses();

    assertThat(waitOf(rig, tenant, 2)).isPositive();
    assertThat(waitOf(rig, tenant, 1)).isZero();
  }

  @Test
  void aMinuteHasFewJobsWhateverItsRetentions() {
    aMinuteBegins(rig);

    IntStream.concat(IntStream.range(1, 48), IntStream.range(2, 30).map(days -> days * 24 + 23))
        .forEach(hours -> message(",'payloadRetentionHours':" + hours));

    assertThat(jobs()).hasSize(25);
  }

  @Test
  void svixsDefaultRetentionStartsNoJobEvenWhereOursIsLonger() {
    try (Rig longer = Rig.start("RETENTION", "120d")) {
      String path = "/app/" + longer.tenant().id() + "/msg";

      new SvixApi(longer.admin).post(path, body(",'payloadRetentionPeriod':90")).ok();
      assertThat(longer.everything()).doesNotContain("expire_");

      new SvixApi(longer.admin).post(path, body(",'payloadRetentionPeriod':89")).ok();
      assertThat(longer.everything()).contains("expire_");
    }
  }

  @Test
  void filtersThatTakeSeveralStepsHideNoDeliveryAndHoldUpNoPayload() {
    String slow = "{'data':{'$or':[" + "{'n':[-1]},".repeat(90) + "{'last':[true]}]}}";
    IntStream.range(0, 3)
        .forEach(i -> Hook.create(tenant, receiver, "filter", new Json.Raw(Calls.json(slow))));
    String body =
        "{'eventType':'a'"
            + HOUR
            + ",'payload':{'a':'"
            + text
            + "','n':["
            + "1,".repeat(100_000)
            + "1],'last':%s}}";
    List<String> ids =
        Stream.of(false, true, false)
            .map(passes -> svix.post(app + "/msg", body.formatted(passes)).ok().text("id"))
            .toList();
    rig.loseTheStream();

    rig.advance(Duration.ofHours(1));
    IntStream.range(0, 6).forEach(i -> aQuarterOfAnHourPasses());

    assertThat(receiver.eventIds()).hasSize(3).containsOnly(ids.get(1));
    assertThat(ids).noneMatch(this::isServed);
  }

  @Test
  void aRepeatStillGetsItsMessageAndAnExpungeTakesWhatIsLeft() {
    String body = body(HOUR + ",'eventId':'own-name','channels':['own-channel']");
    String id = svix.withKey("k").post(app + "/msg", body).ok().text("id");
    rig.advance(Duration.ofHours(2));

    assertThat(isServed(id)).isFalse();
    Answer again = svix.withKey("k").post(app + "/msg", body).ok();
    assertThat(again.body()).contains(id, "expired");
    svix.send("DELETE", app + "/msg/own-name/content", "").ok();

    assertThat(rig.everything()).doesNotContain("own-name", "own-channel", text);
  }

  @Test
  void aRetentionThatIsNoShorterThanOursStartsNoJob() {
    message(",'payloadRetentionPeriod':30");
    message(",'payloadRetentionHours':2160");
    message(",'payloadRetentionHours':null,'payloadRetentionPeriod':null");

    assertThat(jobs()).isEmpty();
  }

  @Test
  void aRetentionOfNoTimeIsRefused() {
    assertInvalid(
        Calls.assertStoresNothing(
            rig, () -> svix.post(app + "/msg", body(",'payloadRetentionHours':0"))),
        "payloadRetentionHours",
        "1");
  }
}
