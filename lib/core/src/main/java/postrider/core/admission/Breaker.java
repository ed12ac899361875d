package postrider.core.admission;

import java.time.Duration;
import java.time.Instant;

/**
 * When the circuit breaker trips, and how often it then probes.
 *
 * @param failures how many attempts must fail in a row
 * @param span the minimum time from the first of them to the last
 */
public record Breaker(int failures, Duration span, Duration probeInterval) {
  /** An endpoint's failed attempts in a row. They are counted no further than the breaker needs. */
  public record Streak(long count, Instant since) {}

  public boolean trips(Streak streak, Instant now) {
    return streak.count() >= failures && !now.isBefore(streak.since().plus(span));
  }
}
