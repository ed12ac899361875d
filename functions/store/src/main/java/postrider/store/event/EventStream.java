package postrider.store.event;

import com.amazonaws.services.lambda.runtime.events.DynamodbEvent;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.Optional;
import postrider.core.event.Event;
import postrider.store.table.EventTable;
import postrider.store.table.Row;
import software.amazon.awssdk.core.SdkBytes;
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
    return newRow(record).map(EventRows::event);
  }

  public Optional<StoredEvent> newAlert(DynamodbEvent.DynamodbStreamRecord record) {
    return newRow(record)
        .filter(row -> row.find(EventTable.ALERT).isPresent())
        .map(EventRows::stored);
  }

  private Optional<Row> newRow(DynamodbEvent.DynamodbStreamRecord record) {
    if (!"INSERT".equals(record.getEventName())) {
      return Optional.empty();
    }
    var item = new HashMap<String, AttributeValue>();
    record
        .getDynamodb()
        .getNewImage()
        .forEach(
            (name, value) ->
                item.put(
                    name,
                    AttributeValue.builder()
                        .s(value.getS())
                        .n(value.getN())
                        .b(value.getB() == null ? null : SdkBytes.fromByteBuffer(value.getB()))
                        .build()));
    return Optional.of(table.read(item));
  }
}
