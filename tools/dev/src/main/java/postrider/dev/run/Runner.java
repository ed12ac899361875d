package postrider.dev.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.amazonaws.services.lambda.runtime.events.APIGatewayV2HTTPEvent;
import com.amazonaws.services.lambda.runtime.events.APIGatewayV2HTTPResponse;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.security.MessageDigest;
import java.util.Map;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import postrider.core.json.Json;
import postrider.dev.Cleanup;
import postrider.dev.emulator.Storage;
import software.amazon.awssdk.services.dynamodb.streams.DynamoDbStreamsClient;
import software.amazon.awssdk.services.sqs.SqsClient;

/** The whole of Postrider in one process, with one route of its own that deletes all data. */
public final class Runner implements AutoCloseable {
  private static final String RESET = "/dev/reset";

  private final Cleanup cleanup;
  private final Storage storage;
  private final Supplier<Sources> start;
  private final ReadWriteLock calls = new ReentrantReadWriteLock();
  private final URI url;
  private volatile Sources sources;

  private Runner(
      Storage storage,
      Supplier<Handlers> handlers,
      InetSocketAddress address,
      Checkpoints checkpoints,
      Cleanup cleanup) {
    this.cleanup = cleanup;
    this.storage = storage;
    SqsClient sqs = cleanup.add(storage.emulator().client(SqsClient.builder()));
    DynamoDbStreamsClient client =
        cleanup.add(storage.emulator().client(DynamoDbStreamsClient.builder()));
    var streams =
        new Sources.Streams(
            new StreamSource(client, storage.output("EVENTS_STREAM"), checkpoints.of("fanout")),
            new StreamSource(client, storage.output("OUTBOX_STREAM"), checkpoints.of("outbox")),
            new StreamSource(client, storage.output("EVENTS_STREAM"), checkpoints.of("alerts")));
    start = () -> new Sources(handlers.get(), sqs, streams);
    sources = start.get();
    cleanup.add(() -> sources.close());
    url = cleanup.add(new Gateway(address, this::call)).url();
  }

  /** Listens on any free loopback port. */
  public static Runner start(Storage storage, Supplier<Handlers> handlers) {
    return start(
        storage,
        handlers,
        new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
        new Checkpoints());
  }

  /**
   * The runner closes the handlers. After a reset it asks for new ones, so that no cache survives.
   */
  public static Runner start(
      Storage storage,
      Supplier<Handlers> handlers,
      InetSocketAddress address,
      Checkpoints checkpoints) {
    var cleanup = new Cleanup();
    try {
      return new Runner(storage, handlers, address, checkpoints, cleanup);
    } catch (RuntimeException e) {
      cleanup.close();
      throw e;
    }
  }

  public URI url() {
    return url;
  }

  public Handlers handlers() {
    return sources.handlers();
  }

  /** Whether it has stopped with every accepted event fanned out. */
  public boolean isDrained() {
    return sources.isDrained();
  }

  private APIGatewayV2HTTPResponse call(APIGatewayV2HTTPEvent event) {
    boolean reset =
        event.getRawPath().equals(RESET)
            && event.getRequestContext().getHttp().getMethod().equals("POST");
    if (reset && !isAdmin(event)) {
      return APIGatewayV2HTTPResponse.builder()
          .withStatusCode(401)
          .withHeaders(Map.of("Content-Type", "application/problem+json"))
          .withBody(
              Json.object()
                  .put("status", 401)
                  .put("code", "unauthorized")
                  .put("detail", "A reset needs the admin key.")
                  .toString())
          .build();
    }
    Lock lock = reset ? calls.writeLock() : calls.readLock();
    lock.lock();
    try {
      return reset ? reset() : sources.call(event);
    } finally {
      lock.unlock();
    }
  }

  private boolean isAdmin(APIGatewayV2HTTPEvent event) {
    return MessageDigest.isEqual(
        event
            .getHeaders()
            .getOrDefault("authorization", "")
            .replaceFirst("(?i)^bearer +", "")
            .getBytes(UTF_8),
        storage.adminKey().getBytes(UTF_8));
  }

  private APIGatewayV2HTTPResponse reset() {
    sources.close();
    try {
      storage.empty();
    } finally {
      sources = start.get();
    }
    return APIGatewayV2HTTPResponse.builder().withStatusCode(204).withHeaders(Map.of()).build();
  }

  /** Closes the API, lets attempts under way finish, and drains the stream. */
  @Override
  public void close() {
    cleanup.close();
  }
}
