package postrider.store.table;

import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import postrider.store.Write;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;

/** Where a row is. It also reads and writes a row that one record describes in full. */
public record RowKey(Table table, String pk, @Nullable String sk) {
  public Optional<Row> get() {
    return table.get(this);
  }

  public <R extends StoredRecord> Optional<R> get(Class<R> record) {
    return get().map(row -> row.as(record));
  }

  public void put(StoredRecord record) {
    table.put(Row.at(this).with(record));
  }

  /** Writes the row if the condition holds, and says whether it did. */
  public boolean put(StoredRecord record, Clause condition) {
    return table.put(Row.at(this).with(record), condition);
  }

  public Write putting(StoredRecord record, Clause condition) {
    return table.putting(Row.at(this).with(record), condition);
  }

  Map<String, AttributeValue> attributes() {
    AttributeValue partition = AttributeValue.fromS(pk);
    return sk == null
        ? Map.of(Column.PK.name(), partition)
        : Map.of(Column.PK.name(), partition, Column.SK.name(), AttributeValue.fromS(sk));
  }
}
