package postrider.scale;

import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.client.Api;
import postrider.core.endpoint.Endpoint;
import postrider.core.json.Json;
import postrider.dev.Cleanup;
import postrider.dev.emulator.MiniStack;
import postrider.dev.emulator.Storage;
import postrider.dev.run.Handlers;
import postrider.dev.run.Runner;
import postrider.runtime.Parallel;
import postrider.testing.Hook;
import postrider.testing.Receiver;
import postrider.testing.Receiver.Behaviour;
import postrider.testing.Rig;
import postrider.testing.Tenant;
import postrider.testing.Unchecked;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.QueueAttributeName;

/**
 * Prints how long others wait while one tenant is slow or busy, under the local runner with the
 * template's concurrency. It asserts no timing, and runs only when it is named: {@code
 * -Dtest=IsolationMeasurement}.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class IsolationMeasurement {
  /** This is long enough for attempts to time out, and for their retries to come. */
  static final Duration WATCH = Duration.ofSeconds(30);

  @AutoClose final Cleanup cleanup = new Cleanup();

  /** Each case gets an emulator of its own, which no earlier case has filled. */
  final Storage storage =
      Unchecked.get(
          () ->
              Storage.deploy(
                  cleanup
                      .add(MiniStack.loggingTo(Path.of("target/isolation").toAbsolutePath()))
                      .emulator(),
                  "isolation"));

  final Runner runner =
      cleanup.add(
          Runner.start(
              storage,
              () ->
                  Handlers.start(storage, Rig.strict("MODE", "local", "RETRY_SCHEDULE", "2s,1h"))));
  final Handlers handlers = runner.handlers();
  final Api admin = new Api(runner.url()).as(storage.adminKey());
  final Tenant tenant = Tenant.create(admin);
  final Bulk bulk = new Bulk(handlers.beans(), tenant);
  final Receiver noisy = cleanup.add(Receiver.plain());

  /** This also warms up the JVM. */
  @Test
  @Order(1)
  void idle() {
    load(Behaviour.status(204), 1);
    bulk.events(300);
    noisy.awaitRequests(300);
    measure("nothing", () -> {});
  }

  @Test
  void singleEventsToAHangingEndpoint() {
    load(Behaviour.hang(), 1);
    measure(
        "16 single events, hanging", () -> IntStream.range(0, 16).forEach(i -> publishSlowly()));
  }

  @ParameterizedTest
  @CsvSource({
    "1000, 1, 4000",
    "1, 400, 60000",
    "700, 1, 60000",
    "3, 1000, 0",
    "3, 1000, 60000",
    "1000, 1, 900",
    "300, 10, 0",
    "100, 25, 2000"
  })
  void eventsToEndpointsThatTake(int events, int endpoints, int millis) {
    Behaviour waits = (request, socket) -> Thread.sleep(millis);
    load(waits.then(Behaviour.status(204)), endpoints);
    measure(
        "%d events to %d endpoints of %d ms".formatted(events, endpoints, millis),
        () -> bulk.events(events));
  }

  @Test
  void aResume() {
    Hook hook = Hook.create(tenant, noisy, "eventTypes", List.of("bulk"));
    hook.act("pause");
    bulk.backlogged(hook);
    measureOnceQuiet("a resume of " + Bulk.BACKLOG, () -> hook.act("resume"));
  }

  @Test
  void manyRecoveries() {
    Hook hook = Hook.create(tenant, noisy, "eventTypes", List.of("bulk"));
    bulk.failed(hook);
    measureOnceQuiet(
        "20 recoveries of " + Bulk.BACKLOG,
        () ->
            IntStream.range(0, 20)
                .forEach(
                    i -> hook.post("recover", Json.object().put("since", Instant.EPOCH)).ok()));
  }

  @ParameterizedTest
  @ValueSource(ints = {5, 20, 100})
  void aBacklogBehindARateLimit(int rate) {
    Hook.create(tenant, noisy, "rateLimitPerSecond", rate);
    int count = 25 * rate;
    bulk.events(count);
    int before = noisy.awaitRequests(count / 3).size();
    long start = System.nanoTime();
    int sent = noisy.awaitRequests(count).size() - before;
    System.out.printf(
        "MEASURED a limit of %d: %.1f a second%n", rate, sent * 1e9 / (System.nanoTime() - start));
  }

  private void load(Behaviour behaviour, int endpoints) {
    noisy.does(behaviour);
    // The same project's probe needs the last endpoint that the limit allows.
    bulk.endpoints(noisy, Math.min(endpoints, Endpoint.MAX_ACTIVE - 1));
  }

  private void publishSlowly() {
    bulk.events(1);
    LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
  }

  /** The backlog's own events must be through fan-out first. */
  private void measureOnceQuiet(String what, Runnable load) {
    String fresh = storage.output("FRESH_QUEUE");
    String slow = storage.output("SLOW_QUEUE");
    try (SqsClient sqs = storage.emulator().client(SqsClient.builder())) {
      await()
          .atMost(Duration.ofMinutes(10))
          .during(Duration.ofSeconds(5))
          .until(() -> isEmpty(sqs, fresh) && isEmpty(sqs, slow));
    }
    measure(what, load);
  }

  private static boolean isEmpty(SqsClient sqs, String queue) {
    var counts =
        List.of(
            QueueAttributeName.APPROXIMATE_NUMBER_OF_MESSAGES,
            QueueAttributeName.APPROXIMATE_NUMBER_OF_MESSAGES_NOT_VISIBLE);
    return sqs
        .getQueueAttributes(get -> get.queueUrl(queue).attributeNames(counts))
        .attributes()
        .values()
        .stream()
        .allMatch("0"::equals);
  }

  private void measure(String what, Runnable load) {
    var probes = new LinkedHashMap<String, Supplier<Duration>>();
    probes.put("first attempt", new Probe(Tenant.create(admin))::firstAttempt);
    probes.put("retry", new Probe(Tenant.create(admin))::retry);
    probes.put("resume", new Probe(Tenant.create(admin))::resume);
    probes.put("same project", new Probe(tenant)::firstAttempt);
    var unused = probes.values().stream().map(Supplier::get).toList(); // to warm them up
    Instant end = Instant.now().plus(WATCH);
    var begun = CompletableFuture.runAsync(load, work -> new Thread(work).start());
    List<String> slowest =
        handlers
            .beans()
            .getBean(Parallel.class)
            .map(
                List.copyOf(probes.entrySet()),
                probe -> probe.getKey() + " " + slowest(probe.getValue(), end) + " ms");
    begun.join();
    System.out.printf(
        "MEASURED %s, %d requests: %s%n",
        what, noisy.requests().size(), String.join(", ", slowest));
    Unchecked.get(
        () -> {
          noisy.close();
          return true;
        });
  }

  private static long slowest(Supplier<Duration> probe, Instant end) {
    long max = 0;
    while (Instant.now().isBefore(end)) {
      max = Math.max(max, probe.get().toMillis());
      LockSupport.parkNanos(Duration.ofMillis(250).toNanos());
    }
    return max;
  }

  /** A healthy endpoint, and the ways to time it. */
  private final class Probe {
    private final Receiver receiver = cleanup.add(Receiver.plain());
    private final Hook hook;

    Probe(Tenant owner) {
      hook = Hook.create(owner, receiver, "eventTypes", List.of("invoice.paid"));
    }

    Duration firstAttempt() {
      return until(hook.tenant()::publish);
    }

    /**
     * Timed from the publish, so it includes the 2 s wait, its jitter and rounding to whole
     * seconds.
     */
    Duration retry() {
      return until(hook.tenant()::publish, Behaviour.status(500));
    }

    Duration resume() {
      hook.act("pause");
      hook.tenant().publish();
      LockSupport.parkNanos(Duration.ofSeconds(2).toNanos()); // until the delivery is backlogged
      return until(() -> hook.act("resume"));
    }

    private Duration until(Runnable action, Behaviour... before) {
      var arrival = new CompletableFuture<Instant>();
      Behaviour recordsArrival = (request, socket) -> arrival.complete(Instant.now());
      receiver.does(
          Stream.concat(Stream.of(before), Stream.of(recordsArrival.then(Behaviour.status(204))))
              .toArray(Behaviour[]::new));
      Instant start = Instant.now();
      action.run();
      return Duration.between(start, arrival.orTimeout(5, TimeUnit.MINUTES).join());
    }
  }
}
