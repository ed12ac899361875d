package postrider.publishing;

import static org.assertj.core.api.Assertions.assertThat;

import com.amazonaws.services.lambda.runtime.events.DynamodbEvent;
import com.amazonaws.services.lambda.runtime.events.SQSBatchResponse;
import com.amazonaws.services.lambda.runtime.events.SQSEvent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import postrider.dev.run.Invocation;
import postrider.dev.run.QueueSource;
import postrider.dev.run.StreamSource;
import postrider.testing.Logs;
import postrider.testing.Rig;
import postrider.testing.Tenant;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.PutItemRequest;
import software.amazon.awssdk.services.dynamodb.streams.DynamoDbStreamsClient;
import software.amazon.awssdk.services.sqs.model.Message;
import software.amazon.awssdk.services.sqs.model.SendMessageRequest;
import software.amazon.awssdk.services.sqs.model.SqsException;

class IngestQueueTest {
  @AutoClose static final Rig rig = Rig.start("STACK", "test");
  static final QueueSource queue = new QueueSource(rig.sqs, rig.storage.output("INGEST_QUEUE"));

  final Tenant tenant = rig.tenant();
  final String good =
      "{\"projectId\":\""
          + tenant.id()
          + "\",\"type\":\"order.placed\",\"data\":{ \"total\": 10.50 }}";

  @AfterEach
  void fixFaults() {
    rig.aws.reset();
  }

  @Test
  void aMessageThatComesTwiceMakesOneEventWithItsId() {
    List<SQSEvent.SQSMessage> batch = sent(good);

    assertThat(failures(batch)).isEmpty();
    rig.clock.advance(Duration.ofMinutes(6));
    assertThat(failures(batch)).isEmpty();

    assertThat(tenant.all("/events")).hasSize(1);
    assertThat(tenant.get("/events/" + batch.get(0).getMessageId()).body())
        .endsWith("{ \"total\": 10.50 }}");
    assertThat(rejected()).isEmpty();
  }

  @Test
  void twoMessagesWithOneIdMakeOneEvent() {
    String named = good.replaceFirst("\\{", "{\"id\":\"order-1\",");

    assertThat(failures(sent(named, named))).isEmpty();

    assertThat(tenant.all("/events")).map(event -> event.text("id")).containsExactly("order-1");
  }

  @Test
  void badMessagesAreRejectedWholeWithTheirReasonAndHoldNothingUp() {
    Map<String, String> causes =
        Map.of(
            "cardnumber",
            "not valid JSON",
            "{\"type\":\"a\",\"data\":{}}",
            "'projectId' is required",
            good.replace(tenant.id(), "unknown"),
            "No project",
            good.replace("type", "\\u0000\\uffff\\ud800"),
            "Unknown field",
            good.replace("total", "a".repeat(262_144)),
            "the limit is");

    try (var logs = new Logs()) {
      assertThat(
              failures(
                  sent(
                      Stream.concat(causes.keySet().stream(), Stream.of(good))
                          .toArray(String[]::new))))
          .isEmpty();

      assertThat(logs.of("metrics"))
          .map(line -> line.integer("Rejected", 0, 10).orElseThrow())
          .containsExactly(5L);
      assertThat(logs.lines()).noneMatch(line -> line.contains("cardnumber"));
    }
    assertThat(rejected())
        .hasSize(5)
        .allSatisfy(
            message ->
                assertThat(message.messageAttributes().get("reason").stringValue())
                    .contains(causes.get(message.body())));
    assertThat(tenant.all("/events")).hasSize(1);
  }

  @Test
  void aMessageWithNoRoomForItsReasonIsStillKeptAsRejected() {
    String full = "a".repeat(1 << 20);
    // SQS counts attributes towards its limit of 1 MiB, and the emulator does not.
    rig.aws.before(
        request -> {
          if (request instanceof SendMessageRequest send && send.hasMessageAttributes()) {
            throw SqsException.builder()
                .awsErrorDetails(
                    AwsErrorDetails.builder().errorCode("InvalidParameterValue").build())
                .build();
          }
          return request;
        });

    assertThat(failures(sent(full))).isEmpty();

    assertThat(rejected()).singleElement().matches(message -> message.body().equals(full));
  }

