package postrider.disaster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.fromS;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import postrider.core.json.Json;
import postrider.dev.run.Handlers;
import postrider.maintenance.Inputs;
import postrider.maintenance.KeyRotation;
import postrider.maintenance.Restore;
import postrider.maintenance.SourceTables;
import postrider.store.event.EventStream;
import postrider.store.secret.Vault;
import postrider.testing.Hook;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.Soon;
import postrider.testing.Tenant;
import postrider.testing.TestEmulator;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.dynamodb.model.PutItemRequest;
import software.amazon.awssdk.services.dynamodb.model.QueryRequest;
import software.amazon.awssdk.services.dynamodb.model.QueryResponse;
import software.amazon.awssdk.services.sqs.model.MessageAttributeValue;

/** Restores one deployment's storage into another deployment, whose functions run meanwhile. */
class RestoreTest {
  @AutoClose final Rig old = Rig.start("SHARDS", "5", "RETRY_SCHEDULE", "1m,1m,1m");

  @AutoClose
  final Rig rig =
      new Rig(TestEmulator.newStorage(), old.clock, Rig.strict("OPERATOR_EVENT_BUS", "default"));

  @AutoClose final Receiver receiver = Receiver.tls();
  final Tenant before = old.tenant();
  final Tenant after = new Tenant(rig.admin, before.id());

  @Test
  void anOrderingGroupKeepsItsOrderWhereverTheRestoreIsStopped() {
    Hook hook = Hook.create(before, receiver, "ordering", "resource");
    publish("sent");
    old.settle();
    receiver.answers(500);
    List<String> waiting = IntStream.range(0, 8).mapToObj(i -> "e" + i).toList();
    waiting.forEach(this::publish);
    old.settle();
    publish("not-fanned-out");
    receiver.answers(204);
    old.clock.advance(Duration.ofDays(2));
    var unused = rig.bean(Vault.class).derive("a key of its own, which it remembers");

    for (int writes = 1; !restoresWithin(writes); writes += 3) {
      rig.advance(Duration.ofSeconds(5));
    }
    pass();

    assertThat(receiver.eventIds())
        .containsExactly(
            "sent", "e0", "e0", "e1", "e2", "e3", "e4", "e5", "e6", "e7", "not-fanned-out");
    assertThat(receiver.requests()).allMatch(request -> request.isSignedWith(hook.secret()));
    assertThat(after.all("/webhook-deliveries?status=delivered")).hasSize(10);
  }

  @Test
  void tablesOfAPointInTimeAreFoundByTheirNamesAndASecondRunBringsNothingBack() {
    Hook.create(before, receiver);
    IntStream.range(0, 11)
        .forEach(
            batch ->
                before
                    .post(
                        "/events/batch",
                        Json.object()
                            .put(
                                "events",
                                IntStream.range(0, 100)
                                    .mapToObj(i -> Tenant.event(batch + "-" + i, "webhook"))
                                    .toList()))
                    .ok());
    String prefix = "then-" + old.prefix();
    for (String table : List.of("EVENTS", "DELIVERIES", "CONTROL", "OUTBOX")) {
      old.dynamo.restoreTableToPointInTime(
          restore ->
              restore
                  .sourceTableName(old.storage.output(table + "_TABLE"))
                  .targetTableName(prefix + table)
                  .useLatestRestorableTime(true));
    }
    assertThat(rig.restore(prefix, () -> {})).isTrue();
    assertThat(rig.rows("EVENTS")).hasSize(1100);
    after.call("DELETE", "").ok();
    Soon.holds(
        () -> {
          rig.advance(Duration.ofSeconds(5));
          return rig.rows("EVENTS").isEmpty();
        });

    assertThat(rig.restore(prefix, () -> {})).isFalse();
    assertThat(rig.rows("EVENTS")).isEmpty();
    assertThatThrownBy(() -> rig.restore(old.prefix(), () -> {}))
        .hasMessageContaining("has been given the rows of then-");
  }

  @Test
  void noCopiedEventIsFannedOutOrAlertedAgain() {
    receiver.answers(500);
    Hook.create(before, receiver);
    publish("fails");
    IntStream.range(0, 6).forEach(i -> old.advance(Duration.ofMinutes(2)));
    assertThat(old.rows("EVENTS")).anyMatch(row -> row.containsKey("alert"));
    rig.restore(old.prefix(), () -> {});
    EventStream stream = rig.bean(EventStream.class);
    assertThat(rig.stream.read())
        .isNotEmpty()
        .allMatch(record -> stream.newEvent(record).isEmpty() && stream.newAlert(record).isEmpty());
  }

