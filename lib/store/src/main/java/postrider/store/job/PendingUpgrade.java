package postrider.store.job;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.Optional;
import postrider.store.Write;
import postrider.store.table.Clause;
import postrider.store.table.ControlTable;
import postrider.store.table.Row;
import postrider.store.table.RowKey;

/**
 * The row that says when an earlier release's work was found. It is cleared when the upgrade job
 * starts.
 */
@Singleton
public record PendingUpgrade(ControlTable table, Clock clock) {
  public Optional<Instant> read() {
    return key().get().flatMap(row -> row.findTime(ControlTable.CREATED_AT));
  }

  public void write() {
    table.put(Row.at(key()).setTime(ControlTable.CREATED_AT, clock.instant()));
  }

  /** The write's condition fails if the row has changed since it was read. */
  public Write clearing(Instant read) {
    return table.putting(Row.at(key()), Clause.holds(ControlTable.CREATED_AT, read));
  }

  private RowKey key() {
    return table.deploymentKey("upgrade");
  }
}
