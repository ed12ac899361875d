package postrider.core.delivery;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Where a delivery stands. */
public sealed interface State {
  /**
   * Waiting, due or being attempted.
   *
   * @param leaseUntil set once a sender has claimed the coming attempt
   * @param reminder null while the delivery is new, which spares most deliveries an index entry
   * @param blocked whether it waits for one ahead of it. Its next attempt is then only a look, in
   *     case nobody wakes it
   * @param pulledAt when it was handed out. Unless it is acknowledged by its next attempt, it is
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
   * Pending and due, but kept back by its endpoint's hold or rate limit, or until it is pulled. No
   * message is under way.
   */
  record Backlogged(Instant nextAttemptAt) implements State {}

  /** Over, and served until it expires. */
  sealed interface Finished extends State {
    Instant at();

    Instant expiresAt();
  }

  record Delivered(Instant at, Instant expiresAt) implements Finished {}

  record Failed(Instant at, Instant expiresAt) implements Finished {}
}
