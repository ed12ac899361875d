package postrider.deployed;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import postrider.client.Api;
import postrider.testing.Receiver;
import postrider.testing.Receiver.Behaviour;
import postrider.testing.Tenant;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.sqs.model.QueueAttributeName;

/**
 * Causes the failures that AWS or an operator might, and waits for the stack to recover. The steps
 * that use {@code busy} follow one event.
 */
final class Incidents implements AutoCloseable {
  private final Deployment stack;
  private final Receiver busy =
      Receiver.tls().does(Behaviour.status(429, "Retry-After: 30"), Behaviour.status(204));

  Incidents(Deployment stack) {
    this.stack = stack;
  }

  void loseARetry() {
    var tenant = new Tenant(stack.admin(), "busy");
    tenant.api().post("/projects", "{\"id\":\"busy\",\"name\":\"Busy\"}").ok();
    String secret = tenant.endpoint(busy.url()).text("signingSecret");
    tenant.publish();

    String slow = stack.storage("SlowQueue");
    var delayed = QueueAttributeName.APPROXIMATE_NUMBER_OF_MESSAGES_DELAYED;
    stack.awaitValue(() -> busy.requests().size(), count -> count == 1);
    stack.awaitValue(
        () ->
            stack
                .sqs
                .getQueueAttributes(get -> get.queueUrl(slow).attributeNames(delayed))
                .attributes()
                .get(delayed),
        "1"::equals);
    stack.sqs.purgeQueue(purge -> purge.queueUrl(slow));

    assertThat(busy.requests().get(0).isSignedWith(secret)).isTrue();
  }

  void awaitTheLostRetry() {
    stack.awaitValue(() -> busy.requests().size(), count -> count == 2);
    stack.awaitLog("SweeperFunction", "\"message\":\"sweep\"");
    stack.awaitLog("SweeperFunction", "\"_aws\".*\"Sweeps\":1");
  }

  void restoreTheEvent() {
    String events = stack.storage("EventsTable");
    var row =
        stack.dynamo.scan(scan -> scan.tableName(events)).items().stream()
            .filter(item -> item.get("pk").s().startsWith("busy#"))
            .findAny()
            .orElseThrow();
    stack.dynamo.deleteItem(delete -> delete.tableName(events).key(Map.of("pk", row.get("pk"))));
    long before = manifests();
    stack.dynamo.putItem(put -> put.tableName(events).item(row));
    stack.awaitValue(this::manifests, count -> count > before);
  }

  private long manifests() {
    return deliveryRows().filter(row -> row.containsKey("q")).count();
  }

  private Stream<Map<String, AttributeValue>> deliveryRows() {
    return stack
        .dynamo
        .scanPaginator(scan -> scan.tableName(stack.storage("DeliveriesTable")))
        .items()
        .stream();
  }

  /**
   * Leaves two deliveries as a lost message and a dead sender would, before the reconciler checks
   * them.
   */
  void loseFirstAttempts() throws IOException {
    var tenant = new Tenant(stack.admin(), "lost");
    tenant.api().post("/projects", "{\"id\":\"lost\",\"name\":\"Lost\"}").ok();
    try (var receiver = Receiver.plain()) {
      IntStream.range(0, 2).forEach(i -> tenant.endpoint(receiver.url()));
      String event = tenant.publish().text("id");
      assertThat(tenant.all("/webhook-deliveries?eventId=" + event)).hasSize(2);
      stack.awaitValue(
          () -> tenant.all("/webhook-deliveries?status=delivered").size(), count -> count == 2);
    }
    var rows = deliveryRows().filter(row -> row.get("pk").s().startsWith("lost#")).toList();
    String table = stack.storage("DeliveriesTable");
    stack.dynamo.deleteItem(
        delete ->
            delete
                .tableName(table)
                .key(Map.of("pk", rows.get(0).get("pk"), "sk", rows.get(0).get("sk"))));
    var claimed = new HashMap<>(rows.get(1));
    claimed.put("tries", AttributeValue.fromL(List.of()));
    claimed.putAll(
        Map.of(
            "is",
            AttributeValue.fromS("pending"),
            "next",
            claimed.get("at"),
            "lease",
            claimed.get("end")));
    stack.dynamo.putItem(put -> put.tableName(table).item(claimed));
  }

  void awaitTheReconciler() {
    var tenant = new Tenant(stack.admin(), "lost");
    stack.awaitValue(
        () -> tenant.all("/webhook-deliveries?status=pending").size(), count -> count == 2);
  }

  void discardTheEventsBatch() {
    // With this many projects, the repair needs a second step.
    Api admin = stack.admin();
    IntStream.range(0, 50).forEach(i -> Tenant.create(admin));
    // Make it look as if fan-out had never reached this event.
    String deliveries = stack.storage("DeliveriesTable");
    deliveryRows()
        .filter(row -> row.get("pk").s().startsWith("busy#"))
        .forEach(
            row ->
                stack.dynamo.deleteItem(
                    delete ->
                        delete
                            .tableName(deliveries)
                            .key(Map.of("pk", row.get("pk"), "sk", row.get("sk")))));
    String batch =
        """
        {"DDBStreamBatchInfo":{"approximateArrivalOfFirstRecord":"%s","approximateArrivalOfLastRecord":"%s"}}
        """
            .formatted(Instant.now().minus(Duration.ofHours(1)), Instant.now());
    stack.sqs.sendMessage(
        send -> send.queueUrl(stack.storage("DeadLetterQueue")).messageBody("{}"));
    stack.sqs.sendMessage(
        send -> send.queueUrl(stack.storage("DiscardedQueue")).messageBody(batch));
  }

  void awaitTheRepair() {
    stack.awaitLog("SweeperFunction", "\"_aws\".*\"DeadLetters\":");
    stack.awaitValue(() -> busy.requests().size(), count -> count == 3);
  }

  void damageAnEndpoint() throws IOException {
    Tenant broken = Tenant.create(stack.admin());
    Tenant healthy = Tenant.create(stack.admin());
    try (var receiver = Receiver.plain()) {
      String id = broken.endpoint(receiver.url()).text("id");
      healthy.endpoint(receiver.url());
      stack.dynamo.updateItem(
          update ->
              update
                  .tableName(stack.storage("ControlTable"))
                  .key(
                      Map.of(
                          "pk", AttributeValue.fromS("project#" + broken.id()),
                          "sk", AttributeValue.fromS(id.replace("ep_", "endpoint#"))))
                  .updateExpression("REMOVE secretPrefix"));
      broken.publish();
      healthy.publish();

      stack.awaitValue(() -> receiver.requests().size(), count -> count == 1);
      stack.awaitLog("FanOutFunction", "\"_aws\".*\"ProjectsSetAside\":1");
      stack.awaitLog("JobFunction", "project set aside.*" + broken.id());
    }
  }

  @Override
  public void close() throws IOException {
    busy.close();
  }
}
