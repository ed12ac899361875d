package postrider.ingest;

import static java.util.Objects.requireNonNull;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestHandler;
import com.amazonaws.services.lambda.runtime.events.DynamodbEvent;
import com.amazonaws.services.lambda.runtime.events.StreamsEventResponse;
import io.micronaut.context.ApplicationContext;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import postrider.runtime.Deadline;
import postrider.runtime.Functions;
import postrider.store.ingest.Outbox;

/**
 * Lambda's entry point for the outbox table's stream, and for the schedule, whose event has no
 * records.
 */
public final class OutboxHandler implements RequestHandler<DynamodbEvent, StreamsEventResponse> {
  private final OutboxRelay relay;

  public OutboxHandler() {
    this(Functions.start());
  }

  public OutboxHandler(ApplicationContext beans) {
    this.relay = beans.getBean(OutboxRelay.class);
  }

  @Override
  public StreamsEventResponse handleRequest(DynamodbEvent event, Context invocation) {
    if (event.getRecords() == null) {
      relay.scan(Deadline.of(invocation));
    } else {
      var written = new LinkedHashMap<Outbox.Key, Optional<Instant>>();
      event
          .getRecords()
          .forEach(
              record ->
                  Outbox.written(record)
                      .ifPresent(key -> written.put(key, Outbox.writtenAt(record))));
      relay.relay(
          List.copyOf(written.keySet()),
          key -> requireNonNull(written.get(key)),
          Deadline.of(invocation));
    }
    return new StreamsEventResponse(List.of());
  }
}
