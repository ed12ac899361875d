package postrider.core.delivery;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The state of a delivery. */
public sealed interface State {
  /**
   * Waiting, due or being attempted.
   *
   * @param leaseUntil set once a sender has claimed the coming attempt
   * @param reminder null while the delivery is new, which spares most deliveries an index entry
   * @param blocked whether it waits behind another delivery of its ordering group. {@code
   *     nextAttemptAt} is then only the time of a check, in case nobody unblocks it
   * @param pulledAt when a puller got it. Unless it is acknowledged by {@code nextAttemptAt}, it is
   *     offered again
   */
  record Pending(
      Instant nextAttemptAt,
      @Nullable Instant leaseUntil,
      @Nullable Reminder reminder,
      boolean blocked,
      @Nullable Instant pulledAt)
      implements State {
    public Pending(
        Instant nextAttemptAt, @Nullable Instant leaseUntil, @Nullable Reminder reminder) {
      this(nextAttemptAt, leaseUntil, reminder, false, null);
    }

    public boolean isLeasedAt(Instant now) {
      return leaseUntil != null && now.isBefore(leaseUntil);
    }

    /** False during a long wait, until the sweeper has queued it. */
    public boolean hasMessage() {
      return reminder == null || reminder.sent() > 0;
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
