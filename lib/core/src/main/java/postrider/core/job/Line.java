package postrider.core.job;

import java.time.Duration;
import postrider.core.endpoint.Options;
import postrider.core.endpoint.Shares;

/**
 * A project's jobs of one kind stand in a line, so that many of them take no more than one does.
 * Each step takes up some of the line's time.
 */
public record Line(String name, Duration time) {
  /** A step that writes next to nothing. */
  private static final Duration LEAST = Duration.ofMillis(25);

  public static final Line BULK = new Line("bulk", Duration.ofMillis(500));
  public static final Line BULK_READING = new Line(BULK.name, LEAST);

  /** Drains that have nothing to release take no time from those that have. */
  public static final Line IDLE = new Line("idle", LEAST.multipliedBy(2));

  /** Enough for two endpoints at the highest rate limit. */
  public static Line drain(int released) {
    return new Line("drain", atLeast(Duration.ofSeconds(released).dividedBy(2 * Options.MAX_RATE)));
  }

  /**
   * Each step for a slow endpoint may begin one attempt beyond the project's share, so those add up
   * to one more.
   */
  public static Line drain(boolean slow, int released, Shares shares, Duration timeout) {
    return slow ? new Line("slow", atLeast(timeout.dividedBy(shares.project()))) : drain(released);
  }

  /** For the step that queues the next of these deliveries. */
  public static Line spread(Shares shares, int deliveries) {
    int count = Math.min(deliveries, shares.portion());
    return new Line("spread", Duration.ofSeconds(count).dividedBy(shares.rate()));
  }

  /** Later rounds last as long as an endpoint is paused, so first rounds do not wait for them. */
  public static Line expire(int round, Duration time) {
    return new Line(round == 1 ? "expire" : "expireAgain", atLeast(time));
  }

  /**
   * Only customers' jobs share the bulk line. Any other kind has its own, and waits for none of
   * them.
   */
  public Line forTask(Task task) {
    return name.equals(BULK.name) && !task.isCustomers() ? new Line(task.kind(), time) : this;
  }

  public Line times(int steps) {
    return new Line(name, time.multipliedBy(steps));
  }

  private static Duration atLeast(Duration time) {
    return time.compareTo(LEAST) < 0 ? LEAST : time;
  }
}
