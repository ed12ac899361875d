package postrider.outage;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.api.Calls.assertProblem;
import static postrider.outage.EventErasureTest.PERSON;
import static postrider.outage.EventErasureTest.about;

import com.amazonaws.services.lambda.runtime.events.DynamodbEvent;
import com.amazonaws.services.lambda.runtime.events.SQSEvent;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.api.Calls;
import postrider.client.Answer;
import postrider.client.Api;
import postrider.core.json.Json;
import postrider.dev.run.Invocation;
import postrider.dev.run.QueueSource;
import postrider.dev.run.StreamSource;
import postrider.testing.Hook;
import postrider.testing.Rig;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.GetItemRequest;
import software.amazon.awssdk.services.dynamodb.model.PutItemRequest;
import software.amazon.awssdk.services.dynamodb.model.QueryRequest;
import software.amazon.awssdk.services.dynamodb.model.TransactWriteItemsRequest;
import software.amazon.awssdk.services.dynamodb.model.UpdateItemRequest;
import software.amazon.awssdk.services.dynamodb.streams.DynamoDbStreamsClient;
import software.amazon.awssdk.services.sqs.model.QueueAttributeName;

/**
 * From its 202 on, an erasure covers input that Postrider has not read yet and data that its job
 * has not reached yet.
 */
class PendingErasureTest extends Outage {
  @AutoClose
  final DynamoDbStreamsClient streams =
      rig.storage.emulator().client(DynamoDbStreamsClient.builder());

  final StreamSource stream = new StreamSource(streams, rig.storage.output("OUTBOX_STREAM"));

  /** Returns the outbox's stream records since the last call, dated now. */
  private DynamodbEvent streamed() {
    var records = new ArrayList<DynamodbEvent.DynamodbStreamRecord>();
    while (records.addAll(stream.read())) {
      // until it is empty
    }
    records.forEach(record -> Rig.dateAt(rig.clock.instant(), record));
    var event = new DynamodbEvent();
    event.setRecords(records);
    return event;
  }

  /** Makes an erasure's scan of the outbox take 20 s for each item. */
  private static void slowOutbox() {
    rig.aws.before(
        request -> {
          if (request instanceof QueryRequest query && readsOutbox(query)) {
            rig.clock.advance(Duration.ofSeconds(20));
            return query.toBuilder().limit(1).build();
          }
          return request;
        });
  }

  private static boolean readsOutbox(QueryRequest query) {
    return query.tableName().equals(rig.storage.output("OUTBOX_TABLE"));
  }

  /** Empties RejectedQueue as a redrive does: with new ids and times, and the same attributes. */
  private static SQSEvent movedBack() {
    var queue = new QueueSource(rig.sqs, rig.storage.output("REJECTED_QUEUE"));
    var batch = new SQSEvent();
    batch.setRecords(queue.receive());
    queue.delete(batch.getRecords());
    batch
        .getRecords()
        .forEach(one -> one.setAttributes(Map.of("SentTimestamp", "" + rig.clock.millis())));
    return batch;
  }

  /** Reads the batch while no event can be stored, on the next-to-last receive that SQS allows. */
  private static void failForTheLastTime(SQSEvent batch) {
    String policy =
        rig.sqs
            .getQueueAttributes(
                get ->
                    get.queueUrl(rig.storage.output("INGEST_QUEUE"))
                        .attributeNames(QueueAttributeName.REDRIVE_POLICY))
            .attributes()
            .get(QueueAttributeName.REDRIVE_POLICY);
    int max = Integer.parseInt(policy.replaceFirst(".*maxReceiveCount\\D*(\\d+).*", "$1"));
    SQSEvent.SQSMessage message = batch.getRecords().get(0);
    var attributes = new HashMap<>(message.getAttributes());
    attributes.put("ApproximateReceiveCount", "" + (max - 1));
    message.setAttributes(attributes);
    rig.aws.fail(PutItemRequest.class::isInstance);
    read(batch);
    rig.aws.reset();
  }

  private Answer erase() {
    return tenant.post("/erasures", Json.object().put("resourceId", PERSON)).ok();
  }

