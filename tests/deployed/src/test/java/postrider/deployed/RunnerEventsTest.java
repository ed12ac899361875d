package postrider.deployed;

import static org.assertj.core.api.Assertions.assertThat;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.fromS;

import com.amazonaws.services.lambda.runtime.events.APIGatewayV2HTTPEvent;
import com.amazonaws.services.lambda.runtime.events.APIGatewayV2HTTPResponse;
import com.amazonaws.services.lambda.runtime.events.DynamodbEvent;
import com.amazonaws.services.lambda.runtime.events.SQSEvent;
import com.amazonaws.services.lambda.runtime.serialization.events.LambdaEventSerializers;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yaml.snakeyaml.Yaml;
import postrider.client.Api;
import postrider.dev.run.Gateway;
import postrider.dev.run.QueueSource;
import postrider.dev.run.ScheduledEvents;
import postrider.dev.run.StreamSource;
import postrider.testing.Program;
import postrider.testing.Rig;
import postrider.testing.Soon;
import software.amazon.awssdk.services.dynamodb.streams.DynamoDbStreamsClient;

/**
 * Checks that the events of {@code dev} have the same fields and types as AWS's samples, which the
 * SAM CLI prints. Ours are serialized as Lambda's Java runtime would read them.
 */
class RunnerEventsTest {
  /** The user chooses the keys of these maps. */
  private static final Set<String> FREE_FORM_MAPS =
      Set.of("headers", "queryStringParameters", "Keys", "NewImage", "OldImage");

  @AutoClose static final Rig rig = Rig.start();
  @TempDir static Path folder;

  @Test
  void anApiCallMatchesTheSample() throws Exception {
    var seen = new AtomicReference<APIGatewayV2HTTPEvent>();
    try (var gateway =
        new Gateway(
            event -> {
              seen.set(event);
              return APIGatewayV2HTTPResponse.builder()
                  .withStatusCode(204)
                  .withHeaders(Map.of())
                  .build();
            })) {
      var api = new Api(gateway.url());
      api.with("Cookie", "a=1; b=2").post("/path?x=1&x=2&y=%20", "{}");

      assertThat(fields(serialized(seen.get(), APIGatewayV2HTTPEvent.class)))
          .isEqualTo(
              // The stack has no authorizer, client certificates, or variables in route or stage.
              without(
                  sample("apigateway", "http-api-proxy"),
                  ".requestContext.authentication",
                  ".requestContext.authorizer",
                  ".pathParameters",
                  ".stageVariables"));
      assertThat(seen.get().getCookies()).containsExactly("a=1", "b=2");
      assertThat(seen.get().getHeaders()).doesNotContainKey("cookie");
      assertThat(seen.get().getQueryStringParameters()).isEqualTo(Map.of("x", "1,2", "y", " "));

      api.get("/path");

      assertThat(seen.get().getBody()).isNull();
      assertThat(seen.get().getIsBase64Encoded()).isFalse();
    }
  }

  @Test
  void aQueueMessageMatchesTheSample() throws Exception {
    var queue = new QueueSource(rig.sqs, rig.storage.output("INGEST_QUEUE"));
    rig.sqs.sendMessage(send -> send.queueUrl(queue.url()).messageBody("{}"));
    var event = new SQSEvent();
    event.setRecords(queue.receive());

    assertThat(fields(serialized(event, SQSEvent.class)))
        .isEqualTo(sample("sqs", "receive-message"));
    assertThat(event.getRecords().get(0).getEventSourceArn())
        .isEqualTo(rig.storage.output("INGEST_QUEUE_ARN"));
  }

  @Test
  void aRecordOfTheEventsStreamMatchesTheSample() throws Exception {
    rig.tenant().publish();
    var event = new DynamodbEvent();
    event.setRecords(rig.stream.read());

    assertThat(fields(serialized(event, DynamodbEvent.class)))
        .isEqualTo(without(sample("dynamodb", "update"), ".Records.dynamodb.OldImage"));
  }

  @Test
  void aRecordOfTheOutboxStreamMatchesTheSample() throws Exception {
    var item = Map.of("projectId", fromS("p"), "id", fromS("a"), "body", fromS("{}"));
    rig.dynamo.putItem(put -> put.tableName(rig.storage.output("OUTBOX_TABLE")).item(item));
    var event = new DynamodbEvent();
    try (var streams = rig.storage.emulator().client(DynamoDbStreamsClient.builder())) {
      var stream = new StreamSource(streams, rig.storage.output("OUTBOX_STREAM"));
      event.setRecords(Soon.get(stream::read, records -> !records.isEmpty()));
    }

    assertThat(fields(serialized(event, DynamodbEvent.class)))
        .isEqualTo(
            without(
                sample("dynamodb", "update"),
                ".Records.dynamodb.OldImage",
                ".Records.dynamodb.NewImage"));
    assertThat(event.getRecords().get(0).getDynamodb().getApproximateCreationDateTime())
        .hasMillisecond(0);
  }

  @Test
  void aScheduledEventMatchesTheSample() throws Exception {
    assertThat(fields(ScheduledEvents.at(Instant.now())))
        .containsAll(sample("cloudwatch", "scheduled-event"));
  }

  private static <T> Object serialized(T event, Class<T> type) {
    var json = new ByteArrayOutputStream();
    LambdaEventSerializers.serializerFor(type, type.getClassLoader()).toJson(event, json);
    return new Yaml().load(json.toString(StandardCharsets.UTF_8));
  }

  private static Set<String> sample(String service, String event) throws Exception {
    String sam = Sam.bin().resolve("sam").toString();
    Program run =
        Program.run(
            folder,
            Map.of("SAM_CLI_TELEMETRY", "0", "AWS_EC2_METADATA_DISABLED", "true"),
            List.of(sam, "local", "generate-event", service, event));
    assertThat(run.exitCode()).as(run::output).isZero();
    return fields(new Yaml().load(run.output()));
  }

  private static Set<String> without(Set<String> fields, String... paths) {
    for (String path : paths) {
      assertThat(fields.removeIf(field -> field.startsWith(path))).as(path).isTrue();
    }
    return fields;
  }

  /** The path and the type of every value. */
  private static Set<String> fields(Object json) {
    var fields = new TreeSet<String>();
    collect("", json, fields);
    return fields;
  }

  private static void collect(String path, Object json, Set<String> fields) {
    if (json instanceof List<?> list) {
      list.forEach(item -> collect(path, item, fields));
    } else if (json instanceof Map<?, ?> map) {
      fields.add(path + " is an object");
      if (!FREE_FORM_MAPS.contains(path.substring(path.lastIndexOf('.') + 1))) {
        map.forEach((name, value) -> collect(path + "." + name, value, fields));
      }
    } else if (json != null) {
      fields.add(
          path + " is a " + (json instanceof Number ? "number" : json.getClass().getSimpleName()));
    }
  }
}