  @Test
  void messagesThatAreTheOnlyCopyAreMoved() {
    var reason =
        Map.of(
            "reason",
            MessageAttributeValue.builder().dataType("String").stringValue("why").build());
    List<String> queues = List.of("INGEST_QUEUE", "REJECTED_QUEUE");
    queues.forEach(
        queue ->
            old.sqs.sendMessage(
                send ->
                    send.queueUrl(old.storage.output(queue))
                        .messageBody(queue)
                        .messageAttributes(reason)));
    old.sqs.sendMessage(
        send ->
            send.queueUrl(old.storage.output("INGEST_QUEUE"))
                .messageBody("hidden")
                .delaySeconds(900));
    try (var live = Handlers.start(rig.storage, Rig.strict())) {
      SourceTables found = live.beans().getBean(Restore.class).find(old.prefix());
      Inputs inputs = live.beans().getBean(Inputs.class);
      assertThat(inputs.moveQueue(found.ingestQueue().orElseThrow(), "INGEST", count -> {}))
          .isEqualTo(1);
      assertThat(inputs.moveQueue(found.rejectedQueue().orElseThrow(), "REJECTED", count -> {}))
          .isZero();
    }
    for (String queue : queues) {
      assertThat(
              rig.sqs
                  .receiveMessage(
                      receive ->
                          receive.queueUrl(rig.storage.output(queue)).messageAttributeNames("All"))
                  .messages())
          .singleElement()
          .matches(
              message ->
                  message.body().equals(queue)
                      && message.messageAttributes().get("reason").stringValue().equals("why"));
    }
  }

  @Test
  void whatProducersPutIntoEitherOutboxMeanwhileIsPublished() {
    Hook.create(before, receiver);
    String body = "{\"type\":\"a\",\"data\":{}}";
    rig.throughTheOutbox(after, "early", body);
    rig.restore(old.prefix(), () -> {});
    old.dynamo.putItem(
        put ->
            put.tableName(old.storage.output("OUTBOX_TABLE"))
                .item(
                    Map.of(
                        "projectId",
                        fromS(before.id()),
                        "id",
                        fromS("late"),
                        "body",
                        fromS(body))));
    rig.restore(old.prefix(), () -> {});
    rig.throughTheOutbox(after, "new", body);
    pass();
    assertThat(receiver.eventIds()).containsExactlyInAnyOrder("early", "late", "new");
    assertThat(old.rows("OUTBOX")).isEmpty();
  }

  @Test
  void theRepairsWaitForTheIndexes() {
    Hook.create(before, receiver);
    publish("not-fanned-out");
    old.clock.advance(Duration.ofHours(1));
    rig.aws.after(
        (request, response) ->
            request instanceof QueryRequest query && query.indexName() != null
                ? QueryResponse.builder().items(List.of()).count(0).scannedCount(0).build()
                : response);
    rig.restore(old.prefix(), () -> {});
    IntStream.range(0, 10).forEach(i -> rig.advance(Duration.ofSeconds(1)));
    rig.aws.reset();
    pass();
    assertThat(receiver.eventIds()).containsExactly("not-fanned-out");
  }

  @Test
  void anOrderingGroupWaitsForAHeadThatIsOlderThanItsEventAndNotYetCopied() {
    Hook hook = Hook.create(before, receiver, "ordering", "resource");
    hook.act("pause");
    publish("e0");
    old.settle();
    for (int days = 0; days < 29; days++) {
      old.advance(Duration.ofDays(1));
    }
    receiver.answers(500, 204);
    hook.act("resume");
    publish("e1");
    old.advance(Duration.ofSeconds(5));
    old.clock.advance(Duration.ofDays(5));
    rig.restore(old.prefix(), () -> rig.advance(Duration.ofMinutes(1)));
    pass();
    assertThat(receiver.eventIds()).containsExactly("e0", "e0", "e1");
  }

  @Test
  void aWrongSourceOrAStackInUseIsRefused() {
    rig.tenant();
    Map.of(
            "absent",
            "No table",
            "test-",
            "Give more of the name",
            rig.prefix(),
            "own tables",
            old.prefix(),
            "projects of its own")
        .forEach(
            (prefix, cause) ->
                assertThatThrownBy(() -> rig.restore(prefix, () -> {}))
                    .hasMessageContaining(cause));
  }

  @Test
  void theKeyIsNotRotatedUnderAnUnfinishedRestore() {
    Hook.create(before, receiver);
    assertThat(restoresWithin(4)).isFalse();
    assertThatThrownBy(() -> rig.bean(KeyRotation.class).begin()).hasMessageContaining("restore");
  }

  private boolean restoresWithin(int writes) {
    var left = new AtomicInteger(writes);
    rig.aws.fail(request -> request instanceof PutItemRequest && left.decrementAndGet() < 0);
    try {
      rig.restore(old.prefix(), () -> {});
      return true;
    } catch (SdkException stopped) {
      assertThat(stopped).hasMessageContaining("injected");
      return false;
    } finally {
      rig.aws.reset();
    }
  }

  private void pass() {
    IntStream.range(0, 12).forEach(i -> rig.advance(Duration.ofMinutes(1)));
  }

  private void publish(String id) {
    before
        .post(
            "/events",
            Tenant.event(id, "a")
                .put("resource", Json.object().put("type", "order").put("id", "7")))
        .ok();
  }
}
