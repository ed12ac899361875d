package postrider.core.job;

import java.time.Duration;
import postrider.core.endpoint.Options;
import postrider.core.endpoint.TenantLimits;

/**
 * A project's jobs of one kind stand in a line, so that many of them take no more than one does.
 * Each step takes up some of the line's time.
 */
public record JobRateLimit(String name, Duration time) {
  /** A step that writes next to nothing. */
  private static final Duration MIN = Duration.ofMillis(25);

  public static final JobRateLimit BULK = new JobRateLimit("bulk", Duration.ofMillis(500));
  public static final JobRateLimit BULK_READING = new JobRateLimit(BULK.name, MIN);

  /** Drains that have nothing to release take no time from those that have. */
  public static final JobRateLimit IDLE = new JobRateLimit("idle", MIN.multipliedBy(2));

  /** Enough for two endpoints at the highest rate limit. */
  public static JobRateLimit backlogRelease(int released) {
    return new JobRateLimit(
        "drain", atLeast(Duration.ofSeconds(released).dividedBy(2 * Options.MAX_RATE)));
  }

  /**
   * Each step for a slow endpoint may begin one attempt beyond the project's share, so those add up
   * to one more.
   */
  public static JobRateLimit backlogRelease(
      boolean slow, int released, TenantLimits limits, Duration timeout) {
    return slow
        ? new JobRateLimit("slow", atLeast(timeout.dividedBy(limits.project())))
        : backlogRelease(released);
  }

  /** For the step that queues the next of these deliveries. */
  public static JobRateLimit deferredFanOut(TenantLimits limits, int deliveries) {
    int count = Math.min(deliveries, limits.portion());
    return new JobRateLimit("spread", Duration.ofSeconds(count).dividedBy(limits.rate()));
  }

  /** Later rounds last as long as an endpoint is paused, so first rounds do not wait for them. */
  public static JobRateLimit expire(int round, Duration time) {
    return new JobRateLimit(round == 1 ? "expire" : "expireAgain", atLeast(time));
  }

  /**
   * Only customers' jobs share the bulk line. Any other kind has its own, and waits for none of
   * them.
   */
  public JobRateLimit forTask(Task task) {
    return name.equals(BULK.name) && !task.isCustomers()
        ? new JobRateLimit(task.kind(), time)
        : this;
  }

  public JobRateLimit times(int steps) {
    return new JobRateLimit(name, time.multipliedBy(steps));
  }

  private static Duration atLeast(Duration time) {
    return time.compareTo(MIN) < 0 ? MIN : time;
  }
}
