package postrider.ingest;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestHandler;
import com.amazonaws.services.lambda.runtime.events.DynamodbEvent;
import com.amazonaws.services.lambda.runtime.events.StreamsEventResponse;
import io.micronaut.context.ApplicationContext;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import postrider.runtime.Deadline;
import postrider.runtime.Functions;
import postrider.store.ingest.Outbox;

/** Lambda's entry point for the outbox's stream, and for the schedule, which sends no records. */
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
      var keys = new LinkedHashSet<Outbox.Key>();
      var writes = new HashMap<Outbox.Key, Outbox.Writes>();
      for (var record : event.getRecords()) {
        Optional<Outbox.Key> key = Outbox.written(record);
        if (key.isPresent()) {
          keys.add(key.get());
          Outbox.Writes.of(record)
              .ifPresent(one -> writes.merge(key.get(), one, Outbox.Writes::and));
        }
      }
      relay.relay(List.copyOf(keys), writes, Deadline.of(invocation));
    }
    return new StreamsEventResponse(List.of());
  }
}
