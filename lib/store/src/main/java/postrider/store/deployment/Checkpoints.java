package postrider.store.deployment;

import static postrider.store.table.ControlTable.CREATED_AT;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import postrider.store.Write;
import postrider.store.ingest.Outbox;
import postrider.store.table.Clause;
import postrider.store.table.ControlTable;
import postrider.store.table.Row;
import postrider.store.table.RowKey;
import postrider.store.table.StoredRecord;

/** How far the sweeper, fan-out, the outbox's scan and an upgrade have got. Each has one row. */
@Singleton
public record Checkpoints(ControlTable table, Clock clock) {
  private static final String FAN_OUT = "fanOut";
  private static final String UPGRADE = "upgrade";
  private static final String OUTBOX_SCAN = "outboxScan";

  /** Since format 3, a sweep also records the newest format that its sweeper knew. */
  public record Sweep(Instant at, Optional<Long> sweeperFormat) implements StoredRecord {}

  record Time(@Nullable Instant at) implements StoredRecord {}

  record Scan(Optional<String> project, Optional<String> checkpoint) implements StoredRecord {
    Optional<Outbox.Key> key() {
      return checkpoint.map(id -> new Outbox.Key(project.orElseThrow(), id));
    }
  }

  /** When a sweep last finished with no fault. */
  public Optional<Instant> lastSweep() {
    return sweepKey().get(Sweep.class).map(Sweep::at);
  }

  /**
   * Returns the time of the last sweep if this release ran it, or the epoch if an earlier release
   * did. Each sweep writes the whole row, so this also reveals a rollback.
   */
  public Optional<Instant> lastOwnSweep() {
    return sweepKey()
        .get(Sweep.class)
        .map(last -> last.sweeperFormat().isPresent() ? last.at() : Instant.EPOCH);
  }

  public void recordSweep() {
    sweepKey().put(new Sweep(clock.instant(), Optional.of(Row.FORMAT)));
  }

  public RowKey sweepKey() {
    return table.deploymentKey("sweep");
  }

  /** How far fan-out, or a repair that stood in for it, is known to have got. */
  public Optional<Instant> fanOut() {
    return table.deploymentKey(FAN_OUT).get(Time.class).map(Time::at);
  }

  /** Never moves the checkpoint back, and leaves it alone if it is older than {@code oldest}. */
  public void moveFanOut(Instant reached, Instant oldest) {
    Clause between = Clause.of("? >= ? AND ? < ?", CREATED_AT, oldest, CREATED_AT, reached);
    table.deploymentKey(FAN_OUT).put(new Time(reached), Clause.ABSENT.or(between));
  }

  /** The write's condition fails if the checkpoint has changed since it was read. */
  public Write replacingFanOut(Instant read, Instant reached) {
    return table.deploymentKey(FAN_OUT).putting(new Time(reached), Clause.holds(CREATED_AT, read));
  }

  /** When an earlier release's work was found. It is cleared when the upgrade job starts. */
  public Optional<Instant> pendingUpgrade() {
    return table.deploymentKey(UPGRADE).get(Time.class).map(Time::at);
  }

  public void recordPendingUpgrade() {
    table.deploymentKey(UPGRADE).put(new Time(clock.instant()));
  }

  /** The write's condition fails if the row has changed since it was read. */
  public Write clearingPendingUpgrade(Instant read) {
    return table.deploymentKey(UPGRADE).putting(new Time(null), Clause.holds(CREATED_AT, read));
  }

  /** The outbox item after which the scan goes on. Empty means the start of the table. */
  public Optional<Outbox.Key> outboxScan() {
    return table.deploymentKey(OUTBOX_SCAN).get(Scan.class).flatMap(Scan::key);
  }

  /** Does nothing if another scan has moved it since. */
  public void moveOutboxScan(Optional<Outbox.Key> from, Optional<Outbox.Key> to) {
    if (!from.equals(to)) {
      Clause unchanged =
          Clause.holds(ControlTable.CHECKPOINT, from.map(Outbox.Key::id).orElse(null));
      var next = new Scan(to.map(Outbox.Key::projectId), to.map(Outbox.Key::id));
      table.deploymentKey(OUTBOX_SCAN).put(next, unchanged);
    }
  }
}
