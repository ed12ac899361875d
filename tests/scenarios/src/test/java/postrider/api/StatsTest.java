package postrider.api;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.api.Calls.assertProblem;
import static postrider.api.Calls.texts;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.outage.Outage;
import postrider.testing.Hook;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.SvixApi;
import postrider.testing.Tenant;

/** Statistics, and the filters of deliveries and events. */
class StatsTest extends Outage {
  private static String counts(Answer stats) {
    return stats.number("delivered") + " " + stats.number("failed") + " " + stats.number("pending");
  }

  /**
   * Makes two delivered deliveries and a failed one, and two hours later a delivered and a pending
   * one.
   */
  private Hook history() {
    Hook hook = hook();
    receiver.answers(204, 204, 500);
    publish(3);
    rig.settle();
    rig.advance(Duration.ofHours(2));
    receiver.answers(204, 500);
    tenant.post("/events", Tenant.event("late", "late")).ok();
    publish(1);
    rig.settle();
    return hook;
  }

  @Test
  void deliveriesAreCountedByAcceptanceTimeAndCurrentStatus() {
    Hook hook = history();
    hook().act("pause");
    hook.act("disable");
    publish(1);
    rig.settle();

    Answer stats = tenant.get(hook.path() + "/stats").ok();
    assertThat(counts(stats)).isEqualTo("3 1 1");
    assertThat(counts(tenant.get("/stats"))).isEqualTo("3 1 2");
    assertThat(stats.list("buckets"))
        .hasSizeBetween(24, 25)
        .allMatch(bucket -> bucket.text("start").endsWith(":00:00.000Z"))
        .map(StatsTest::counts)
        .filteredOn(text -> !text.equals("0 0 0"))
        .containsExactly("2 1 0", "1 0 1");
    String late = events("late").get(0).text("acceptedAt");
    assertThat(counts(tenant.get(hook.path() + "/stats?since=" + late))).isEqualTo("1 0 1");
    assertThat(counts(tenant.get(hook.path() + "/stats?until=" + late))).isEqualTo("2 1 0");

    receiver.answers(204);
    tenant.retry(tenant.all("/webhook-deliveries?status=failed").get(0)).ok();
    rig.settle();
    assertThat(counts(tenant.get(hook.path() + "/stats"))).isEqualTo("4 0 1");
  }

  /** Fan-out can be late, and so can the deferred fan-out of a burst. */
  @ParameterizedTest
  @ValueSource(ints = {0, 85, 175, 3600})
  void aFirstAttemptInFlightIsPendingHoweverLateItBegins(int seconds) {
    Hook hook = hook();
    Hook other = hook("eventTypes", List.of("other"));
    var seen = new ArrayList<String>();
    receiver.does(
        ((Receiver.Behaviour)
                (request, socket) -> {
                  rig.clock.advance(Duration.ofSeconds(8));
                  Stream.of("", hook.path(), other.path())
                      .forEach(path -> seen.add(counts(tenant.get(path + "/stats"))));
                })
            .then(Receiver.Behaviour.status(204)));
    publish(1);
    rig.clock.advance(Duration.ofSeconds(seconds));
    rig.settle();
    assertThat(seen).containsExactly("0 0 1", "0 0 1", "0 0 0");
    assertThat(counts(tenant.get("/stats"))).isEqualTo("1 0 0");
  }

  @ParameterizedTest
  @CsvSource({"America/Los_Angeles, 29", "Asia/Kathmandu, 7", "-03:30, 1"})
  void bucketsFollowTheRequestedTimeZone(String zone, int days) {
    hook();
    publish(1);
    rig.settle();
    Instant accepted = Instant.parse(tenant.delivery().text("eventAcceptedAt"));
    Instant since = rig.clock.instant().minus(Duration.ofDays(days));

    Answer stats = tenant.get("/stats?since=" + since + "&timeZone=" + zone).ok();

    long width = stats.number("bucketSeconds");
    assertThat(stats.list("buckets"))
        .map(bucket -> LocalTime.ofInstant(Instant.parse(bucket.text("start")), ZoneId.of(zone)))
        .allMatch(start -> start.toSecondOfDay() % width == 0);
    assertThat(stats.list("buckets"))
        .filteredOn(bucket -> !Instant.parse(bucket.text("start")).isAfter(accepted))
        .last()
        .matches(bucket -> counts(bucket).equals("1 0 0"));
    assertProblem(tenant.get("/stats?timeZone=Mars"), 400, "unknown_time_zone", "'timeZone'");
  }

