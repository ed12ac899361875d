package postrider.core.delivery;

import java.time.Duration;
import java.time.Instant;
import postrider.core.Times;

/**
 * When the sweeper next sends a message for a pending delivery. It cannot tell a lost message from
 * one in a long queue, so the intervals double and a backlog does not multiply.
 *
 * @param sent how many messages have been sent for the coming attempt
 */
public record Reminder(Instant at, int sent) {
  /** The longest delay that SQS gives a message. */
  public static final Duration LONGEST_DELAY = Duration.ofMinutes(15);

  private static final Duration HEAD_START = Duration.ofMinutes(5);
  private static final int MAX_DOUBLINGS = 10;

  /** A short wait is queued by whoever begins it. A long one rests until shortly before its end. */
  public static Reminder forWait(Instant now, Instant due, DeliveryPolicy policy) {
    return due.isAfter(now.plus(LONGEST_DELAY))
        ? new Reminder(due.minus(HEAD_START), 0)
        : new Reminder(due.plus(policy.lostAfter()), 1);
  }

  Reminder next(Instant now, Instant due, DeliveryPolicy policy) {
    Duration interval = policy.lostAfter().multipliedBy(1L << Math.min(sent, MAX_DOUBLINGS));
    return new Reminder(Times.later(now, due).plus(interval), sent + 1);
  }
}
