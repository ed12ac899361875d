package postrider.api;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.api.Calls.EVENT;
import static postrider.api.Calls.assertProblem;
import static postrider.api.Calls.assertStoresNothing;
import static postrider.api.Calls.json;
import static postrider.api.Calls.texts;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import postrider.client.Answer;
import postrider.testing.Hook;
import postrider.testing.Rig;
import postrider.testing.Tenant;
import software.amazon.awssdk.services.dynamodb.model.BatchGetItemRequest;
import software.amazon.awssdk.services.dynamodb.model.PutItemRequest;
import software.amazon.awssdk.services.dynamodb.model.TransactWriteItemsRequest;

class BatchTest {
  private static final String ORDERED =
      "{'type':'a','resource':{'type':'order','id':'7'},'data':{}}";

  @AutoClose static final Rig rig = Rig.start();
  final Tenant tenant = rig.tenant();

  static Answer batch(Tenant tenant, List<String> events) {
    return tenant.post("/events/batch", json("{'events':[" + String.join(",", events) + "]}"));
  }

  @Test
  void eachResultIsWhatASinglePublishWouldGet() {
    List<String> events =
        List.of(
            "{'id':'batch','type':'a','data':{ 'n': 10.50, 'n': 1e400 }}",
            "{'id':'batch','type':'a','data':{ 'n': 10.50, 'n': 1e400 }}",
            "{'id':'batch','type':'b','data':{}}",
            "{'type':'a'}",
            "{'type':'a','data':{},'typo':1}",
            "{'type':'a','type':'a','data':{}}",
            "{'type':'webhook_delivery.failed','data':{}}",
            "{'type':'a','data':{'a':'" + "a".repeat(262_144) + "'}}",
            "{'id':'last','type':'a','data':{}}");
    Tenant single = rig.tenant();

    Answer answer = batch(tenant, events);

    assertThat(answer.status()).isEqualTo(200);
    List<Answer> results = answer.list("results");
    assertThat(results)
        .map(result -> result.number("status"))
        .containsExactly(202, 202, 409, 400, 400, 400, 400, 413, 202);
    for (int i = 0; i < events.size(); i++) {
      Answer alone = single.post("/events", json(events.get(i)));
      if (alone.status() == 202) {
        assertThat(results.get(i).text("id")).isEqualTo(alone.text("id"));
      } else {
        assertThat(results.get(i).object("error").body()).isEqualTo(alone.body());
      }
    }
    assertThat(texts(tenant.all("/events"), "id")).containsExactlyInAnyOrder("batch", "last");
    assertThat(tenant.get("/events/batch").body()).endsWith(json("{ 'n': 10.50, 'n': 1e400 }}"));
  }

  @Test
  void anItemThatIsNoObjectFailsAlone() {
    assertThat(batch(tenant, List.of("null", "[]", EVENT)).list("results"))
        .map(result -> result.number("status"))
        .containsExactly(400, 400, 202);
  }

  @Test
  void withAKeyAFullBatchCanBeSentAgain() {
    Tenant keyed = tenant.with("Idempotency-Key", "import-7");
    List<String> events = Collections.nCopies(100, EVENT);

    Answer first = batch(keyed, events).ok();

    assertThat(texts(first.list("results"), "id"))
        .isEqualTo(IntStream.range(0, 100).mapToObj(i -> "import-7:" + i).toList());
    assertThat(batch(keyed, events).body()).isEqualTo(first.body());
    assertThat(tenant.all("/events?limit=100")).hasSize(100);
  }

  @Test
  void everyValidKeyGivesEachEventAnIdOfItsOwn() {
    List<String> events = Collections.nCopies(12, EVENT);
    List<String> keys = List.of("k".repeat(128), "k".repeat(254), "k".repeat(255), "a/b", "..");

    for (String key : keys) {
      Tenant keyed = tenant.with("Idempotency-Key", key);
      Answer first = batch(keyed, events).ok();
      assertThat(batch(keyed, events).body()).isEqualTo(first.body());
    }

    assertThat(texts(tenant.all("/events?limit=100"), "id"))
        .hasSize(keys.size() * events.size())
        .contains("k".repeat(128) + ":11", "k".repeat(254) + ":9", "..:0");
  }

