package postrider.store.delivery;

import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.Optional;
import postrider.store.Write;
import postrider.store.table.Clause;
import postrider.store.table.Column;
import postrider.store.table.ControlTable;
import postrider.store.table.Row;
import postrider.store.table.RowKey;

/** The row that says how far fan-out, or a repair that stood in for it, is known to have got. */
@Singleton
public record FanOutCheckpoint(ControlTable table) {
  public Optional<Instant> read() {
    return key().get().map(row -> row.time(ControlTable.CREATED_AT));
  }

  /** Never moves the checkpoint back, and leaves it alone if it is older than {@code oldest}. */
  public void moveOn(Instant reached, Instant oldest) {
    table.put(
        row(reached),
        Clause.of(
            "attribute_not_exists(?) OR (? >= ? AND ? < ?)",
            Column.PK,
            ControlTable.CREATED_AT,
            oldest,
            ControlTable.CREATED_AT,
            reached));
  }

  /** The write's condition fails if the checkpoint has changed since it was read. */
  public Write replacing(Instant read, Instant reached) {
    return table.putting(row(reached), Clause.holds(ControlTable.CREATED_AT, read));
  }

  private Row row(Instant reached) {
    return Row.at(key()).setTime(ControlTable.CREATED_AT, reached);
  }

  private RowKey key() {
    return table.deploymentKey("fanOut");
  }
}