  private void putInOutbox(String id, Object body) {
    var item =
        Map.of(
            "projectId", AttributeValue.fromS(tenant.id()),
            "id", AttributeValue.fromS(id),
            "body", AttributeValue.fromS(body.toString()));
    rig.dynamo.putItem(put -> put.tableName(rig.storage.output("OUTBOX_TABLE")).item(item));
  }

  private static void readOutbox(DynamodbEvent event) {
    rig.handlers.outbox().handleRequest(event, Invocation.start());
  }

  /** Builds the batch that the queue would hand over for a message sent now. */
  private SQSEvent queued(Json body) {
    var message = new SQSEvent.SQSMessage();
    message.setMessageId("message");
    message.setAttributes(Map.of("SentTimestamp", "" + rig.clock.millis()));
    message.setBody(body.put("projectId", tenant.id()).toString());
    var batch = new SQSEvent();
    batch.setRecords(List.of(message));
    return batch;
  }

  private static void read(SQSEvent batch) {
    assertThat(
            rig.handlers.ingest().handleRequest(batch, Invocation.start()).getBatchItemFailures())
        .isEmpty();
  }

  private List<String> sent() {
    return receiver.requests().stream()
        .map(request -> request.header("BusinessMode-Event-Id"))
        .toList();
  }

  private List<String> erased() {
    return events("a").stream()
        .filter(event -> event.text("erased").equals("true"))
        .map(event -> event.text("id"))
        .toList();
  }

