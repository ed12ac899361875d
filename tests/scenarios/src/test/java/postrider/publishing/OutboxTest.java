package postrider.publishing;

import static org.assertj.core.api.Assertions.assertThat;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.fromS;

import com.amazonaws.services.lambda.runtime.events.DynamodbEvent;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.dev.run.Invocation;
import postrider.dev.run.StreamSource;
import postrider.testing.Logs;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.Tenant;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.DeleteItemRequest;
import software.amazon.awssdk.services.dynamodb.model.PutItemRequest;
import software.amazon.awssdk.services.dynamodb.streams.DynamoDbStreamsClient;

class OutboxTest {
  static final String BODY = "{\"type\":\"order.placed\",\"data\":{ \"total\": 10.50 }}";

  @AutoClose static final Rig rig = Rig.start("STACK", "test");

  @AutoClose
  static final DynamoDbStreamsClient streams =
      rig.storage.emulator().client(DynamoDbStreamsClient.builder());

  static final StreamSource stream = new StreamSource(streams, rig.storage.output("OUTBOX_STREAM"));

  @AutoClose final Logs logs = new Logs();
  final Tenant tenant = rig.tenant();

  @AfterEach
  void fixFaults() {
    rig.aws.reset();
  }

  @Test
  void anItemIsPublishedOnceAndRemoved() throws IOException {
    try (Receiver receiver = Receiver.tls()) {
      tenant.endpoint(receiver.url());

      for (int times = 0; times < 2; times++) {
        put(tenant.id(), "order-1", fromS(BODY));
        relay();
        rig.settle();
        assertThat(items()).isEmpty();
      }

      assertThat(receiver.requests())
          .singleElement()
          .extracting(Receiver.Request::body)
          .asString()
          .startsWith("{\"id\":\"order-1\"")
          .endsWith("{ \"total\": 10.50 }}");
    }
  }

  @Test
  void theScanFindsWhatTheStreamMissedOnEveryPage() {
    IntStream.range(0, 110).forEach(i -> put(tenant.id(), "order-" + i, fromS(BODY)));
    while (!stream.read().isEmpty()) {
      // The stream's records are lost.
    }

    scan();

    assertThat(items()).isEmpty();
    assertThat(tenant.all("/events?limit=100")).hasSize(110);
  }

  @Test
  void badItemsAreRejectedOnceWithTheirReasonAndHoldNothingUp() {
    tenant.post("/events", "{\"id\":\"taken\",\"type\":\"other\",\"data\":{}}").ok();
    put(tenant.id(), "taken", fromS(BODY));
    put(tenant.id(), "json", fromS("{\"data\": cardnumber}"));
    put(tenant.id(), "empty", fromS(""));
    put(tenant.id(), "map", AttributeValue.fromM(Map.of()));
    put(tenant.id(), "none", null);
    put(tenant.id(), "bad id", fromS(BODY));
    put(tenant.id(), "service", fromS(BODY.replace("order", "webhook_endpoint")));
    put(tenant.id(), "large", fromS(BODY.replace("total", "a".repeat(262_144))));
    put(tenant.id() + "x", "unknown", fromS(BODY));
    put(tenant.id() + "#", "project", fromS(BODY));
    put(tenant.id(), "good", fromS(BODY));

    relay();
    scan();

    Map<String, String> causes =
        Map.of(
            "taken",
            "published before",
            "json",
            "not valid JSON",
            "empty",
            "is empty",
            "map",
            "must be a string",
            "none",
            "must be a string",
            "bad id",
            "valid event id",
            "service",
            "'type'",
            "large",
            "the limit is",
            "unknown",
            "No project",
            "project",
            "'projectId' must");
    assertThat(items())
        .hasSize(causes.size())
        .allSatisfy(
            item ->
                assertThat(item.get("rejectedReason").s())
                    .contains(causes.get(item.get("id").s())));
    assertThat(tenant.all("/events"))
        .map(event -> event.text("id"))
        .containsExactlyInAnyOrder("good", "taken");
    assertThat(counted("Rejected")).isEqualTo(causes.size());
    assertThat(logs.lines()).noneMatch(line -> line.contains("cardnumber"));
  }

  @Test
  void anItemWithNoRoomForItsReasonIsStillKeptAsRejected() {
    put(tenant.id(), "full", fromS(BODY.replace("total", "a".repeat(409_600 - 130))));

    relay();

    assertThat(items().get(0).get("rejectedReason").s()).contains("the limit is", "was cut");
    assertThat(counted("Rejected")).isEqualTo(1);
  }

  @Test
  void puttingARejectedItemAgainTriesItAgain() {
    put(tenant.id(), "order-1", fromS("{}"));
    relay();

    put(tenant.id(), "order-1", fromS(BODY));
    relay();

    assertThat(items()).isEmpty();
    assertThat(tenant.get("/events/order-1").text("type")).isEqualTo("order.placed");
  }

  @ParameterizedTest
  @ValueSource(classes = {PutItemRequest.class, DeleteItemRequest.class})
  void afterAFaultOfOursTheItemWaitsForTheScan(Class<?> broken) {
    put(tenant.id(), "unlucky", fromS(BODY));
    put(tenant.id(), "lucky", fromS(BODY));
    rig.aws.fail(request -> broken.isInstance(request) && request.toString().contains("unlucky"));
    relay();
    assertThat(items())
        .singleElement()
        .satisfies(item -> assertThat(item).doesNotContainKey("rejectedReason"));
    assertThat(counted("IngestFaults")).isEqualTo(1);

    rig.aws.reset();
    scan();

    assertThat(items()).isEmpty();
    assertThat(tenant.all("/events")).hasSize(2);
  }

  @Test
  void aBodyThatIsPutWhileTheOldOneIsPublishedIsNotRemovedWithIt() {
    put(tenant.id(), "order-1", fromS(BODY));
    rig.aws.before(
        request -> {
          if (request instanceof DeleteItemRequest) {
            put(tenant.id(), "order-1", fromS(BODY.replace("10.50", "11")));
          }
          return request;
        });

    relay();

    assertThat(items().get(0).get("rejectedReason").s()).contains("published before");
  }

  private static void put(String project, String id, AttributeValue body) {
    var item = new HashMap<>(Map.of("projectId", fromS(project), "id", fromS(id)));
    item.compute("body", (name, absent) -> body);
    rig.dynamo.putItem(put -> put.tableName(rig.storage.output("OUTBOX_TABLE")).item(item));
  }

  private static void relay() {
    while (stream.deliver(
        (batch, invocation) -> {
          batch.getRecords().forEach(record -> Rig.dateAt(rig.clock.instant(), record));
          return rig.handlers.outbox().handleRequest(batch, invocation);
        },
        Invocation.start())) {
      // until it is empty
    }
  }

  private static void scan() {
    rig.handlers.outbox().handleRequest(new DynamodbEvent(), Invocation.start());
  }

  private List<Map<String, AttributeValue>> items() {
    return rig.rows("OUTBOX").stream()
        .filter(item -> item.get("projectId").s().startsWith(tenant.id()))
        .toList();
  }

  private long counted(String metric) {
    return logs.metric(metric).stream().mapToLong(Long::longValue).sum();
  }
}
