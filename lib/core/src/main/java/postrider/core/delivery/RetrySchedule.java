package postrider.core.delivery;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;

/** The waits between automatic attempts. There is one attempt more than there are waits. */
public record RetrySchedule(List<Duration> waits) {
  private static final double JITTER = 0.1;

  /**
   * The wait after a failed attempt, or none if the attempts are used up.
   *
   * @param atLeast what the receiver asked for; jitter never shortens it
   */
  public Optional<Duration> after(int attempt, Duration atLeast, RandomGenerator random) {
    if (attempt > waits.size()) {
      return Optional.empty();
    }
    double factor = 1 - JITTER + 2 * JITTER * random.nextDouble();
    long millis = Math.round(waits.get(attempt - 1).toMillis() * factor);
    return Optional.of(Duration.ofMillis(Math.max(millis, atLeast.toMillis())));
  }

  /** The time from the first attempt to the last, without jitter. */
  public Duration total() {
    return waits.stream().reduce(Duration.ZERO, Duration::plus);
  }
}
