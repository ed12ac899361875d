package postrider.core.job;

import java.time.Duration;
import postrider.core.admission.TenantLimits;
import postrider.core.endpoint.Options;

/**
 * A project's jobs of one kind share a named rate limit, so many jobs use no more capacity than
 * one. Each step reserves a slot of length {@code time}.
 */
public record JobRateLimit(String name, Duration time) {
  /** The slot of a step that writes almost nothing. */
  private static final Duration MIN_SLOT = Duration.ofMillis(25);

  public static final JobRateLimit BULK = new JobRateLimit("bulk", Duration.ofMillis(500));
  public static final JobRateLimit BULK_READING = new JobRateLimit(BULK.name, MIN_SLOT);

  /** Idle backlog releases have their own limit, so they take no time from busy ones. */
  public static final JobRateLimit IDLE = new JobRateLimit("idle", MIN_SLOT.multipliedBy(2));

  /** The rate is enough for two endpoints at the highest rate limit. */
  public static JobRateLimit backlogRelease(int released) {
    return new JobRateLimit(
        "drain", atLeastMinSlot(Duration.ofSeconds(released).dividedBy(2 * Options.MAX_RATE)));
  }

  /**
   * Each step for a slow endpoint may begin one attempt beyond the project's limit. At this rate,
   * those attempts add up to that limit once more.
   */
  public static JobRateLimit backlogRelease(
      boolean slow, int released, TenantLimits limits, Duration timeout) {
    return slow
        ? new JobRateLimit("slow", atLeastMinSlot(timeout.dividedBy(limits.project())))
        : backlogRelease(released);
  }

  /** The slot for the step that queues the next of these deliveries. */
  public static JobRateLimit deferredFanOut(TenantLimits limits, int deliveries) {
    int count = Math.min(deliveries, limits.maxPerStep());
    return new JobRateLimit("spread", Duration.ofSeconds(count).dividedBy(limits.rate()));
  }

  /** Later rounds last as long as an endpoint is paused, so first rounds do not wait for them. */
  public static JobRateLimit expire(int round, Duration time) {
    return new JobRateLimit(round == 1 ? "expire" : "expireAgain", atLeastMinSlot(time));
  }

  /** Only customers' jobs share the bulk limit. Every other kind has its own. */
  public JobRateLimit forTask(Task task) {
    return name.equals(BULK.name) && !task.isCustomerJob()
        ? new JobRateLimit(task.kind(), time)
        : this;
  }

  public JobRateLimit times(int steps) {
    return new JobRateLimit(name, time.multipliedBy(steps));
  }

  private static Duration atLeastMinSlot(Duration time) {
    return time.compareTo(MIN_SLOT) < 0 ? MIN_SLOT : time;
  }
}
