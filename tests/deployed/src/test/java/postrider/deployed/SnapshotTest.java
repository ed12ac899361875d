package postrider.deployed;

import static org.assertj.core.api.Assertions.assertThat;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.fromS;

import com.amazonaws.services.lambda.runtime.events.DynamodbEvent;
import com.amazonaws.services.lambda.runtime.events.SQSEvent;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.dev.run.Handlers;
import postrider.dev.run.Invocation;
import postrider.ingest.OutboxHandler;
import postrider.ingest.QueueHandler;
import postrider.runtime.Functions;
import postrider.testing.AwsCalls;
import postrider.testing.Rig;
import postrider.testing.Tenant;
import software.amazon.awssdk.services.dynamodb.model.PutItemRequest;

/** Lambda runs start-up again, unattended, whenever it renews a snapshot. */
class SnapshotTest {
  @AutoClose final Rig rig = Rig.start("SHARDS", "2", "OPERATOR_EVENT_BUS", "default");
  final Tenant tenant = rig.tenant();
  final AwsCalls aws = new AwsCalls();

  @Test
  void everyFunctionStartsWhileAwsIsDownAndTheShardCountIsSavedBeforeTheFirstEvent() {
    aws.fail(request -> true);
    try (Handlers raised =
        Handlers.start(
            rig.storage,
            Rig.strict("SHARDS", "64", "OPERATOR_EVENT_BUS", "default"),
            rig.clock,
            aws)) {
      aws.fail(
          request -> request instanceof PutItemRequest put && put.item().containsKey("shards"));
      assertThat(
              raised.ingest().handleRequest(messages(), Invocation.start()).getBatchItemFailures())
          .hasSize(10);
      assertThat(rig.rows("EVENTS")).isEmpty();

      aws.reset();
      raised.ingest().handleRequest(messages(), Invocation.start());

      assertThat(aws.seen(PutItemRequest.class))
          .filteredOn(put -> put.item().containsKey("shards"))
          .hasSize(1);
      assertThat(tenant.all("/events")).hasSize(10);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"queue", "outbox"})
  void whatAFunctionWritesAheadOfTheApiIsSeenAfterARollback(String way) {
    try (var raised =
        Handlers.context(Functions.context(), rig.storage, Rig.strict("SHARDS", "64"))
            .singletons(rig.clock)
            .start()) {
      if (way.equals("queue")) {
        new QueueHandler(raised).handleRequest(messages(), Invocation.start());
      } else {
        IntStream.range(0, 10).forEach(this::putInOutbox);
        new OutboxHandler(raised).handleRequest(new DynamodbEvent(), Invocation.start());
      }
    }

    assertThat(tenant.all("/events")).hasSize(10);
  }

  @Test
  void afterARollbackFewerShardsStartAndLoseNothing() {
    try (var raised = new Rig(rig.storage, rig.clock, Rig.strict("SHARDS", "8"))) {
      var during = new Tenant(raised.admin, tenant.id());
      during.endpoint("https://receiver.test/");
      IntStream.range(0, 10).forEach(i -> during.publish());
    }

    try (var lowered = new Rig(rig.storage, rig.clock, Rig.strict("SHARDS", "1"))) {
      var after = new Tenant(lowered.admin, tenant.id());
      after.publish();
      lowered.fanOutAndReconcile();

      assertThat(after.all("/events")).hasSize(11);
      assertThat(after.deliveries()).hasSize(11);
    }
  }

  @Test
  void theDailyCallWithNoRecordsDoesNothing() {
    var messages = new SQSEvent();
    messages.setRecords(List.of());
    var changes = new DynamodbEvent();
    changes.setRecords(List.of());
    rig.aws.reset();

    assertThat(rig.handlers.consumers().values())
        .allMatch(
            handler ->
                handler
                    .handleRequest(messages, Invocation.start())
                    .getBatchItemFailures()
                    .isEmpty());
    assertThat(List.of(rig.handlers.fanOut(), rig.handlers.alerts().orElseThrow()))
        .allMatch(
            handler ->
                handler
                    .handleRequest(changes, Invocation.start())
                    .getBatchItemFailures()
                    .isEmpty());
    assertThat(rig.aws.seen()).isEmpty();
  }

  private SQSEvent messages() {
    var batch = new SQSEvent();
    batch.setRecords(IntStream.range(0, 10).mapToObj(this::message).toList());
    return batch;
  }

  private SQSEvent.SQSMessage message(int number) {
    var message = new SQSEvent.SQSMessage();
    message.setMessageId("event-" + number);
    message.setBody("{\"projectId\":\"" + tenant.id() + "\",\"type\":\"t\",\"data\":{}}");
    return message;
  }

  private void putInOutbox(int number) {
    var item =
        Map.of(
            "projectId", fromS(tenant.id()),
            "id", fromS("event-" + number),
            "body", fromS("{\"type\":\"t\",\"data\":{}}"));
    rig.dynamo.putItem(put -> put.tableName(rig.storage.output("OUTBOX_TABLE")).item(item));
  }
}
