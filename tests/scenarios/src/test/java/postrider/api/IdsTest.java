package postrider.api;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.api.Calls.EVENT;
import static postrider.api.Calls.apiKey;
import static postrider.api.Calls.assertProblem;
import static postrider.api.Calls.assertStoresNothing;
import static postrider.api.Calls.json;
import static postrider.api.Calls.member;
import static postrider.api.Calls.storedText;
import static postrider.api.Calls.texts;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.fromS;

import com.amazonaws.services.lambda.runtime.events.DynamodbEvent;
import com.amazonaws.services.lambda.runtime.events.SQSEvent;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.client.Answer;
import postrider.core.Times;
import postrider.core.json.Json;
import postrider.dev.run.Invocation;
import postrider.dev.run.QueueSource;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.Tenant;

/** Ids of projects and events that have dots, or are as long as they can be. */
class IdsTest {
  static final String SINCE = json("{'since':'2020-01-01T00:00:00Z'}");

  @AutoClose static final Rig rig = Rig.start("RETRY_SCHEDULE", "10s", "STACK", "test");
  @AutoClose final Receiver receiver = Receiver.tls();

  @ParameterizedTest
  @ValueSource(
      strings = {"order.1001", "a.json", "a.xml", "a.html", "a.b.c", ".a", "a.", "..a", "a..b"})
  void aDotInAPathStaysPartOfTheId(String id) {
    Tenant tenant = project(id);
    publish(tenant, id).ok();

    assertThat(List.of(tenant.get(""), tenant.get("/events/" + id)))
        .allSatisfy(
            answer -> {
              assertThat(answer.headers().firstValue("Content-Type")).hasValue("application/json");
              assertThat(answer.ok().text("id")).isEqualTo(id);
            });
    assertThat(tenant.get("/events/" + id.replace(".", "%2E")).ok().text("id")).isEqualTo(id);
  }

  @Test
  void anExtensionDoesNotLeadToTheIdWithoutIt() {
    Tenant tenant = project("plain");
    publish(tenant, "plain").ok();

    assertThat(
            List.of(
                tenant.get(".json"),
                tenant.call("DELETE", ".json"),
                tenant.call("DELETE", "."),
                tenant.get("/events/plain.json")))
        .map(Answer::status)
        .containsOnly(404);
    tenant.get("").ok();
  }

  static Stream<String> badIds() {
    return Stream.of("", ".", "..", "...", "a".repeat(257), "a%2Eb", "a#b", "a/b", "a.\n", "é");
  }

  @ParameterizedTest
  @MethodSource("badIds")
  void aBadIdIsRefusedWithTheRule(String id) {
    Tenant tenant = rig.tenant();

    for (Answer answer :
        List.of(
            assertStoresNothing(rig, () -> create(id)),
            assertStoresNothing(rig, () -> publish(tenant, id)))) {
      assertProblem(answer, 400, "invalid_request", "'id' must be");
      assertThat(answer.text("detail")).contains("1 to 256", "not dots alone");
    }
  }

  @Test
  void theLongestIdsLastFromPublishingToErasure() {
    Tenant tenant = project(longest("life"));
    String hook = "/webhook-endpoints/" + tenant.endpoint(receiver.url()).text("id");
    Tenant developer = tenant.as(member(tenant, "d".repeat(255)));
    Tenant apiKeyCaller = tenant.as(apiKey(tenant).text("key"));
    List<String> ids = List.of(longest("first"), longest("second"));
    receiver.answers(500, 500, 500, 500, 204);

    developer.post(hook + "/pause", "").ok();
    ids.forEach(id -> publish(apiKeyCaller, id).ok());
    rig.settle();
    developer.post(hook + "/resume", "").ok();
    for (int steps = 0; steps < 4; steps++) {
      rig.advance(Duration.ofSeconds(12));
    }
    assertThat(texts(developer.all("/webhook-deliveries?status=failed&limit=1"), "eventId"))
        .containsExactlyInAnyOrderElementsOf(ids);

    finish(tenant, developer.post(hook + "/recover", SINCE));
    finish(tenant, developer.post(hook + "/replay", Json.object().put("eventIds", ids)));
    rig.finishJob("/repairs/" + rig.admin.post("/repairs", SINCE).ok().text("id"));

    assertThat(texts(developer.all("/events?type=t&limit=1"), "id"))
        .containsExactlyInAnyOrderElementsOf(ids);
    assertThat(texts(developer.all("/webhook-deliveries?limit=1&eventId=" + ids.get(0)), "status"))
        .containsExactly("delivered", "delivered");
    assertThat(texts(developer.api().all("/projects?limit=1").toList(), "id"))
        .containsExactly(tenant.id());
    assertThat(receiver.eventIds()).hasSize(8).hasSameElementsAs(ids);

    tenant.call("DELETE", "").ok();
    for (int steps = 0; steps < 5; steps++) {
      rig.advance(Times.SETTLING);
    }
    assertThat(storedText(rig)).doesNotContain(tenant.id());
  }

  @Test
  void theOutboxAndTheQueueTakeTheLongestIds() {
    Tenant tenant = project(longest("ingest"));
    var item =
        Map.of("projectId", fromS(tenant.id()), "id", fromS(longest("item")), "body", fromS(EVENT));
    rig.dynamo.putItem(put -> put.tableName(rig.storage.output("OUTBOX_TABLE")).item(item));
    var queue = new QueueSource(rig.sqs, rig.storage.output("INGEST_QUEUE"));
    String message = Tenant.event(longest("message"), "t").put("projectId", tenant.id()).toString();
    rig.sqs.sendMessage(send -> send.queueUrl(queue.url()).messageBody(message));
    var batch = new SQSEvent();
    batch.setRecords(queue.receive());

    rig.handlers.outbox().handleRequest(new DynamodbEvent(), Invocation.start());
    rig.handlers.ingest().handleRequest(batch, Invocation.start());

    assertThat(texts(tenant.all("/events"), "id"))
        .containsExactlyInAnyOrder(longest("item"), longest("message"));
  }

  private static String longest(String start) {
    return start + ".".repeat(256 - start.length() - 4) + "json";
  }

  private static Answer create(String id) {
    return rig.admin.post("/projects", Json.object().put("id", id).put("name", "Tenant"));
  }

  private static Tenant project(String id) {
    return new Tenant(rig.admin, create(id).ok().text("id"));
  }

  private static Answer publish(Tenant tenant, String id) {
    return tenant.post("/events", Tenant.event(id, "t"));
  }

  private static void finish(Tenant tenant, Answer job) {
    rig.finishJob(tenant.path("/jobs/" + job.ok().text("id")));
  }
}
