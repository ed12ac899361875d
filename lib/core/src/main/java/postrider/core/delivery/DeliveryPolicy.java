package postrider.core.delivery;

import java.time.Duration;

/**
 * The settings that shape a delivery's life.
 *
 * @param timeout the time limit for a whole attempt
 * @param lostAfter how long a message may be overdue before the sweeper sends another
 */
public record DeliveryPolicy(
    RetrySchedule schedule, Duration timeout, Duration retention, Duration lostAfter) {
  private static final Duration TIME_TO_RECORD = Duration.ofSeconds(10);

  /** The time that must be left, of the lease and of the invocation, for a POST to start. */
  public Duration timeToAttempt() {
    return timeout.plus(TIME_TO_RECORD);
  }

  /** Adds time for the write that claims the lease. */
  public Duration lease() {
    return timeToAttempt().plus(TIME_TO_RECORD);
  }
}
