package postrider.testing;

import static java.time.temporal.ChronoUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.events.DynamodbEvent;
import com.amazonaws.services.lambda.runtime.events.SQSBatchResponse;
import com.amazonaws.services.lambda.runtime.events.SQSEvent;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;
import postrider.client.Answer;
import postrider.client.Api;
import postrider.core.json.Json;
import postrider.dev.Cleanup;
import postrider.dev.emulator.Storage;
import postrider.dev.run.Gateway;
import postrider.dev.run.Handlers;
import postrider.dev.run.Invocation;
import postrider.dev.run.StreamSource;
import postrider.maintenance.Inputs;
import postrider.maintenance.Restore;
import postrider.maintenance.SourceTables;
import postrider.store.delivery.Manifests;
import postrider.store.table.Gzip;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.streams.DynamoDbStreamsClient;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.Message;

/**
 * Runs the real handlers on their own storage and a moved clock, under the strict rules with
 * loopback allowed. The API is served over HTTP. Everything else runs only when the test says so.
 */
public final class Rig implements AutoCloseable {
  public final MovedClock clock;
  public final AwsCalls aws = new AwsCalls();
  public final Names names = new Names();
  public final Storage storage;
  public volatile Handlers handlers;
  public final MovedQueues queues;
  public final StreamSource stream;

  /** The test's own clients, whose calls {@link #aws} does not see. */
  public final DynamoDbClient dynamo;

  public final SqsClient sqs;

  /** Calls with no credential. */
  public final Api anyone;

  public final Api admin;

  private final Cleanup cleanup = new Cleanup();
  private final Object[] beans;

  /** Settings are pairs, such as {@code "RETENTION", "1d"}. */
  public static Rig start(String... settings) {
    return new Rig(TestEmulator.newStorage(), new MovedClock(), strict(settings));
  }

  /**
   * Returns the strict settings with the test root trusted and loopback allowed, plus these pairs.
   */
  public static Map<String, String> strict(String... pairs) {
    var settings =
        new HashMap<>(
            Map.of(
                "POSTRIDER_MODE",
                "strict",
                "POSTRIDER_ALLOWED_NETWORKS",
                "127.0.0.0/8",
                "POSTRIDER_TRUSTED_CA",
                Authority.ROOT.pem()));
    for (int i = 0; i < pairs.length; i += 2) {
      settings.put("POSTRIDER_" + pairs[i], pairs[i + 1]);
    }
    return settings;
  }

  /** Starts over existing storage, as a new deployment would. */
  public Rig(Storage storage, MovedClock clock, Map<String, String> settings, Object... moreBeans) {
    this.storage = storage;
    this.clock = clock;
    var streams = cleanup.add(storage.emulator().client(DynamoDbStreamsClient.builder()));
    var barrier = new StreamBarrier(storage, streams);
    dynamo =
        cleanup.add(
            storage
                .emulator()
                .client(
                    DynamoDbClient.builder()
                        .overrideConfiguration(client -> client.addExecutionInterceptor(barrier))));
    sqs = cleanup.add(storage.emulator().client(SqsClient.builder()));
    stream = new StreamSource(streams, storage.output("EVENTS_STREAM"));
    queues = new MovedQueues(clock, sqs);
    beans =
        Stream.concat(Stream.of(clock, aws, names, queues, barrier), Stream.of(moreBeans))
            .toArray();
    handlers = deploy(settings);
    Gateway gateway =
        cleanup.add(
            new Gateway(
                event -> {
                  // Each call happens a millisecond after whatever came before it.
                  clock.advance(Duration.ofMillis(1));
                  return handlers.api().handleRequest(event, Invocation.start());
                }));
    anyone = new Api(gateway.url());
    admin = anyone.as(storage.adminKey());
  }

  /** Deploys more functions on the same tables and queues. Nothing calls them yet. */
  public Handlers deploy(Map<String, String> settings, Object... moreBeans) {
    Object[] all = Stream.concat(Stream.of(beans), Stream.of(moreBeans)).toArray();
    return cleanup.add(Handlers.start(storage, settings, all));
  }

  /** From here on, all functions have these settings. */
  public void redeploy(Map<String, String> settings) {
    handlers = deploy(settings);
  }

  public Tenant tenant() {
    return Tenant.create(admin);
  }

  public <T> T bean(Class<T> type) {
    return handlers.beans().getBean(type);
  }

  /** Runs fan-out until the stream is empty. */
  public void fanOut() {
    while (stream.deliver(handlers.fanOut(), Invocation.start())) {
      // until it is empty
    }
  }

  /** Fans out, and lets the reconciler write the deliveries' rows. Nothing is sent. */
  public void fanOutAndReconcile() {
    fanOut();
    clock.advance(Manifests.RECONCILED_AFTER.plusMillis(1));
    sweep();
  }

  /** Discards the stream's records without fanning them out. */
  public void loseTheStream() {
    while (!stream.read().isEmpty()) {
      // until it is empty
    }
  }

  /** Passes one batch to its handler, and puts back the messages that it reports as failed. */
  public void deliver(List<MovedQueues.Queued> batch, Context invocation) {
    var event = new SQSEvent();
    event.setRecords(batch.stream().map(MovedQueues.Queued::record).toList());
    List<String> failed = batch.stream().map(MovedQueues.Queued::id).toList();
    try {
      failed =
          handlers
              .consumers()
              .get(batch.get(0).queueUrl())
              .handleRequest(event, invocation)
              .getBatchItemFailures()
              .stream()
              .map(SQSBatchResponse.BatchItemFailure::getItemIdentifier)
              .toList();
    } catch (SdkException e) {
      LoggerFactory.getLogger(Rig.class).warn("The whole batch failed", e);
    }
    for (MovedQueues.Queued message : batch) {
      if (failed.contains(message.id())) {
        queues.giveBack(message);
      }
    }
  }