  @Test
  void aBadKeyRefusesEachEventThatNeedsIt() {
    Tenant keyed = tenant.with("Idempotency-Key", "k".repeat(256));

    Answer result =
        assertStoresNothing(rig, () -> batch(keyed, List.of(EVENT))).ok().list("results").get(0);

    assertThat(result.number("status")).isEqualTo(400);
    assertThat(result.object("error").text("detail"))
        .contains("'Idempotency-Key' must be sent as a header of 1 to 255");
  }

  @Test
  void aBatchThatIsWrongAsAWholeStoresNothing() {
    assertProblem(
        assertStoresNothing(rig, () -> batch(tenant, Collections.nCopies(101, EVENT))),
        400,
        "invalid_request",
        "at most 100");
    assertProblem(
        tenant.post("/events/batch", "{}"), 400, "invalid_request", "'events' is required");
  }

  @Test
  void aFaultOfOursFailsOneEventAndSendingTheBatchAgainCompletesIt() {
    Tenant keyed = tenant.with("Idempotency-Key", "k");
    List<String> events = List.of(EVENT, EVENT, EVENT);
    rig.aws.fail(
        request ->
            request instanceof PutItemRequest put && put.item().get("pk").s().endsWith("k:1"));

    Answer broken = batch(keyed, events);
    rig.aws.reset();

    assertThat(broken.list("results"))
        .map(result -> result.number("status"))
        .containsExactly(202, 503, 202);
    assertThat(texts(batch(keyed, events).list("results"), "id"))
        .containsExactly("k:0", "k:1", "k:2");
    assertThat(tenant.all("/events")).hasSize(3);
  }

  @Test
  void aBatchThatRunsOutOfTimeStillKnowsWhatIsStored() {
    rig.aws.after(
        (request, response) -> {
          if (request instanceof PutItemRequest) {
            rig.clock.advance(Duration.ofSeconds(19));
          }
          return response;
        });

    Answer answer =
        batch(
            tenant,
            Stream.of("a", "a", "b")
                .map(type -> "{'id':'a','type':'" + type + "','data':{}}")
                .toList());
    rig.aws.reset();

    assertThat(answer.list("results"))
        .map(result -> result.number("status"))
        .containsExactly(202, 202, 409);
  }

  @Test
  void aSlowBatchOfOneOrderedResourceGetsFurtherWithEachRepeat() {
    Hook.pulled(tenant, "ordering", "resource");
    List<String> events = Collections.nCopies(100, ORDERED);
    rig.aws.before(
        request -> {
          rig.clock.advance(Duration.ofMillis(120));
          return request;
        });
    var accepted = new ArrayList<Integer>();
    for (int sending = 0; sending < 3; sending++) {
      List<Integer> statuses = statuses(batch(tenant.with("Idempotency-Key", "k"), events));
      assertThat(statuses).isSorted().isSubsetOf(202, 503);
      accepted.add(Collections.frequency(statuses, 202));
    }
    rig.aws.reset();

    assertThat(accepted.get(0)).isLessThan(accepted.get(1));
    assertThat(accepted).endsWith(100);
    assertThat(tenant.all("/events?limit=100")).hasSize(100);
  }

  @Test
  void anAcceptedEventIsNo503WhenItsRepeatCannotBeWritten() {
    Hook.pulled(tenant, "ordering", "resource");
    Tenant keyed = tenant.with("Idempotency-Key", "k");
    batch(keyed, Collections.nCopies(2, ORDERED)).ok();
    rig.aws.fail(TransactWriteItemsRequest.class::isInstance);

    Answer again = batch(keyed, Collections.nCopies(3, ORDERED));
    rig.aws.reset();

    assertThat(statuses(again)).containsExactly(202, 202, 503);
  }

  @Test
  void aBatchWithNoRepeatReadsNoEvent() {
    rig.aws.reset();

    batch(tenant, Collections.nCopies(3, EVENT)).ok();

    assertThat(rig.aws.seen(BatchGetItemRequest.class))
        .noneMatch(get -> get.requestItems().containsKey(rig.storage.output("EVENTS_TABLE")));
  }

  private static List<Integer> statuses(Answer batch) {
    return batch.ok().list("results").stream().map(result -> result.number("status")).toList();
  }
}
