package postrider.core.delivery;

import java.time.Duration;
import java.time.Instant;
import postrider.core.Times;

/**
 * When the sweeper next sends a message for a pending delivery. The sweeper cannot tell a lost
 * message from one in a long queue, so the intervals double to keep duplicates from filling that
 * queue.
 *
 * @param sent how many messages have been sent for the coming attempt
 */
public record Reminder(Instant at, int sent) {
  /** The longest delay that SQS gives a message. */
  public static final Duration MAX_DELAY = Duration.ofMinutes(15);

  private static final Duration LEAD_TIME = Duration.ofMinutes(5);
  private static final int MAX_DOUBLINGS = 10;

  /** Whoever starts a short wait queues its message. The sweeper queues a long one near its end. */
  public static Reminder forWait(Instant now, Instant due, DeliveryPolicy policy) {
    return due.isAfter(now.plus(MAX_DELAY))
        ? new Reminder(due.minus(LEAD_TIME), 0)
        : new Reminder(due.plus(policy.lostAfter()), 1);
  }

  Reminder next(Instant now, Instant due, DeliveryPolicy policy) {
    Duration interval = policy.lostAfter().multipliedBy(1L << Math.min(sent, MAX_DOUBLINGS));
    return new Reminder(Times.later(now, due).plus(interval), sent + 1);
  }
}