  /** Takes all messages out of a queue: FRESH, SLOW or JOBS. */
  public List<MovedQueues.Queued> take(String queue) {
    String url = storage.output(queue + "_QUEUE");
    var taken =
        queues.messages().stream().filter(message -> message.queueUrl().equals(url)).toList();
    queues.messages().removeAll(taken);
    return taken;
  }

  /** Fans out and sends all that is due now. The sweeper does not run. */
  public void settle() {
    while (true) {
      fanOut();
      List<MovedQueues.Queued> batch = queues.receive();
      if (batch.isEmpty()) {
        return;
      }
      deliver(batch, Invocation.start());
    }
  }

  /** Runs the sweeper, and returns how many messages it sent. */
  public int sweep() {
    return handlers.sweeper().handleRequest(Map.of(), Invocation.start());
  }

  /** Moves the clock in one step, sweeps and settles. */
  public void advance(Duration time) {
    clock.advance(time);
    sweep();
    settle();
  }

  /** Moves to when the pending delivery's next attempt is due, and lets it happen. */
  public void advanceToNextAttempt(Answer delivery) {
    // SQS delays are whole seconds.
    clock.advanceTo(Instant.parse(delivery.text("nextAttemptAt")));
    advance(Duration.ofSeconds(1));
  }

  /** Runs a job to its end, a second at a time. The path is the job's path in the API. */
  public Answer finishJob(String path) {
    for (int seconds = 0; seconds < 1000; seconds++) {
      Answer job = admin.get(path).ok();
      if (job.text("status").equals("done")) {
        return job;
      }
      clock.advance(Duration.ofSeconds(1));
      settle();
    }
    throw new AssertionError("Still running: " + admin.get(path));
  }

  /** Starts a repair, and returns the job's path in the API. */
  public String startRepair(Instant since) {
    Answer job = admin.post("/repairs", Json.object().put("since", since));
    assertThat(job.status()).as(job.body()).isEqualTo(202);
    return "/repairs/" + job.text("id");
  }

  /** Runs a repair to its end, and returns the finished job. */
  public Answer repair(Instant since) {
    return finishJob(startRepair(since));
  }

  /** Sets the time of an outbox stream record from the moved clock instead of the emulator's. */
  public static void dateAt(Instant written, DynamodbEvent.DynamodbStreamRecord record) {
    record.getDynamodb().setApproximateCreationDateTime(Date.from(written.truncatedTo(SECONDS)));
  }

  /** Puts an item in the outbox as a producer would, and lets the scan find it. */
  public void throughTheOutbox(Tenant tenant, String id, Object body) {
    dynamo.putItem(
        put ->
            put.tableName(storage.output("OUTBOX_TABLE"))
                .item(
                    Map.of(
                        "projectId",
                        AttributeValue.fromS(tenant.id()),
                        "id",
                        AttributeValue.fromS(id),
                        "body",
                        AttributeValue.fromS(body.toString()))));
    handlers.outbox().handleRequest(new DynamodbEvent(), Invocation.start());
  }

  /** The contents of all tables and of the functions' queues, with zipped values unzipped. */
  public String everything() {
    Stream<String> values =
        Stream.of("EVENTS", "DELIVERIES", "CONTROL", "OUTBOX")
            .flatMap(table -> rows(table).stream())
            .flatMap(row -> row.entrySet().stream())
            .map(
                column ->
                    column.getKey().matches("gzip|q")
                        ? Gzip.unzip(column.getValue().b())
                        : column.getValue().toString());
    Stream<String> waiting =
        Stream.of("INGEST", "REJECTED", "DEAD_LETTER", "DISCARDED")
            .flatMap(
                queue ->
                    sqs
                        .receiveMessage(
                            receive ->
                                receive
                                    .queueUrl(storage.output(queue + "_QUEUE"))
                                    .maxNumberOfMessages(10)
                                    .visibilityTimeout(0))
                        .messages()
                        .stream())
            .map(Message::body);
    return Stream.of(values, waiting, queues.messages().stream().map(MovedQueues.Queued::body))
        .flatMap(texts -> texts)
        .collect(Collectors.joining("\n"));
  }

  /** Every item of a table: EVENTS, DELIVERIES or CONTROL. */
  public List<Map<String, AttributeValue>> rows(String table) {
    return dynamo
        .scanPaginator(scan -> scan.tableName(storage.output(table + "_TABLE")))
        .items()
        .stream()
        .toList();
  }

  @Override
  public void close() {
    cleanup.close();
  }

  /** The prefix of this rig's table and queue names. */
  public String prefix() {
    return storage.output("CONTROL_TABLE").replaceFirst("Control.*", "");
  }

  /** Restores and repairs another deployment's data. {@code meanwhile} runs between pages. */
  public boolean restore(String prefix, Runnable meanwhile) {
    Restore restore = bean(Restore.class);
    SourceTables old = restore.find(prefix);
    boolean copied = restore.copy(old, (stage, count) -> meanwhile.run(), job -> {});
    bean(Inputs.class).moveOutbox(old, count -> {});
    return copied;
  }
}
