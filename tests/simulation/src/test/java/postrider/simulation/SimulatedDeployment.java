package postrider.simulation;

import static postrider.simulation.SimulationContext.DAY;
import static postrider.simulation.SimulationContext.HOUR;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import io.micronaut.core.order.Ordered;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.slf4j.LoggerFactory;
import postrider.core.admission.TenantLimits;
import postrider.dev.run.StreamSource;
import postrider.runtime.Parallel;
import postrider.testing.Authority;
import postrider.testing.CustomerAccount;
import postrider.testing.MovedClock;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.TestEmulator;
import software.amazon.awssdk.core.SdkRequest;
import software.amazon.awssdk.core.SdkResponse;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.WriteRequest;
import software.amazon.awssdk.services.dynamodb.streams.DynamoDbStreamsClient;

/** One deployment, on which seeds run one after another and leave nothing behind. */
final class SimulatedDeployment implements ExecutionInterceptor, Ordered, AutoCloseable {
  static final List<String> TABLES = List.of("EVENTS", "DELIVERIES", "CONTROL", "OUTBOX");
  private static final ExecutionInterceptor IDLE = new ExecutionInterceptor() {};

  final Rig rig;
  final List<DeployedVersion> versions;
  final StreamSource outboxStream;
  final String adminKey;

  private final Random random = new Random(0);
  private final DynamoDbStreamsClient streams;
  private final String queue;
  private final String bus;
  private ExecutionInterceptor interceptor = IDLE;

  SimulatedDeployment() {
    rig =
        new Rig(
            TestEmulator.newStorage(),
            new MovedClock(),
            settings("2", "2d", "10s,1m,20m"),
            this,
            random,
            new Parallel(Runnable::run),
            // The limits are so small that a few endpoints, or one slow request, exceed them.
            new TenantLimits(1, 2, 2, 2, 3));
    versions =
        List.of(
            new DeployedVersion(rig.handlers, 2, 2 * DAY, 4),
            new DeployedVersion(rig.deploy(settings("3", "9d", "10s,30s,1m,20m")), 3, 9 * DAY, 5),
            new DeployedVersion(rig.deploy(settings("4", "36h", "20s,16m")), 4, 36 * HOUR, 3));
    streams = rig.storage.emulator().client(DynamoDbStreamsClient.builder());
    outboxStream = new StreamSource(streams, rig.storage.output("OUTBOX_STREAM"));
    adminKey = rig.storage.adminKey();
    try (var customer = new CustomerAccount(rig.storage.emulator(), "eu-west-1")) {
      queue = customer.queue(rig.prefix() + "queue");
      bus = customer.bus(rig.prefix() + "bus");
    }
  }

  private static Map<String, String> settings(String shards, String retention, String schedule) {
    return Rig.strict(
        "MODE",
        "local",
        "AWS_DESTINATIONS",
        "true",
        "SHARDS",
        shards,
        "RETRY_SCHEDULE",
        schedule,
        "RETENTION",
        retention,
        "SUSPEND_AFTER_FAILURES",
        "3",
        "SUSPEND_AFTER",
        "1m",
        "PROBE_INTERVAL",
        "10m");
  }

  /** Throws if a promise is broken. The deployment cannot be used after that. */
  SimulationContext run(long seed) throws IOException {
    // By midnight of the day after tomorrow, every cache has expired.
    rig.clock.advanceTo(rig.clock.instant().truncatedTo(ChronoUnit.DAYS).plus(Duration.ofDays(2)));
    var sim = new SimulationContext(seed, rig.clock);
    random.setSeed(sim.between(0, Long.MAX_VALUE - 1));
    var logger = (Logger) LoggerFactory.getLogger("postrider");
    Level level = logger.getLevel();
    logger.setLevel(Level.OFF);
    try (Receiver plain = Receiver.plain();
        Receiver forClients = Receiver.forClientsOf(Authority.ROOT)) {
      var simulation = new Simulation(this, sim, new Targets(plain, forClients, queue, bus));
      interceptor = new FaultInterceptor(rig, simulation);
      simulation.run(seed);
    } catch (AssertionError | RuntimeException e) {
      Path trace =
          Files.write(Path.of("target", "simulation-" + seed + ".log").toAbsolutePath(), sim.trace);
      throw new AssertionError(
          """
          Seed %d broke a promise. %s
          Trace: %s
          Again: ./mvnw test -Dtest=SimulationTest -Dseeds=%1$d
          """
              .formatted(seed, e.getMessage(), trace),
          e);
    } finally {
      interceptor = IDLE;
      logger.setLevel(level);
    }
    empty();
    return sim;
  }

  /**
   * Does what a function's start-up would. Here all versions started together, and serve seed after
   * seed.
   */
  void saveShardCount(int shards) {
    var row =
        Map.of(
            "pk", AttributeValue.fromS("deployment"),
            "sk", AttributeValue.fromS("shards"),
            "v", AttributeValue.fromN("1"),
            "shards", AttributeValue.fromN("" + shards));
    rig.dynamo.putItem(put -> put.tableName(rig.storage.output("CONTROL_TABLE")).item(row));
  }

  /** Returns all rows except the one that is written at start-up. */
  static List<Item> rows(Rig rig, String table) {
    return rig.rows(table).stream()
        .map(Item::new)
        .filter(row -> !row.text("sk").equals("shards"))
        .toList();
  }

  private void empty() {
    for (String table : TABLES) {
      List<WriteRequest> deletes =
          rows(rig, table).stream()
              .map(
                  row ->
                      WriteRequest.builder().deleteRequest(delete -> delete.key(row.key())).build())
              .toList();
      for (List<WriteRequest> chunk : Parallel.chunks(deletes, 25)) {
        rig.dynamo.batchWriteItem(
            write -> write.requestItems(Map.of(rig.storage.output(table + "_TABLE"), chunk)));
      }
    }
    while (!rig.stream.read().isEmpty() || !outboxStream.read().isEmpty()) {
      // until both are empty
    }
    rig.queues.messages().clear();
    rig.aws.reset();
  }

  /** Beans come in no fixed order, and the clock must have moved before a message is stamped. */
  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @Override
  public SdkRequest modifyRequest(Context.ModifyRequest context, ExecutionAttributes attributes) {
    return interceptor.modifyRequest(context, attributes);
  }

  @Override
  public SdkResponse modifyResponse(
      Context.ModifyResponse context, ExecutionAttributes attributes) {
    return interceptor.modifyResponse(context, attributes);
  }

  @Override
  public void afterExecution(Context.AfterExecution context, ExecutionAttributes attributes) {
    interceptor.afterExecution(context, attributes);
  }

  @Override
  public void close() {
    streams.close();
    rig.close();
  }
}