  @Test
  void aFaultOfOursGivesBackThatMessageAlone() {
    List<SQSEvent.SQSMessage> batch = sent(good, good, "bad");
    String unlucky = batch.get(0).getMessageId();
    rig.aws.fail(
        request ->
            request instanceof SendMessageRequest
                || (request instanceof PutItemRequest put
                    && put.item().get("pk").s().endsWith(unlucky)));

    assertThat(failures(batch)).containsExactlyInAnyOrder(unlucky, batch.get(2).getMessageId());
    rig.aws.reset();
    assertThat(failures(batch)).isEmpty();

    assertThat(tenant.all("/events")).hasSize(2);
    assertThat(rejected()).map(Message::body).containsExactly("bad");
  }

  private static List<SQSEvent.SQSMessage> sent(String... bodies) {
    var batch = new ArrayList<SQSEvent.SQSMessage>();
    for (String body : bodies) {
      rig.sqs.sendMessage(send -> send.queueUrl(queue.url()).messageBody(body));
      batch.addAll(queue.receive());
    }
    queue.delete(batch);
    batch.forEach(one -> one.setAttributes(Map.of("SentTimestamp", "" + rig.clock.millis())));
    return batch;
  }

  private static List<String> failures(List<SQSEvent.SQSMessage> batch) {
    var event = new SQSEvent();
    event.setRecords(batch);
    return rig
        .handlers
        .ingest()
        .handleRequest(event, Invocation.start())
        .getBatchItemFailures()
        .stream()
        .map(SQSBatchResponse.BatchItemFailure::getItemIdentifier)
        .toList();
  }

  private static List<Message> rejected() {
    return rig.sqs
        .receiveMessage(
            receive ->
                receive
                    .queueUrl(rig.storage.output("REJECTED_QUEUE"))
                    .maxNumberOfMessages(10)
                    .visibilityTimeout(3600)
                    .messageAttributeNames("All"))
        .messages();
  }

  @Test
  void aMessageThatWaitedGoesToTheEndpointsOfWhenItWasSent() {
    String before = tenant.endpoint("https://before.test/").text("id");
    List<SQSEvent.SQSMessage> batch = sent(good);
    tenant.call("POST", "/webhook-endpoints/" + before + "/disable").ok();
    tenant.endpoint("https://after.test/");

    assertThat(failures(batch)).isEmpty();
    rig.settle();

    assertThat(tenant.delivery().text("endpointId")).isEqualTo(before);
  }

  @Test
  void anOutboxItemThatTheStreamBroughtLateGoesToTheEndpointsOfWhenItWasWritten() {
    String before = tenant.endpoint("https://before.test/").text("id");
    var item =
        Map.of("projectId", tenant.id(), "id", "late", "body", "{\"type\":\"a\",\"data\":{}}");
    rig.dynamo.putItem(
        put ->
            put.tableName(rig.storage.output("OUTBOX_TABLE"))
                .item(
                    item.keySet().stream()
                        .collect(
                            Collectors.toMap(
                                name -> name, name -> AttributeValue.fromS(item.get(name))))));
    var event = new DynamodbEvent();
    try (var streams = rig.storage.emulator().client(DynamoDbStreamsClient.builder())) {
      event.setRecords(new StreamSource(streams, rig.storage.output("OUTBOX_STREAM")).read());
    }
    Rig.dateAt(rig.clock.instant(), event.getRecords().get(0));
    rig.clock.advance(Duration.ofMinutes(1));
    tenant.endpoint("https://after.test/");

    rig.handlers.outbox().handleRequest(event, Invocation.start());
    rig.settle();

    assertThat(tenant.delivery().text("endpointId")).isEqualTo(before);
  }
}
