package postrider.dev.run;

import static java.util.Objects.requireNonNull;

import com.amazonaws.services.lambda.runtime.events.APIGatewayV2HTTPEvent;
import com.amazonaws.services.lambda.runtime.events.APIGatewayV2HTTPResponse;
import com.amazonaws.services.lambda.runtime.events.DynamodbEvent;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import postrider.dev.Cleanup;
import postrider.dev.emulator.Storage;
import postrider.runtime.settings.Settings;
import software.amazon.awssdk.services.sqs.SqsClient;

/** Connects the handlers to their event sources, as the stack does on AWS. */
final class Sources implements AutoCloseable {
  /** The stream readers keep their checkpoints through a reset. */
  record Streams(StreamSource events, StreamSource outbox, StreamSource alerts) {}

  private final Cleanup cleanup = new Cleanup();
  private final Handlers handlers;
  private final Pump fanOut;
  private final QueuePump slow;
  private volatile boolean drained;

  Sources(Handlers handlers, SqsClient sqs, Streams streams) {
    this.handlers = cleanup.add(handlers);
    Storage storage = handlers.storage();
    StreamSource stream = streams.events();
    // The emulator does not save its stream, so this runs last, when nothing writes any more.
    cleanup.add(() -> drain(stream));

    var queues = new HashMap<String, QueuePump>();
    for (Mapping mapping : Mapping.all(handlers.beans().getBean(Settings.class))) {
      String queue = storage.output(mapping.output());
      var handler = requireNonNull(handlers.consumers().get(queue));
      queues.put(queue, cleanup.add(new QueuePump(mapping, new QueueSource(sqs, queue), handler)));
    }
    QueuePump fresh = requireNonNull(queues.get(storage.output("FRESH_QUEUE")));
    slow = requireNonNull(queues.get(storage.output("SLOW_QUEUE")));
    fanOut =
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

    cleanup.add(
        new Pump(
            "outbox",
            Duration.ofMillis(200),
            () -> streams.outbox().deliver(handlers.outbox(), Invocation.start())));
    cleanup.add(
        new Pump(
            "outbox scan",
            Duration.ofSeconds(5),
            () -> {
              handlers.outbox().handleRequest(new DynamodbEvent(), Invocation.start());
              return false;
            }));

    handlers
        .alerts()
        .ifPresent(
            handler -> {
              cleanup.add(
                  new Pump(
                      "alerts",
                      Duration.ofMillis(200),
                      () -> streams.alerts().deliver(handler, Invocation.start())));
              cleanup.add(
                  new Pump(
                      "postponed mail",
                      Duration.ofMinutes(1),
                      () -> {
                        var empty = new DynamodbEvent();
                        empty.setRecords(List.of());
                        handler.handleRequest(empty, Invocation.start());
                        return false;
                      }));
            });
    cleanup.add(
        new Pump(
            "sweeper",
            Duration.ofSeconds(5),
            () ->
                handlers
                        .sweeper()
                        .handleRequest(ScheduledEvents.at(Instant.now()), Invocation.start())
                    > 0));
  }

  APIGatewayV2HTTPResponse call(APIGatewayV2HTTPEvent event) {
    APIGatewayV2HTTPResponse reply = handlers.api().handleRequest(event, Invocation.start());
    if (reply.getStatusCode() == 202 || event.getRawPath().endsWith("/batch")) {
      fanOut.nudge();
    } else if (reply.getStatusCode() == 204) {
      slow.nudge();
    }
    return reply;
  }

  Handlers handlers() {
    return handlers;
  }

  boolean isDrained() {
    return drained;
  }

  private void drain(StreamSource stream) {
    while (stream.deliver(handlers.fanOut(), Invocation.start())) {
      // until it is empty
    }
    drained = true;
  }

  /** Lets attempts under way finish, drains the stream, and closes the handlers. */
  @Override
  public void close() {
    cleanup.close();
  }
}
