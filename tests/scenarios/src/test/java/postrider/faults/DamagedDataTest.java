package postrider.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.fromS;

import com.amazonaws.services.lambda.runtime.events.DynamodbEvent;
import com.amazonaws.services.lambda.runtime.events.SQSBatchResponse;
import com.amazonaws.services.lambda.runtime.events.SQSEvent;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.dev.run.Invocation;
import postrider.testing.Damage;
import postrider.testing.Hook;
import postrider.testing.Logs;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.SvixApi;
import postrider.testing.Tenant;

/** Damage to our stored data is never reported as the caller's fault. */
class DamagedDataTest {
  static final String OPTIONS =
      "{\"captureResponseBody\":false,\"circuitBreaker\":false,\"bodyFormat\":\"envelope\",\"signatureScheme\":\"timestamped\",\"ordering\":\"resource\",";

  @AutoClose static final Rig rig = Rig.start("CATALOG", "Strict");
  @AutoClose final Receiver receiver = Receiver.tls();
  final Tenant tenant = rig.tenant();
  final String type = "type." + UUID.randomUUID();
  final Hook hook = Hook.create(tenant, receiver, "ordering", "resource");
  Runnable fix = () -> {};

  @BeforeEach
  void registerTheType() {
    new SvixApi(rig.admin).post("/event-type", "{'name':'" + type + "','description':'A'}").ok();
  }

  @AfterEach
  void finish() {
    fix.run();
    rig.settle();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "project#P | endpoint# | options | {\"eventTypes\":",
        "project#P | endpoint# | options | {\"anOptionOfALaterRelease\":true}",
        "project#P | endpoint# | options | " + OPTIONS + "\"filter\":{\"id\":[{\"regex\":\"a\"}]}}",
        "project#P | endpoint# | hold | asleep",
        "project#P | project | metadata | {",
        "eventType#T | eventType | content | {",
        "eventType#T | eventType | content | {\"name\":\"a\",\"deprecated\":false,\"schema\":{\"pattern\":\"(\"}}"
      })
  void noWayOfPublishingRefusesAValidEventAndEachTakesItOnceTheRowIsFixed(
      String pk, String sk, String column, String value) {
    damage("CONTROL", pk, sk, column, value);

    Answer single = tenant.post("/events", event("single"));
    Answer batch =
        tenant.post("/events/batch", Json.object().put("events", List.of(event("batch"))));
    rig.throughTheOutbox(tenant, "outbox", event("outbox"));

    assertOurFault(single);
    assertOurFault(batch.status() == 200 ? batch.list("results").get(0).object("error") : batch);
    assertThat(failuresOfTheQueue()).hasSize(1);

    fix.run();
    // The catalog remembers an entry for a while.
    rig.clock.advance(Duration.ofMinutes(1));
    rig.handlers.outbox().handleRequest(new DynamodbEvent(), Invocation.start());
    assertThat(failuresOfTheQueue()).isEmpty();
    tenant.post("/events", event("single")).ok();
    rig.settle();
    assertThat(receiver.eventIds()).containsExactly("outbox", "queue", "single");
  }

  @Test
  void aRepeatOfAnAcceptedEventIsStillAccepted() {
    tenant.post("/events", event("one")).ok();
    hook.act("pause");
    damage("CONTROL", "project#P", "endpoint#", "hold", "asleep");

    assertThat(tenant.post("/events", event("one")).status()).isEqualTo(202);
  }

  @Test
  void aRepeatOfADamagedEventIsNotRejected() {
    tenant.post("/events", event("queue")).ok();
    damage("EVENTS", "P#queue", "", "head", "{");

    assertOurFault(tenant.post("/events", event("queue")));
    assertThat(failuresOfTheQueue()).hasSize(1);
  }

  @Test
  void aDamagedApiKeyRowIsReportedAsOurFault() {
    Answer key =
        rig.admin
            .post("/api-keys", Json.object().put("name", "K").put("projectId", tenant.id()))
            .ok();
    damage("CONTROL", "apiKey#" + key.text("id"), "apiKey", "project", "no such id");

    assertOurFault(tenant.as(key.text("key")).post("/events", event("one")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "/webhook-endpoints | CONTROL | project#P | endpoint# | options",
        "/members | CONTROL | project#P | member# | role",
        "/jobs | CONTROL | project#P | job#job_ | task",
        "/events | EVENTS | P# | '' | head",
        "/webhook-deliveries | DELIVERIES | P# | '' | type"
      })
  void aReadOfADamagedRowIsReportedAsOurFaultAndTheLogNamesTheRow(
      String path, String table, String pk, String sk, String column) {
    tenant.post("/members", "{\"subject\":\"ann\"}").ok();
    tenant.post("/events", event("one")).ok();
    hook.post("replay", "{\"eventIds\":[\"one\"]}").ok();
    rig.settle();
    damage(table, pk, sk, column, "hush hush");

    try (var logs = new Logs()) {
      assertOurFault(tenant.get(path));
      assertThat(logs.of("A call failed").get(0).text("exception"))
          .contains(tenant.id(), "cannot be decoded")
          .doesNotContain("hush");
    }
  }

  private Json event(String id) {
    return Tenant.event(id, type)
        .put("resource", Json.object().put("type", "order").put("id", "1"));
  }

  private static void assertOurFault(Answer problem) {
    assertThat(problem.text("code")).as(problem.body()).isEqualTo("internal_error");
  }

  private List<SQSBatchResponse.BatchItemFailure> failuresOfTheQueue() {
    var message = new SQSEvent.SQSMessage();
    message.setMessageId("message");
    message.setBody(event("queue").put("projectId", tenant.id()).toString());
    var batch = new SQSEvent();
    batch.setRecords(List.of(message));
    return rig.handlers.ingest().handleRequest(batch, Invocation.start()).getBatchItemFailures();
  }

  /** In the partition key, P stands for the project, and T for the type. */
  private void damage(String table, String pk, String sk, String column, String value) {
    String partition = pk.replaceAll("\\bT\\b", type).replaceAll("\\bP\\b", tenant.id());
    Runnable putBack = Damage.damage(rig, table, partition, sk, column, fromS(value));
    fix =
        () -> {
          putBack.run();
          fix = () -> {};
        };
  }
}
