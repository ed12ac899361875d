package postrider.dev.run;

import static java.util.Objects.requireNonNull;

import com.amazonaws.services.lambda.runtime.events.APIGatewayV2HTTPResponse;
import com.amazonaws.services.lambda.runtime.events.DynamodbEvent;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import postrider.dev.Cleanup;
import postrider.dev.emulator.Storage;
import postrider.runtime.settings.Settings;
import software.amazon.awssdk.services.dynamodb.streams.DynamoDbStreamsClient;
import software.amazon.awssdk.services.sqs.SqsClient;

/** Connects the handlers to their event sources, as the stack does on AWS. */
public final class Runner implements AutoCloseable {
  private final Cleanup cleanup;
  private final URI url;
  private volatile boolean drained;

  private Runner(Handlers handlers, int port, Cleanup cleanup) {
    this.cleanup = cleanup;
    Storage storage = handlers.storage();
    SqsClient sqs = cleanup.add(storage.emulator().client(SqsClient.builder()));
    DynamoDbStreamsClient streams =
        cleanup.add(storage.emulator().client(DynamoDbStreamsClient.builder()));
    var stream = new StreamSource(streams, storage.output("EVENTS_STREAM"));
    // The emulator does not save its stream, so this runs last, when nothing writes any more.
    cleanup.add(() -> drain(stream, handlers));

    var queues = new HashMap<String, QueuePump>();
    for (Mapping mapping : Mapping.all(handlers.beans().getBean(Settings.class))) {
      String queue = storage.output(mapping.output());
      var handler = requireNonNull(handlers.consumers().get(queue));
      queues.put(queue, cleanup.add(new QueuePump(mapping, new QueueSource(sqs, queue), handler)));
    }
    QueuePump fresh = requireNonNull(queues.get(storage.output("FRESH_QUEUE")));
    QueuePump slow = requireNonNull(queues.get(storage.output("SLOW_QUEUE")));
    Pump fanOut =
        cleanup.add(
            new Pump(
                "stream",
                Duration.ofMillis(200),
                () -> {
                  boolean found = stream.deliver(handlers.fanOut(), Invocation.start());
                  if (found) {
                    fresh.nudge();
                  }
                  // A publish nudges this pump, so only a full batch is a reason to ask again.
                  return found && stream.wasFull();
                }));
    var outbox = new StreamSource(streams, storage.output("OUTBOX_STREAM"));
    cleanup.add(
        new Pump(
            "outbox",
            Duration.ofMillis(200),
            () -> outbox.deliver(handlers.outbox(), Invocation.start())));
    cleanup.add(
        new Pump(
            "outbox scan",
            Duration.ofSeconds(5),
            () -> {
              handlers.outbox().handleRequest(new DynamodbEvent(), Invocation.start());
              return false;
            }));
    var alerts = new StreamSource(streams, storage.output("EVENTS_STREAM"));
    handlers
        .alerts()
        .ifPresent(
            handler ->
                cleanup.add(
                    new Pump(
                        "alerts",
                        Duration.ofMillis(200),
                        () -> alerts.deliver(handler, Invocation.start()))));
    cleanup.add(
        new Pump(
            "sweeper",
            Duration.ofSeconds(5),
            () -> handlers.sweeper().handleRequest(Map.of(), Invocation.start()) > 0));
    url =
        cleanup
            .add(
                new Gateway(
                    port,
                    event -> {
                      APIGatewayV2HTTPResponse reply =
                          handlers.api().handleRequest(event, Invocation.start());
                      if (reply.getStatusCode() == 202 || event.getRawPath().endsWith("/batch")) {
                        fanOut.nudge();
                      } else if (reply.getStatusCode() == 204) {
                        slow.nudge();
                      }
                      return reply;
                    }))
            .url();
  }

  /** Port 0 is any free one. */
  public static Runner start(Handlers handlers, int port) {
    var cleanup = new Cleanup();
    try {
      return new Runner(handlers, port, cleanup);
    } catch (RuntimeException e) {
      cleanup.close();
      throw e;
    }
  }

  public URI url() {
    return url;
  }

  /** Whether it has stopped with every accepted event fanned out. */
  public boolean isDrained() {
    return drained;
  }

  private void drain(StreamSource stream, Handlers handlers) {
    while (stream.deliver(handlers.fanOut(), Invocation.start())) {
      // until it is empty
    }
    drained = true;
  }

  /** Closes the API, lets attempts under way finish, and drains the stream. */
  @Override
  public void close() {
    cleanup.close();
  }
}
