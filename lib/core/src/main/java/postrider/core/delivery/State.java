package postrider.core.delivery;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The state of a delivery. {@link Delivery} has the rules that lead from one to another. */
public sealed interface State {
  /** Whether a sender has a lease that has not ended. */
  default boolean isLeasedAt(Instant now) {
    return this instanceof Leased leased && now.isBefore(leased.until());
  }

  /** Unfinished and not backlogged, so a queue message will bring the delivery to a sender. */
  sealed interface Scheduled extends State {
    /** When a sender should act on the delivery. A message for any other time is stale. */
    Instant dueAt();

    /** Null while the delivery is new, which spares most deliveries an index entry. */
    @Nullable Reminder reminder();

    Scheduled withReminder(Reminder next);

    /** False during a long wait, until the sweeper has queued it. */
    default boolean hasMessage() {
      Reminder reminder = reminder();
      return reminder == null || reminder.sent() > 0;
    }
  }

  /** Waiting for a sender to make the attempt that is due at {@code dueAt}. */
  record Waiting(Instant dueAt, @Nullable Reminder reminder) implements Scheduled {
    @Override
    public Waiting withReminder(Reminder next) {
      return new Waiting(dueAt, next);
    }
  }

  /**
   * A sender has claimed the attempt. If it dies, the state stays, and another sender may claim the
   * attempt from {@code until} on.
   */
  record Leased(Instant dueAt, Instant until, @Nullable Reminder reminder) implements Scheduled {
    @Override
    public Leased withReminder(Reminder next) {
      return new Leased(dueAt, until, next);
    }
  }

  /**
   * Waiting behind another delivery of its ordering group. It is checked at {@code dueAt}, in case
   * nothing unblocks it.
   */
  record Blocked(Instant dueAt, Reminder reminder) implements Scheduled {
    @Override
    public Blocked withReminder(Reminder next) {
      return new Blocked(dueAt, next);
    }
  }

  /** A puller has it. It returns to the backlog unless it is acknowledged by {@code dueAt}. */
  record Pulled(Instant at, Instant dueAt, Reminder reminder) implements Scheduled {
    @Override
    public Pulled withReminder(Reminder next) {
      return new Pulled(at, dueAt, next);
    }
  }

  /**
   * Due, but waiting in the table with no queue message: its endpoint is paused, suspended, at a
   * rate or concurrency limit, or a pull endpoint.
   */
  record Backlogged(Instant nextAttemptAt) implements State {}

  /** Delivered or failed. The API serves the delivery until it expires. */
  sealed interface Finished extends State {
    Instant at();

    Instant expiresAt();
  }

  record Delivered(Instant at, Instant expiresAt) implements Finished {}

  record Failed(Instant at, Instant expiresAt) implements Finished {}
}
