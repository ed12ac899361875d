package postrider.bench;

import static java.util.Objects.requireNonNull;

import com.amazonaws.services.lambda.runtime.events.DynamodbEvent;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import postrider.client.Api;
import postrider.client.Stop;
import postrider.core.admission.TenantLimits;
import postrider.core.event.Event;
import postrider.core.id.EventKey;
import postrider.core.json.Json;
import postrider.dev.Cleanup;
import postrider.dev.Home;
import postrider.dev.emulator.Storage;
import postrider.dev.run.Gateway;
import postrider.dev.run.Handlers;
import postrider.dev.run.Invocation;
import postrider.dev.run.QueueSource;
import postrider.dev.run.StreamSource;
import postrider.sweeper.SweeperHandler;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.streams.DynamoDbStreamsClient;
import software.amazon.awssdk.services.sqs.SqsClient;

/** Runs loads through the real handlers, one invocation at a time, and reports what each used. */
public final class Bench implements AutoCloseable {
  private static final double MINUTES_IN_MONTH = 30 * 24 * 60;

  /** Lambda keeps five long polls of 20 s open on each queue that it reads. */
  private static final int IDLE_POLLS_PER_MINUTE = 15;

  /** An event's row is kept for its margin beyond the 30 days. */
  private static final double EVENT_MONTHS = (30 + Event.MARGIN.toDays()) / 30.0;

  private final Cleanup cleanup = new Cleanup();
  private final Meter meter = new Meter();
  private final Lambda lambda = cleanup.add(new Lambda(meter));
  private final Storage storage;
  private final Handlers handlers;

  /** Its clock is a minute ahead, so that it reconciles a load at once. */
  private final SweeperHandler sweeper;

  private final DynamoDbClient dynamo;
  private final StreamSource stream;
  private final List<QueueSource> queues;
  private final HttpServer receiver;
  private final Api admin;
  private final Set<String> attempted = ConcurrentHashMap.newKeySet();
  private final AtomicInteger firstAttempts = new AtomicInteger();
  private final AtomicInteger delivered = new AtomicInteger();
  private volatile int failOneIn;

  public Bench(Storage storage) throws IOException {
    this.storage = storage;
    // These are the deployed defaults, except that loopback is allowed and the first retry comes
    // sooner.
    var settings =
        Map.of(
            "POSTRIDER_MODE", "local",
            "POSTRIDER_SHARDS", "4",
            "POSTRIDER_STACK", "postrider",
            "POSTRIDER_RETRY_SCHEDULE", "1s");
    // The limits assume enough shards for any of the rates.
    TenantLimits limits = TenantLimits.of(1000, EventKey.MAX_SHARDS);
    handlers = cleanup.add(Handlers.start(storage, settings, meter, limits));
    Clock later = Clock.offset(Clock.tickMillis(ZoneOffset.UTC), Duration.ofMinutes(1));
    sweeper = cleanup.add(Handlers.start(storage, settings, meter, later)).sweeper();
    dynamo = cleanup.add(storage.emulator().client(DynamoDbClient.builder()));
    stream =
        new StreamSource(
            cleanup.add(storage.emulator().client(DynamoDbStreamsClient.builder())),
            storage.output("EVENTS_STREAM"));
    SqsClient sqs = cleanup.add(storage.emulator().client(SqsClient.builder()));
    queues =
        Stream.of("JOBS_QUEUE", "FRESH_QUEUE", "SLOW_QUEUE")
            .map(name -> new QueueSource(sqs, storage.output(name)))
            .toList();
    receiver = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    receiver.createContext("/", this::receive);
    receiver.start();
    cleanup.add(() -> receiver.stop(0));
    Gateway gateway =
        cleanup.add(
            new Gateway(
                event -> {
                  meter.usage().add(Item.HTTP_API_REQUESTS, 1);
                  return lambda.invoke(
                      () -> handlers.api().handleRequest(event, Invocation.start()), false);
                }));
    admin = new Api(gateway.url()).as(storage.adminKey());
  }

  /** What a million deliveries of this load use, with the functions' caches warm. */
  public Usage perMillionDeliveries(Load load) throws InterruptedException {
    String id = admin.post("/projects", Json.object().put("name", load.name())).ok().text("id");
    Api publisher =
        admin.as(
            admin
                .post("/api-keys", Json.object().put("name", "Bench").put("projectId", id))
                .ok()
                .text("key"));
    for (int i = 0; i < load.endpoints(); i++) {
      admin
          .with("Idempotency-Key", "e" + i)
          .post(
              "/projects/" + id + "/webhook-endpoints",
              Json.object()
                  .put("name", "Bench")
                  .put("url", "http://127.0.0.1:" + receiver.getAddress().getPort()))
          .ok();
    }
    failOneIn = 0;
    publish(publisher, id, load, load.perCall());
    sweep();
    Usage idleSweep = meter.restart();
    sweep();
    failOneIn = load.failOneIn();
    double stored = byteMonths();
    Usage usage = meter.restart();
    publish(publisher, id, load, load.events());
    sweep();
    return usage
        .minus(idleSweep)
        .add(Item.BYTES_STORED, byteMonths() - stored)
        .times(1e6 / load.events() / load.endpoints());
  }