  @Test
  void aPeriodEndsWhereTheRecordsDo() {
    Instant since = rig.clock.instant().minus(Duration.ofDays(31)).plusSeconds(600);
    Answer all = tenant.get("/stats?since=" + since + "&until=9999-01-01T00:00:00Z").ok();
    assertThat(all.text("since")).isEqualTo(all.text("keptSince"));
    assertThat(Duration.between(Instant.parse(all.text("since")), Instant.parse(all.text("until"))))
        .hasDays(30);
    assertThat(all.number("bucketSeconds")).isEqualTo(86_400);
    assertProblem(
        tenant.get("/stats?since=2001-01-02T00:00:00Z&until=2001-01-01T00:00:00Z"),
        400,
        "invalid_request",
        "'since'");
  }

  @Test
  void svixsFourWeeksBeforeAnEndMustBeKeptToo() {
    String stats = "/stats?until=" + rig.clock.instant().minus(Duration.ofDays(20));

    Answer answer =
        new SvixApi(rig.admin).get("/app/" + tenant.id() + "/endpoint/" + hook().id() + stats);

    assertThat(answer.status()).isEqualTo(422);
  }

  @ParameterizedTest
  @CsvSource({"since, 745", "until, 721"})
  void aPeriodThatIsNotKeptIsRefusedWithTheEarliestTime(String parameter, int hoursAgo) {
    Hook hook = hook();
    Instant before = rig.clock.instant();
    String stats = "/stats?" + parameter + "=" + before.minus(Duration.ofHours(hoursAgo));

    for (String path : List.of(stats, hook.path() + stats)) {
      Answer answer = tenant.get(path);
      assertProblem(answer, 400, "period_not_kept", "'" + parameter + "'");
      Instant earliest = Instant.parse(answer.text("detail").replaceAll(".*Give (\\S+) .*", "$1"));
      assertThat(earliest.plus(Duration.ofDays(30))).isBetween(before, rig.clock.instant());
    }
    Answer svix =
        new SvixApi(rig.admin).get("/app/" + tenant.id() + "/endpoint/" + hook.id() + stats);
    assertThat(svix.status()).isEqualTo(422);
    assertThat(svix.body()).contains(Calls.json("['query','" + parameter + "']"), "what is kept");
  }

  @Test
  void aPeriodThatEndsJustBeforeTheRetainedDataIsRefused() {
    Instant until = rig.clock.instant().minus(Duration.ofHours(721));

    assertProblem(
        tenant.get("/stats?since=" + until.minusSeconds(3600) + "&until=" + until),
        400,
        "period_not_kept",
        "'since'");
  }

  @Test
  void aRequestWithoutAPeriodWorksUnderAShortRetention() {
    try (Rig own = Rig.start("RETENTION", "2d")) {
      Tenant project = own.tenant();
      String endpoint = project.endpoint("https://receiver.test/").text("id");

      assertThat(project.get("/stats").status()).isEqualTo(200);
      assertThat(
              new SvixApi(own.admin)
                  .get("/app/" + project.id() + "/endpoint/" + endpoint + "/stats")
                  .status())
          .isEqualTo(200);
    }
  }

  @Test
  void deliveriesAreFilteredByPeriodAndTypeAndEventsByWhoseTheyAre() {
    Hook hook = history();
    String late = events("late").get(0).text("acceptedAt");
    Map.of(
            "since=" + late,
            2,
            "until=" + late,
            3,
            "eventType=late",
            1,
            "status=failed&until=" + late,
            1,
            "status=failed&since=" + late,
            0,
            "eventId=late&until=" + late,
            0,
            "eventId=late&eventType=late",
            1,
            "eventType=invoice.paid&endpointId=" + hook.id(),
            4)
        .forEach(
            (filter, count) ->
                assertThat(tenant.all("/webhook-deliveries?limit=1&" + filter))
                    .as(filter)
                    .hasSize(count));

    tenant
        .post(
            "/events",
            Tenant.event("about", "a")
                .put("resource", Json.object().put("type", "webhook_endpoint.x").put("id", "1")))
        .ok();
    assertThat(tenant.all("/events?service=False")).hasSize(6);
    assertThat(texts(tenant.all("/events?service=true"), "type"))
        .containsExactly("webhook_delivery.failed");
    assertProblem(tenant.get("/events?service=no"), 400, "invalid_request", "'service'");
  }
}
