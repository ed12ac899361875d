package postrider.store.event;

import static java.util.Objects.requireNonNull;

import com.amazonaws.services.lambda.runtime.events.DynamodbEvent;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import postrider.core.Times;
import postrider.core.event.RoutableEvent;
import postrider.core.id.ProjectId;
import postrider.store.UnreadableRow;
import postrider.store.table.Column;
import postrider.store.table.EventTable;
import postrider.store.table.Keys;
import postrider.store.table.Row;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;

/** Reads the events table's stream. */
@Singleton
public record EventStream(EventTable table) {

  /** Returns the event that a record inserts. The stream also shows deletes and extended TTLs. */
  public Optional<RoutableEvent> newEvent(DynamodbEvent.DynamodbStreamRecord record) {
    return UnreadableRow.reading(() -> newRow(record).map(EventRows::routable));
  }

  /**
   * Returns the project and acceptance time of a record's event. It reads only keys, so it decodes
   * nothing.
   */
  public static Map.Entry<ProjectId, Instant> origin(DynamodbEvent.DynamodbStreamRecord record) {
    var image = record.getDynamodb().getNewImage();
    return Map.entry(
        Keys.project(requireNonNull(image.get(Column.PK.name())).getS()),
        Times.fromSortable(requireNonNull(image.get(EventTable.POSITION.name())).getS()));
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
    for (var column : record.getDynamodb().getNewImage().entrySet()) {
      var value = column.getValue();
      SdkBytes bytes = value.getB() == null ? null : SdkBytes.fromByteBuffer(value.getB());
      item.put(
          column.getKey(),
          AttributeValue.builder().s(value.getS()).n(value.getN()).b(bytes).build());
    }
    return Optional.of(table.read(item)).filter(row -> row.find(EventTable.RESTORED).isEmpty());
  }
}
