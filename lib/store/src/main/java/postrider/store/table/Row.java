package postrider.store.table;

import java.time.Instant;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import postrider.core.Refusal;
import postrider.store.UnreadableRow;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.enhanced.dynamodb.TableSchema;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;

/**
 * One item of a table or an index. A table holds many kinds of item, so a row is read and written
 * as a {@link StoredRecord}, or else column by column. A column that we do not know stays as it is.
 */
public final class Row {
  /** The newest format that this code can read. */
  public static final long FORMAT = 3;

  private final NavigableMap<String, AttributeValue> item;

  public Row(Map<String, AttributeValue> item) {
    this.item = new TreeMap<>(item);
  }

  /** A new row. It is in format 2, which release 0.2.0 can read after a rollback. */
  public static Row at(RowKey key) {
    return new Row(key.attributes()).set(Column.FORMAT, 2L);
  }

  /** For a row that the releases before this format would misread, and must refuse. */
  public Row inFormat(long format) {
    return set(Column.FORMAT, format);
  }

  /** Sets the record's columns, and removes those for which it has no value. */
  public Row with(StoredRecord record) {
    TableSchema<StoredRecord> schema = RecordSchemas.of(record.getClass());
    schema.attributeNames().forEach(item::remove);
    item.putAll(schema.itemToMap(record, true));
    return this;
  }

  public <R extends StoredRecord> R as(Class<R> record) {
    return decode(row -> RecordSchemas.<R>of(record).mapToItem(item, true));
  }

  public <T> Row set(Column<T> column, @Nullable T value) {
    if (value == null) {
      item.remove(column.name());
    } else {
      item.put(column.name(), column.converter().transformFrom(value));
    }
    return this;
  }

  public Row setTime(Column<Long> column, @Nullable Instant time) {
    return set(column, time == null ? null : time.toEpochMilli());
  }

  public Row deleteAfter(Instant time) {
    return set(Column.TTL, time.getEpochSecond() + 1);
  }

  public <T> Optional<T> find(Column<T> column) {
    return Optional.ofNullable(item.get(column.name())).map(column.converter()::transformTo);
  }

  public <T> T get(Column<T> column) {
    Supplier<String> missing =
        () -> "The row " + find(Column.PK).orElse("") + " has no " + column.name();
    return find(column).orElseThrow(() -> new IllegalStateException(missing.get()));
  }

  public Optional<Instant> findTime(Column<Long> column) {
    return find(column).map(Instant::ofEpochMilli);
  }

  public Instant time(Column<Long> column) {
    return Instant.ofEpochMilli(get(column));
  }

  NavigableMap<String, AttributeValue> item() {
    return item;
  }

  /** Refuses a row of a later release, which this one would misread. */
  public Row known() {
    long format = decode(row -> row.get(Column.FORMAT));
    if (format > FORMAT) {
      throw new UnreadableRow(
          name() + " has format " + format + ": a later release of Postrider wrote it", null);
    }
    return this;
  }

  /**
   * Decoders use the same checks as requests do. Their refusals are wrapped, or an API caller would
   * think that its request was at fault.
   */
  public <T> T decode(Function<Row, T> decoder) {
    try {
      return decoder.apply(this);
    } catch (SdkException | CancellationException | UnreadableRow e) {
      throw e;
    } catch (RuntimeException e) {
      // A refusal quotes what it has read, which may be a secret.
      throw new UnreadableRow(name() + " cannot be decoded", e instanceof Refusal ? null : e);
    }
  }

  private String name() {
    return "The row " + get(Column.PK) + find(Column.SK).map(" "::concat).orElse("");
  }
}