  private void sweep() {
    lambda.invoke(() -> sweeper.handleRequest(Map.of(), Invocation.start()), false);
  }

  /**
   * Meters one idle minute, scales it to 30 days, and adds the resources that are billed by the
   * month.
   */
  public Usage idleMonth() throws IOException {
    // A stack's first sweep records the retention, which no later one does.
    sweep();
    Usage minute = meter.restart();
    sweep();
    lambda.invoke(
        () -> handlers.outbox().handleRequest(new DynamodbEvent(), Invocation.start()), false);
    return minute
        .add(Item.SQS_REQUESTS, handlers.consumers().size() * IDLE_POLLS_PER_MINUTE)
        .times(MINUTES_IN_MONTH)
        .add(Item.KMS_KEYS, resources("storage", "KMS::Key"))
        .add(Item.SECRETS, resources("storage", "SecretsManager::Secret"))
        .add(Item.DASHBOARDS, resources("monitoring", "CloudWatch::Dashboard"))
        .add(Item.ALARMS, resources("monitoring", "CloudWatch::Alarm"))
        // A metric is billed for the hours in which it is written. An idle stack writes Sweeps
        // alone.
        .add(Item.METRICS, 1);
  }

  private void publish(Api publisher, String project, Load load, int events)
      throws InterruptedException {
    var random = new Random(1);
    int expected = delivered.get() + events * load.endpoints();
    for (int sent = 0; sent < events; sent += load.perCall()) {
      String bodies =
          Stream.generate(() -> load.event(random))
              .limit(load.perCall())
              .collect(Collectors.joining(","));
      publisher
          .post(
              "/projects/" + project + (load.perCall() == 1 ? "/events" : "/events/batch"),
              load.perCall() == 1 ? bodies : "{\"events\":[" + bodies + "]}")
          .ok();
    }
    var records = new ArrayList<DynamodbEvent.DynamodbStreamRecord>();
    // A stream can show a write a moment after it was answered.
    for (int waits = 0; records.size() < events && waits < 600; ) {
      if (!records.addAll(stream.read())) {
        waits++;
        Thread.sleep(50);
      }
    }
    for (var batch : Polls.batches(records, load)) {
      var event = new DynamodbEvent();
      event.setRecords(batch);
      lambda.invoke(() -> handlers.fanOut().handleRequest(event, Invocation.start()), false);
      // A long poll returns with what there is, so no sender's batch waits for the next fan-out.
      queues.subList(0, 2).forEach(this::empty);
    }
    await(expected);
  }

  private void await(int expected) throws InterruptedException {
    for (int waits = 0; ; waits++) {
      queues.forEach(this::empty);
      if (delivered.get() == expected) {
        return;
      }
      if (waits == 30) {
        throw new Stop(
            "The benchmark failed: "
                + (expected - delivered.get())
                + " deliveries did not arrive.");
      }
      Thread.sleep(2000); // for all the retries to be due
    }
  }

  private void empty(QueueSource queue) {
    var handler = requireNonNull(handlers.consumers().get(queue.url()));
    boolean sends = handler.equals(handlers.sender());
    int max = sends ? 10 : 1;
    for (var batch = queue.receive(max); !batch.isEmpty(); batch = queue.receive(max)) {
      meter.usage().add(Item.SQS_REQUESTS, 2); // Lambda's receive and delete
      queue.deliver(
          batch,
          (event, invocation) ->
              lambda.invoke(() -> handler.handleRequest(event, invocation), sends),
          Invocation.start());
    }
  }

  private void receive(HttpExchange exchange) throws IOException {
    try (exchange) {
      exchange.getRequestBody().readAllBytes();
      boolean fails =
          attempted.add(exchange.getRequestHeaders().getFirst("BusinessMode-Delivery-Id"))
              && failOneIn > 0
              && firstAttempts.incrementAndGet() % failOneIn == 0;
      delivered.addAndGet(fails ? 0 : 1);
      exchange.sendResponseHeaders(fails ? 503 : 204, -1);
    }
  }

  private double byteMonths() {
    return StoredBytes.of(dynamo, storage.output("EVENTS_TABLE")) * EVENT_MONTHS
        + StoredBytes.of(dynamo, storage.output("DELIVERIES_TABLE"));
  }

  /** Counts the resources of a type that a stack has with its default parameters. */
  private static double resources(String template, String type) throws IOException {
    return (double)
        Pattern.compile("Type: AWS::" + type + "\n(?! +Condition:)")
            .matcher(Files.readString(Home.file("infra/" + template + ".yaml")))
            .results()
            .count();
  }

  @Override
  public void close() {
    cleanup.close();
  }
}
