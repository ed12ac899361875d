package postrider.deployed;

import static org.assertj.core.api.Assertions.assertThat;

import com.amazonaws.services.lambda.runtime.events.models.dynamodb.AttributeValue;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import postrider.core.Bytes;
import postrider.core.json.Json;
import postrider.dev.run.QueueSource;
import postrider.testing.MovedQueues;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.Tenant;
import software.amazon.awssdk.core.SdkBytes;

/**
 * Builds the event that Lambda would pass to each function. Each is new, real work with data of the
 * given size.
 */
final class LambdaEvents {
  private final Rig rig;
  private final Receiver receiver;
  private final Tenant tenant;
  private final String endpoint;
  private final String key;

  LambdaEvents(Rig rig, Receiver receiver) {
    this.rig = rig;
    this.receiver = receiver;
    tenant = rig.tenant();
    endpoint = tenant.endpoint(receiver.url()).text("id");
    key =
        rig.admin
            .post("/api-keys", Json.object().put("name", "Key").put("projectId", tenant.id()))
            .text("key");
  }

  String apiCall(int size) {
    Json http =
        Json.object()
            .put("method", "POST")
            .put("path", tenant.path("/events"))
            .put("sourceIp", "127.0.0.1");
    return Json.object()
        .put("requestContext", Json.object().put("http", http))
        .put("headers", Json.object().put("authorization", "Bearer " + key))
        .put("body", body(size))
        .toString();
  }

  String newEvents(int size) {
    publishTen(size);
    return streamRecords();
  }

  /** A manual retry records a service event, which is small whatever the size of the data. */
  String alerts(int size) {
    publishTen(size);
    receiver.answers(500);
    rig.settle();
    receiver.answers(204);
    tenant
        .get("/webhook-deliveries?limit=10")
        .items()
        .forEach(delivery -> tenant.retry(delivery).ok());
    return streamRecords();
  }

  String ingestMessages(int size) {
    return messages(
        Collections.nCopies(
            10, "{\"projectId\":\"" + tenant.id() + "\"," + body(size).substring(1)));
  }

  /** Returns the only step of a replay of ten events that have no deliveries yet. */
  String jobMessage(int size) {
    tenant
        .post(
            "/webhook-endpoints/" + endpoint + "/replay",
            Json.object().put("eventIds", publishTen(size)))
        .ok();
    return queued();
  }

  String deliveryMessages(int size) {
    publishTen(size);
    rig.fanOut();
    return queued();
  }

  private String queued() {
    List<String> bodies = rig.queues.messages().stream().map(MovedQueues.Queued::body).toList();
    assertThat(bodies).isNotEmpty();
    return messages(bodies);
  }

  private String streamRecords() {
    List<Json> records =
        Stream.generate(rig.stream::read)
            .takeWhile(page -> !page.isEmpty())
            .flatMap(List::stream)
            .map(record -> insertion(record.getDynamodb().getNewImage()))
            .toList();
    assertThat(records).hasSize(10);
    return Json.object().put("Records", records).toString();
  }

  private static Json insertion(Map<String, AttributeValue> row) {
    Json image = Json.object();
    row.forEach((name, value) -> image.put(name, attribute(value)));
    return Json.object()
        .put("eventName", "INSERT")
        .put("dynamodb", Json.object().put("SequenceNumber", "1").put("NewImage", image));
  }

  private static Json attribute(AttributeValue value) {
    if (value.getB() != null) {
      byte[] bytes = SdkBytes.fromByteBuffer(value.getB()).asByteArray();
      return Json.object().put("B", Base64.getEncoder().encodeToString(bytes));
    }
    return value.getN() == null
        ? Json.object().put("S", value.getS())
        : Json.object().put("N", value.getN());
  }

  /** Clears away what earlier runs left in the stream and the queue. */
  private List<String> publishTen(int size) {
    while (!rig.stream.read().isEmpty()) {
      // skipped
    }
    for (String name : List.of("FRESH_QUEUE", "SLOW_QUEUE", "JOBS_QUEUE")) {
      var queue = new QueueSource(rig.sqs, rig.storage.output(name));
      Stream.generate(queue::receive).takeWhile(batch -> !batch.isEmpty()).forEach(queue::delete);
    }
    rig.queues.messages().clear();
    return IntStream.range(0, 10)
        .mapToObj(i -> tenant.post("/events", body(size)).ok().text("id"))
        .toList();
  }

  private static String messages(List<String> bodies) {
    return Json.object()
        .put(
            "Records",
            bodies.stream()
                .map(body -> Json.object().put("messageId", UUID.randomUUID()).put("body", body))
                .toList())
        .toString();
  }

  private static String body(int size) {
    return "{\"type\":\"a\",\"data\":{\"x\":\"" + Bytes.randomHex(new Random(1), size) + "\"}}";
  }
}
