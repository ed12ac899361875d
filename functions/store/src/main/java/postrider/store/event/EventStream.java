package postrider.store.event;

import com.amazonaws.services.lambda.runtime.events.DynamodbEvent;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.Optional;
import postrider.core.event.Event;
import postrider.store.table.EventTable;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;

/** Reads the events table's stream. */
@Singleton
public final class EventStream {
  private final EventTable table;

  EventStream(EventTable table) {
    this.table = table;
  }

  /** The event that a record announces. The stream also shows TTLs being extended, and deletes. */
  public Optional<Event> newEvent(DynamodbEvent.DynamodbStreamRecord record) {
    if (!"INSERT".equals(record.getEventName())) {
      return Optional.empty();
    }
    var item = new HashMap<String, AttributeValue>();
    record
        .getDynamodb()
        .getNewImage()
        .forEach(
            (name, value) -> {
              // Fan-out needs no payload, which is the only binary attribute.
              if (value.getB() == null) {
                item.put(
                    name,
                    value.getN() != null
                        ? AttributeValue.fromN(value.getN())
                        : AttributeValue.fromS(value.getS()));
              }
            });
    return Optional.of(EventRows.event(table.read(item)));
  }
}
