package postrider.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import postrider.core.id.EventId;
import postrider.core.id.ProjectId;
import postrider.delivery.Scenario;
import postrider.store.erasure.ErasedEvents;
import postrider.testing.Rig;
import postrider.testing.Tenant;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.BatchGetItemRequest;
import software.amazon.awssdk.services.dynamodb.model.BatchGetItemResponse;
import software.amazon.awssdk.services.dynamodb.model.KeysAndAttributes;
import software.amazon.awssdk.services.dynamodb.model.PutItemRequest;
import software.amazon.awssdk.services.sqs.model.BatchResultErrorEntry;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequest;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchResponse;

/** The corners of DynamoDB and SQS, and of data that another deployment wrote. */
class StorageTest extends Scenario {
  @Test
  void unprocessedKeysAreNotTakenForMissingRows() {
    tenant.publish();
    var calls = new AtomicInteger();
    rig.aws.after(
        (request, response) ->
            request instanceof BatchGetItemRequest get && calls.incrementAndGet() % 2 == 1
                ? ((BatchGetItemResponse) response)
                    .toBuilder().responses(Map.of()).unprocessedKeys(get.requestItems()).build()
                : response);
    rig.settle();

    assertThat(calls).hasValue(4);
    assertDelivery("delivered", 1);
  }

  @Test
  void aBatchIsReadToItsEndHoweverFewRowsEachReplyHolds() {
    List<EventId> ids =
        IntStream.range(0, 15).mapToObj(i -> new EventId(tenant.publish().text("id"))).toList();
    rig.aws.after(
        (request, response) -> {
          if (!(response instanceof BatchGetItemResponse whole)) {
            return response;
          }
          String table = rig.storage.output("EVENTS_TABLE");
          List<Map<String, AttributeValue>> rows = whole.responses().get(table);
          var rest = rows.stream().skip(1).map(row -> Map.of("pk", row.get("pk"))).toList();
          return whole.toBuilder()
              .responses(Map.of(table, rows.subList(0, 1)))
              .unprocessedKeys(
                  rest.isEmpty()
                      ? Map.of()
                      : Map.of(table, KeysAndAttributes.builder().keys(rest).build()))
              .build();
        });

    var found = rig.bean(ErasedEvents.class).findAll(new ProjectId(tenant.id()), ids);
    rig.aws.reset();
    assertThat(ids).allMatch(id -> found.apply(id).isPresent());
  }

  @Test
  void aMessageThatFailedWithinABatchIsSentAgain() {
    tenant.publish();
    tenant.publish();
    rig.aws.before(
        request ->
            request instanceof SendMessageBatchRequest send
                ? send.toBuilder().entries(send.entries().get(0)).build()
                : request);
    var first = new AtomicBoolean(true);
    rig.aws.after(
        (request, response) ->
            response instanceof SendMessageBatchResponse sent && first.getAndSet(false)
                ? sent.toBuilder()
                    .failed(BatchResultErrorEntry.builder().id("1").code("InternalError").build())
                    .build()
                : response);
    rig.settle();

    assertThat(receiver.requests()).hasSize(2);
  }

  @Test
  void aWriteThatTheSdkRepeatsIsKnownAsOurOwn() {
    receiver.answers(500, 204);
    rig.aws.before(
        request -> {
          if (request instanceof PutItemRequest put) {
            rig.dynamo.putItem(put);
          }
          return request;
        });
    tenant.publish();
    rig.settle();
    rig.clock.advance(Duration.ofSeconds(12));
    rig.settle();

    assertDelivery("delivered", 2);
  }

  @Test
  void aRowOfALaterFormatIsLeftAloneAndHoldsNothingUp() {
    tenant.publish();
    rig.fanOutAndReconcile();
    rig.queues.messages().remove(1); // the sweeper's own message
    var original = row("DELIVERIES");
    var later = new HashMap<>(original);
    later.put("v", AttributeValue.fromN("4"));
    String table = rig.storage.output("DELIVERIES_TABLE");
    rig.dynamo.putItem(put -> put.tableName(table).item(later));
    tenant.publish();
    rig.settle();

    assertThat(receiver.requests()).hasSize(1);
    assertThat(rig.rows("DELIVERIES")).contains(later);
    assertThat(rig.queues.messages()).hasSize(1);
    rig.dynamo.putItem(put -> put.tableName(table).item(original));
  }

  @Test
  void shardsCanBeRaised() {
    try (var two = Rig.start("SHARDS", "2")) {
      Tenant before = two.tenant();
      before.endpoint(receiver.url());
      IntStream.range(0, 6).forEach(i -> before.publish());
      two.fanOut();
      try (var five = new Rig(two.storage, two.clock, Rig.strict("SHARDS", "5"))) {
        var after = new Tenant(five.admin, before.id());
        IntStream.range(0, 6).forEach(i -> after.publish());
        five.settle();
        assertThat(after.all("/events?limit=5")).hasSize(12);
        assertThat(after.all("/webhook-deliveries?status=delivered&limit=5")).hasSize(12);
      }
      // This is like a rollback: the earlier version still runs, and must see the higher shards.
      assertThat(before.all("/events")).hasSize(12);
      assertThat(before.deliveries()).hasSize(12);
    }
  }
}
