package postrider.store.table;

import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.enhanced.dynamodb.document.EnhancedDocument;

/**
 * One item of a table or an index, as the enhanced client's document with typed columns. A table
 * holds many kinds of item, so no one schema fits it. A column that we do not know stays as it is.
 */
public final class Row {
  private static final long FORMAT = 2;

  private final EnhancedDocument.Builder draft;
  private @Nullable EnhancedDocument built;

  Row(EnhancedDocument document) {
    this.draft = document.toBuilder();
    this.built = document;
  }

  /** A new row. Until {@link #inTodaysFormat} says otherwise, the first release may read it. */
  public static Row at(RowKey key) {
    return new Row(EnhancedDocument.fromAttributeValueMap(key.attributes())).set(Column.FORMAT, 1L);
  }

  /** For a row that the last release would misread, and must refuse. */
  public Row inTodaysFormat() {
    return set(Column.FORMAT, FORMAT);
  }

  public <T> Row set(Column<T> column, @Nullable T value) {
    if (value == null) {
      draft.remove(column.name());
    } else {
      draft.put(column.name(), value, column.type());
    }
    built = null;
    return this;
  }

  public Row setTime(Column<Long> column, @Nullable Instant time) {
    return set(column, time == null ? null : time.toEpochMilli());
  }

  public Row deleteAfter(Instant time) {
    return set(Column.TTL, time.getEpochSecond() + 1);
  }

  public <T> Optional<T> find(Column<T> column) {
    return Optional.ofNullable(document().get(column.name(), column.type()));
  }

  public <T> T get(Column<T> column) {
    return find(column)
        .orElseThrow(
            () ->
                new IllegalStateException(
                    "The row " + find(Column.PK).orElse("") + " has no " + column.name()));
  }

  public Optional<Instant> findTime(Column<Long> column) {
    return find(column).map(Instant::ofEpochMilli);
  }

  public Instant time(Column<Long> column) {
    return Instant.ofEpochMilli(get(column));
  }

  EnhancedDocument document() {
    EnhancedDocument document = built == null ? draft.build() : built;
    built = document;
    return document;
  }

  /** Refuses a row of a later release, which this one would misread. */
  public Row known() {
    if (get(Column.FORMAT) > FORMAT) {
      throw new IllegalStateException(
          "The row "
              + get(Column.PK)
              + " has format "
              + get(Column.FORMAT)
              + ": a later release of Postrider wrote it");
    }
    return this;
  }
}
