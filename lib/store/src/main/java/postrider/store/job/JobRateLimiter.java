package postrider.store.job;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import postrider.core.Times;
import postrider.core.job.JobRateLimit;
import postrider.core.project.ProjectId;
import postrider.store.Write;
import postrider.store.table.Clause;
import postrider.store.table.Column;
import postrider.store.table.ControlTable;
import postrider.store.table.RowKey;

/** For each line of a project's jobs, the time until which it is booked. */
@Singleton
public record JobRateLimiter(ControlTable table, Clock clock) {
  /** A turn, and the step of a transaction that takes it. */
  public record Booking(Instant slot, Write write) {}

  /** Books the next turn, and says when that is. Two who ask at once may get the same time. */
  public Instant book(ProjectId project, JobRateLimit rateLimit) {
    Instant slot = freeAt(project, rateLimit);
    book(project, rateLimit, slot);
    return slot;
  }

  /** Books the turn that {@link #freeAt} has just given. */
  public void book(ProjectId project, JobRateLimit rateLimit, Instant slot) {
    table.update(key(project, rateLimit), taking(slot, rateLimit), null);
  }

  public Booking booking(ProjectId project, JobRateLimit rateLimit) {
    Instant slot = freeAt(project, rateLimit);
    return new Booking(
        slot, table.updating(key(project, rateLimit), taking(slot, rateLimit), null));
  }

  /** Shortens the line by a turn that will not be taken. */
  public void giveBack(ProjectId project, JobRateLimit rateLimit) {
    table.update(
        key(project, rateLimit),
        Clause.of("ADD ? ?", ControlTable.FULL_AT, -micros(rateLimit)),
        Clause.PRESENT);
  }

  private static long micros(JobRateLimit rateLimit) {
    return rateLimit.time().toNanos() / 1000;
  }

  private Clause taking(Instant slot, JobRateLimit rateLimit) {
    long time = micros(rateLimit);
    return slot.isAfter(clock.instant())
        ? Clause.of("SET ? = ? ADD ? ?", Column.FORMAT, 1, ControlTable.FULL_AT, time)
        : Clause.of(
            "SET ? = ?, ? = ?",
            Column.FORMAT,
            1,
            ControlTable.FULL_AT,
            slot.toEpochMilli() * 1000 + time);
  }

  /** When the next turn would be. */
  public Instant freeAt(ProjectId project, JobRateLimit rateLimit) {
    long booked =
        key(project, rateLimit).get().map(row -> row.get(ControlTable.FULL_AT)).orElse(0L);
    return Times.later(clock.instant(), Instant.ofEpochMilli(booked / 1000));
  }

  private RowKey key(ProjectId project, JobRateLimit rateLimit) {
    return table.key(project, "line#" + rateLimit.name());
  }
}