  @Test
  void anEventThatTheJobHasYetToReachCannotBeRetriedOrSentAgain() {
    Hook failed = hook("eventTypes", List.of("a"));
    receiver.answers(500);
    tenant.post("/events", about("covered", PERSON)).ok();
    tenant.post("/events", about("other", "bob")).ok();
    rig.settle();
    rig.advance(Duration.ofSeconds(15));
    receiver.answers(204);
    Hook delivered = hook();
    String id = delivered.post("events/covered/send", "{}").ok().text("id");
    rig.settle();
    assertThat(tenant.get("/webhook-deliveries/" + id).text("canSendAgain")).isEqualTo("true");

    erase();

    assertThat(erased()).as("not reached").isEmpty();
    assertThat(failed.deliveryOf("covered").text("canRetry")).isEqualTo("false");
    assertThat(failed.deliveryOf("other").text("canRetry")).isEqualTo("true");
    assertThat(tenant.get("/webhook-deliveries/" + id).text("canSendAgain")).isEqualTo("false");
    assertProblem(tenant.retry(failed.deliveryOf("covered")), 409, "event_erased", "erased");
    Json again = Json.object().put("after", id);
    assertProblem(delivered.post("events/covered/send", again), 409, "event_erased", "erased");
    assertProblem(hook().post("events/covered/send", "{}"), 409, "event_erased", "erased");
    Hook late = hook();
    assertProblem(
        late.post("replay", Json.object().put("eventIds", List.of("covered"))),
        400,
        "invalid_request",
        "erased");
    assertThat(Calls.texts(tenant.all("/events/covered/routing"), "canSend")).containsOnly("false");
    assertThat(Calls.texts(tenant.all("/events/other/routing"), "canSend")).contains("true");
    tenant.retry(failed.deliveryOf("other")).ok();
    delivered.post("events/other/send", "{}").ok();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anOutboxItemIsCoveredIfItWasWrittenBeforeHoweverClosely(boolean byStream) {
    Hook hook = hook();
    rig.clock.advanceTo(Instant.ofEpochSecond(rig.clock.instant().getEpochSecond() + 1));
    putInOutbox("before", about("before", PERSON));
    putInOutbox("escaped", about("escaped", PERSON).toString().replace("@", "\\u0040"));
    putInOutbox("other", about("other", PERSON + ".too"));
    Answer job = erase();
    putInOutbox("after", about("after", PERSON));
    DynamodbEvent event = byStream ? streamed() : new DynamodbEvent();
    rig.clock.advance(Duration.ofSeconds(2));
    readOutbox(event);

    assertThat(erased()).containsExactlyInAnyOrder("before", "escaped");
    assertThat(finish(job).number("processed")).isEqualTo(2);
    assertThat(sent()).containsExactlyInAnyOrder("other", "after");
    assertThat(hook.deliveryOf("before").text("lastErrorCode")).isEqualTo("event_erased");
    assertThat(rig.rows("OUTBOX")).isEmpty();
  }

  @Test
  void aMessageIsCoveredByWhenItWasSentAlsoLongAfterTheJob() {
    hook();
    SQSEvent before = queued(about("before", PERSON));
    SQSEvent other = queued(about("other", "bob"));
    Answer job = erase();
    rig.clock.advance(Duration.ofMillis(1));
    SQSEvent after = queued(about("after", PERSON));
    finish(job);
    rig.clock.advance(Duration.ofDays(3));

    read(before);
    assertThat(rig.everything()).doesNotContain(PERSON);
    assertThat(tenant.get("/events/before").text("erasedBy")).isEqualTo(job.text("id"));
    assertThat(finish(job).number("processed")).as("a done job's counts are final").isZero();
    read(other);
    read(after);
    rig.settle();

    assertThat(sent()).containsExactlyInAnyOrder("other", "after");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aMessageThatIsBeingPublishedDuringTheErasureIsCovered(boolean fromOutbox) {
    hook();
    SQSEvent message = queued(about("e", PERSON));
    var job = new Answer[1];
    justBefore(
        request ->
            fromOutbox
                ? request instanceof GetItemRequest get
                    && get.key().containsKey("sk")
                    && get.key().get("sk").s().equals("project")
                : request instanceof PutItemRequest put
                    && put.tableName().equals(rig.storage.output("EVENTS_TABLE")),
        () -> job[0] = erase());

    if (fromOutbox) {
      rig.throughTheOutbox(tenant, "e", about("e", PERSON));
    } else {
      read(message);
    }

    assertThat(finish(job[0]).number("processed")).isOne();
    assertThat(sent()).isEmpty();
    assertThat(rig.everything()).doesNotContain(PERSON);
  }

  @Test
  void aMessageAcceptedAfterTheErasureBeganAndBeforeItWasRecordedIsCovered() {
    hook();
    SQSEvent message = queued(about("e", PERSON));
    justBefore(
        TransactWriteItemsRequest.class::isInstance,
        () -> {
          rig.clock.advance(Duration.ofSeconds(2));
          read(message);
        });

    assertThat(finish(erase()).number("processed")).isOne();
    assertThat(sent()).isEmpty();
  }

  @Test
  void anInvalidCoveredItemIsNotKeptAsRejected() {
    rig.throughTheOutbox(tenant, "rejected", about("rejected", PERSON).put(PERSON, 1));
    rig.throughTheOutbox(tenant, "other", about("other", "bob").put("unknown", 1));
    putInOutbox("waiting", about("waiting", PERSON).put("unknown", 1));
    SQSEvent message = queued(about("queued", PERSON).put("unknown", 1));

    finish(erase());
    readOutbox(new DynamodbEvent());
    read(message);

    assertThat(rig.everything()).doesNotContain(PERSON).contains("bob");
  }

  @Test
  void anItemThatIsRejectedDuringTheErasureCallIsErased() {
    putInOutbox("waiting", about("waiting", PERSON).put("unknown", 1));
    justBefore(TransactWriteItemsRequest.class::isInstance, () -> readOutbox(new DynamodbEvent()));

    finish(erase());

    assertThat(rig.everything()).doesNotContain(PERSON);
  }

  @Test
  void anItemThatIsRejectedJustAfterTheJobsFirstScanIsErased() {
    putInOutbox("waiting", about("waiting", PERSON).put("unknown", 1));
    var job = new Answer[1];
    justBefore(
        UpdateItemRequest.class::isInstance,
        () -> {
          job[0] = erase();
          pass(3);
        });
    readOutbox(new DynamodbEvent());
    assertThat(rig.rows("OUTBOX").toString()).contains("rejectedReason", PERSON);

    finish(job[0]);

    assertThat(rig.everything()).doesNotContain(PERSON);
  }

  @Test
  void aRejectedItemIsErasedAlsoIfTheCallDiesAfterItsCommitAndALaterOneIsKept() {
    rig.throughTheOutbox(tenant, "early", about("early", PERSON).put("unknown", 1));
    rig.aws.loseReplies(TransactWriteItemsRequest.class::isInstance);
    assertThat(tenant.post("/erasures", Json.object().put("resourceId", PERSON)).status())
        .isEqualTo(503);
    rig.aws.reset();
    rig.clock.advance(Duration.ofMillis(1));
    rig.throughTheOutbox(tenant, "late", about("late", PERSON).put("unknown", 1));

    rig.advance(Duration.ofMinutes(6));
    rig.finishJob(tenant.path("/jobs/" + tenant.all("/jobs").get(0).text("id")));

    assertThat(rig.rows("OUTBOX"))
        .filteredOn(item -> item.containsKey("body"))
        .map(item -> item.get("id").s())
        .containsExactly("late");
  }

  @Test
  void anItemWithNoRoomForAMarkStopsNoErasure() {
    String body = about("full", PERSON).toString();
    int room = 409_600 - ("projectId" + tenant.id() + "id" + "full" + "body" + body).length();
    putInOutbox("full", body + " ".repeat(room - 10));

    assertThat(finish(erase()).text("status")).isEqualTo("done");
  }

  @Test
  void anItemThatIsPutAgainAfterwardsIsNotDatedByItsOlderRecord() {
    hook();
    putInOutbox("e", about("e", PERSON).put("unknown", 1));
    DynamodbEvent older = streamed();
    rig.clock.advance(Duration.ofSeconds(5));
    Answer job = erase();
    rig.clock.advance(Duration.ofSeconds(5));
    putInOutbox("e", about("e", PERSON));

    readOutbox(older);

    assertThat(finish(job).number("processed")).isZero();
    assertThat(sent()).containsExactly("e");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anOutboxThatTheCallCannotGetThroughIsCoveredAllTheSame(boolean jobIsFirst) {
    hook();
    rig.throughTheOutbox(tenant, "z", about("z", PERSON).put("unknown", 1));
    putInOutbox("a", about("a", "bob"));
    putInOutbox("before", about("before", PERSON));
    DynamodbEvent earlier = streamed();
    slowOutbox();
    Answer job = erase();
    assertThat(rig.rows("OUTBOX").toString()).doesNotContain("seenByErasureAt");
    rig.clock.advance(Duration.ofSeconds(2));
    putInOutbox("later", about("later", PERSON));
    DynamodbEvent later = streamed();

    if (jobIsFirst) {
      finish(job);
    }
    readOutbox(new DynamodbEvent());
    readOutbox(earlier);
    readOutbox(later);
    finish(job);
    rig.throughTheOutbox(tenant, "last", about("last", PERSON));
    rig.settle();

    assertThat(erased()).containsExactly("before");
    assertThat(sent()).containsExactlyInAnyOrder("a", "later", "last");
    assertThat(rig.rows("OUTBOX")).singleElement().matches(item -> !item.containsKey("body"));
  }

  @Test
  void anOutboxThatTheCallCannotGetThroughIsCoveredEvenIfTheStreamBringsNothing() {
    hook();
    putInOutbox("a", about("a", "bob"));
    putInOutbox("before", about("before", PERSON));
    slowOutbox();
    finish(erase());

    rig.clock.advance(Duration.ofDays(1));
    readOutbox(new DynamodbEvent());
    rig.settle();

    assertThat(erased()).containsExactly("before");
    assertThat(sent()).containsExactly("a");
  }

  @Test
  void aMessageThatIsMovedBackFromRejectedQueueStaysErased() {
    failForTheLastTime(queued(about("failed", PERSON)));
    failForTheLastTime(queued(about("other", "bob")));
    read(queued(about("invalid", PERSON).put("unknown", 1)));
    rig.clock.advance(Duration.ofHours(1));
    finish(erase());
    hook();
    rig.clock.advance(Duration.ofDays(3));

    SQSEvent moved = movedBack();
    assertThat(moved.getRecords()).hasSize(3);
    read(moved);
    rig.settle();

    assertThat(erased()).containsExactly("failed");
    assertThat(sent()).containsExactly("other");
    assertThat(rig.everything()).doesNotContain(PERSON);
  }

  @Test
  void aFirstSentTimeInTheFutureDefeatsNoErasure() {
    SQSEvent batch = queued(about("ahead", PERSON));
    var ahead = new SQSEvent.MessageAttribute();
    ahead.setStringValue(rig.clock.instant().plus(Duration.ofHours(2)).toString());
    batch.getRecords().get(0).setMessageAttributes(Map.of("postriderFirstSentAt", ahead));
    rig.clock.advance(Duration.ofSeconds(1));
    finish(erase());
    read(batch);

    assertThat(erased()).containsExactly("ahead");
  }

  @Test
  void aCoveredMessageThatKeepsFailingIsNotKeptAsRejected() {
    SQSEvent message = queued(about("e", PERSON));
    erase();

    failForTheLastTime(message);

    assertThat(movedBack().getRecords()).isEmpty();
  }

  @Test
  void anErasureThatIsRefusedRemovesNothing() {
    rig.throughTheOutbox(tenant, "kept", about("kept", "carol").put("unknown", 1));
    Api keyed = rig.admin.with("Idempotency-Key", "once");
    keyed.post(tenant.path("/erasures"), Json.object().put("resourceId", "dave")).ok();

    Answer again = keyed.post(tenant.path("/erasures"), Json.object().put("resourceId", "carol"));

    assertThat(again.status()).isEqualTo(409);
    assertThat(rig.everything()).contains("carol");
    rig.throughTheOutbox(tenant, "kept", about("kept", "carol"));
  }

  @Test
  void nothingIsSentOrPulledWhileTheJobStandsStill() {
    Hook hook = hook();
    Hook pulled = Hook.pulled(tenant);
    receiver.answers(500, 204);
    tenant.post("/events", about("retried", PERSON)).ok();
    rig.settle();
    tenant.post("/events", about("fresh", PERSON)).ok();
    tenant.post("/events", about("other", "bob")).ok();

    erase();
    rig.take("JOBS");
    tenant.post("/events", about("after", PERSON)).ok();
    pass(20);

    assertThat(sent()).containsExactlyInAnyOrder("retried", "other", "after");
    assertThat(pulled.act("pull").items()).hasSize(2);
    assertThat(
            Stream.of(
                hook.deliveryOf("retried"), hook.deliveryOf("fresh"), pulled.deliveryOf("retried")))
        .allMatch(delivery -> delivery.text("lastErrorCode").equals("event_erased"));
    assertThat(erased()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"resource", "event", "endpoint", "project", "nothing"})
  void aDelayedSenderChecksForErasuresAgain(String removed) {
    Hook hook = hook();
    tenant.post("/events", about("e", PERSON)).ok();
    rig.fanOut();
    justBefore(
        Outage::writesDelivery,
        () -> {
          switch (removed) {
            case "resource" -> erase();
            case "event" -> tenant.call("DELETE", "/events/e").ok();
            case "endpoint" -> hook.delete().ok();
            case "project" -> tenant.call("DELETE", "").ok();
            default -> {}
          }
          rig.clock.advance(Duration.ofSeconds(5));
        });

    rig.deliver(rig.take("FRESH"), Invocation.start());

    assertThat(sent()).hasSize(removed.equals("nothing") ? 1 : 0);
  }

  @Test
  void aDeliverySentWellAfterAnErasureCostsNoErasureCheck() {
    hook();
    finish(erase());
    rig.aws.reset();

    read(queued(about("e", PERSON)));
    rig.settle();

    assertThat(sent()).containsExactly("e");
    assertThat(rig.aws.seen(QueryRequest.class))
        .flatMap(query -> query.expressionAttributeValues().values())
        .noneMatch(value -> value.toString().contains("erasure#"));
  }

  @Test
  void erasuresAndDeletionsWaitForNoCustomersJob() {
    Hook hook = hook();
    Hook deleted = hook();
    Hook paused = hook();
    Stream.of(deleted, paused).forEach(one -> one.act("pause"));
    tenant.post("/events", about("personal", PERSON)).ok();
    tenant.post("/events", about("single", "bob")).ok();
    tenant.post("/events", about("kept", "eve")).ok();
    rig.settle();
    IntStream.range(0, 40).forEach(i -> hook.post("recover", JobCountsTest.EVERYTHING).ok());

    erase();
    tenant.call("DELETE", "/events/single").ok();
    deleted.delete().ok();
    pass(3);

    assertThat(erased()).containsExactlyInAnyOrder("personal", "single");
    assertThat(tenant.all("/webhook-deliveries?status=pending"))
        .map(delivery -> delivery.text("endpointId") + " " + delivery.text("eventId"))
        .containsExactly(paused.id() + " kept");
  }
}
