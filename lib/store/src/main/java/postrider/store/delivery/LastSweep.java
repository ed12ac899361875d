package postrider.store.delivery;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.Optional;
import postrider.store.table.ControlTable;
import postrider.store.table.Row;
import postrider.store.table.RowKey;

/** The row that says when a sweep last finished with no fault. */
@Singleton
public record LastSweep(ControlTable table, Clock clock) {
  public Optional<Instant> read() {
    return key().get().map(row -> row.time(ControlTable.CREATED_AT));
  }

  /**
   * Returns the time of the last sweep if this release ran it, or the epoch if an earlier release
   * did. Each sweep writes the whole row, so this also reveals a rollback.
   */
  public Optional<Instant> readOwn() {
    return key()
        .get()
        .map(
            row ->
                row.find(ControlTable.SWEEPER_FORMAT).isPresent()
                    ? row.time(ControlTable.CREATED_AT)
                    : Instant.EPOCH);
  }

  public void write() {
    table.put(
        Row.at(key())
            .setTime(ControlTable.CREATED_AT, clock.instant())
            .set(ControlTable.SWEEPER_FORMAT, Row.FORMAT));
  }

  public RowKey key() {
    return table.deploymentKey("sweep");
  }
}
