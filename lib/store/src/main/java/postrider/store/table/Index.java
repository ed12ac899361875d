package postrider.store.table;

import org.jspecify.annotations.Nullable;

/** An index as {@code infra/storage.yaml} declares it. Its sort key is text. */
public record Index(@Nullable String name, Column<String> partition, Column<String> sort) {
  /** The table itself, which alone can be read consistently. */
  public static final Index TABLE = new Index(null, Column.PK, Column.SK);
}
