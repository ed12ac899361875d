package postrider.store.job;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import postrider.core.Times;
import postrider.core.job.Line;
import postrider.core.project.ProjectId;
import postrider.store.table.Clause;
import postrider.store.table.Column;
import postrider.store.table.ControlTable;
import postrider.store.table.RowKey;

/** For each line of a project's jobs, the time until which it is booked. */
@Singleton
public record Lines(ControlTable table, Clock clock) {
  /** Books the next turn, and says when that is. Two who ask at once may get the same time. */
  public Instant book(ProjectId project, Line line) {
    RowKey key = key(project, line);
    long now = clock.millis() * 1000;
    long time = line.time().toNanos() / 1000;
    long booked = booked(key);
    boolean alone =
        booked <= now
            && table.update(
                key,
                Clause.of("SET ? = ?, ? = ?", Column.FORMAT, 1, ControlTable.FULL_AT, now + time),
                Clause.of(
                    "attribute_not_exists(?) OR ? <= ?", Column.PK, ControlTable.FULL_AT, now));
    if (!alone) {
      table.update(key, Clause.of("ADD ? ?", ControlTable.FULL_AT, time), Clause.PRESENT);
    }
    return Instant.ofEpochMilli(Math.max(now, booked) / 1000);
  }

  /** When the next turn would be. */
  public Instant freeAt(ProjectId project, Line line) {
    return Times.later(clock.instant(), Instant.ofEpochMilli(booked(key(project, line)) / 1000));
  }

  private static long booked(RowKey key) {
    return key.get().map(row -> row.get(ControlTable.FULL_AT)).orElse(0L);
  }

  private RowKey key(ProjectId project, Line line) {
    return table.key(project, "line#" + line.name());
  }
}
