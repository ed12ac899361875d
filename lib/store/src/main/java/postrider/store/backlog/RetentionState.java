package postrider.store.backlog;

import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import postrider.store.Write;
import postrider.store.table.Clause;
import postrider.store.table.Column;
import postrider.store.table.ControlTable;
import postrider.store.table.Row;
import postrider.store.table.RowKey;

/**
 * The row that says which retention backlogged deliveries count on, and when to renew them for it.
 */
@Singleton
public record RetentionState(ControlTable table) {
  /** {@code renewAt} is empty once the renewal has started. */
  public record Value(Duration retention, Optional<Instant> renewAt) {}

  public Optional<Value> read() {
    return key()
        .get()
        .map(
            row ->
                new Value(
                    Duration.ofMillis(row.get(ControlTable.RETENTION)),
                    row.findTime(ControlTable.DUE_AT)));
  }

  public void replaceLonger(Value state) {
    table.put(row(state), Clause.of("? > ?", ControlTable.RETENTION, state.retention().toMillis()));
  }

  public void replaceOther(Value state) {
    table.put(
        row(state),
        Clause.of(
            "attribute_not_exists(?) OR ? <> ?",
            Column.PK,
            ControlTable.RETENTION,
            state.retention().toMillis()));
  }

  /** The write's condition fails if the state has changed since it was read. */
  public Write renewing(Value read) {
    return table.putting(
        row(new Value(read.retention(), Optional.empty())),
        Clause.of("? = ?", ControlTable.DUE_AT, read.renewAt().orElseThrow()));
  }

  private Row row(Value state) {
    return Row.at(key())
        .set(ControlTable.RETENTION, state.retention().toMillis())
        .setTime(ControlTable.DUE_AT, state.renewAt().orElse(null));
  }

  public RowKey key() {
    return table.deploymentKey("retention");
  }
}
