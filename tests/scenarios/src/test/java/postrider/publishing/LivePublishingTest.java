package postrider.publishing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import postrider.testing.Bus;
import postrider.testing.LiveRig;
import postrider.testing.Receiver;
import postrider.testing.Tenant;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.eventbridge.model.Target;

/** Tries every way in and out once, through the real pollers. */
class LivePublishingTest {
  @AutoClose static final Bus bus = new Bus();

  @AutoClose
  static final LiveRig rig = new LiveRig("OPERATOR_EVENT_BUS", bus.name, "RETRY_SCHEDULE", "1s");

  @AutoClose final Receiver receiver = Receiver.tls();
  final Tenant tenant = rig.tenant();

  @Test
  void aBatchAnOutboxItemAndARulesMessageAllArrive() {
    tenant.endpoint(receiver.url());

    tenant.post("/events/batch", "{\"events\":[{\"type\":\"batch\",\"data\":{}}]}").ok();
    try (DynamoDbClient dynamo = rig.storage.emulator().client(DynamoDbClient.builder())) {
      var item =
          Map.of(
              "projectId",
              AttributeValue.fromS(tenant.id()),
              "id",
              AttributeValue.fromS("a"),
              "body",
              AttributeValue.fromS("{\"type\":\"outbox\",\"data\":{}}"));
      dynamo.putItem(put -> put.tableName(rig.storage.output("OUTBOX_TABLE")).item(item));
    }
    bus.route(
        "shop", Target.builder().arn(rig.storage.output("INGEST_QUEUE_ARN")).inputPath("$.detail"));
    bus.put("shop", "{\"projectId\":\"" + tenant.id() + "\",\"type\":\"queue\",\"data\":{}}");

    assertThat(receiver.awaitRequests(3))
        .map(request -> request.header("BusinessMode-Event-Type"))
        .containsExactlyInAnyOrder("batch", "outbox", "queue");
  }

  @Test
  void aFailedDeliveryReachesTheOperatorsBus() {
    tenant.endpoint(receiver.answers(500).url());

    tenant.publish();

    assertThat(bus.take(1).get(0).text("detail-type")).isEqualTo("webhook_delivery.failed");
  }
}
