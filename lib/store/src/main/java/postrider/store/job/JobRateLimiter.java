package postrider.store.job;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import postrider.core.Times;
import postrider.core.id.ProjectId;
import postrider.core.job.JobRateLimit;
import postrider.store.Write;
import postrider.store.table.Clause;
import postrider.store.table.Column;
import postrider.store.table.ControlTable;
import postrider.store.table.RowKey;

/** Paces a project's jobs. For each rate limit, it stores when the reserved slots end. */
@Singleton
public record JobRateLimiter(ControlTable table, Clock clock) {
  /** A slot, and the write that reserves it as part of a transaction. */
  public record Reservation(Instant slot, Write write) {}

  /** Reserves the next slot and returns its time. Two concurrent callers may get the same time. */
  public Instant reserve(ProjectId project, JobRateLimit rateLimit) {
    Instant slot = freeAt(project, rateLimit);
    reserve(project, rateLimit, slot);
    return slot;
  }

  /** Reserves the slot that {@link #freeAt} has just given. */
  public void reserve(ProjectId project, JobRateLimit rateLimit, Instant slot) {
    table.update(key(project, rateLimit), taking(slot, rateLimit), null);
  }

  public Reservation reserving(ProjectId project, JobRateLimit rateLimit) {
    Instant slot = freeAt(project, rateLimit);
    return new Reservation(
        slot, table.updating(key(project, rateLimit), taking(slot, rateLimit), null));
  }

  /** Frees a slot that will not be used. */
  public void giveBack(ProjectId project, JobRateLimit rateLimit) {
    Clause earlier = Clause.of("ADD ? ?", ControlTable.FULL_AT, -micros(rateLimit));
    table.update(key(project, rateLimit), earlier, Clause.PRESENT);
  }

  private static long micros(JobRateLimit rateLimit) {
    return rateLimit.time().toNanos() / 1000;
  }

  private Clause taking(Instant slot, JobRateLimit rateLimit) {
    long time = micros(rateLimit);
    Clause format = Clause.set(Column.FORMAT, 1);
    return slot.isAfter(clock.instant())
        ? format.andAdd(ControlTable.FULL_AT, time)
        : format.andSet(ControlTable.FULL_AT, slot.toEpochMilli() * 1000 + time);
  }

  /** Returns the time of the next free slot. */
  public Instant freeAt(ProjectId project, JobRateLimit rateLimit) {
    long reservedUntil =
        key(project, rateLimit).get().map(row -> row.get(ControlTable.FULL_AT)).orElse(0L);
    return Times.later(clock.instant(), Instant.ofEpochMilli(reservedUntil / 1000));
  }

  private RowKey key(ProjectId project, JobRateLimit rateLimit) {
    return table.key(project, "line#" + rateLimit.name());
  }
}
