package postrider.core.delivery;

import java.time.Duration;
import java.time.Instant;

/**
 * One completed try at a delivery. The first has the number 1.
 *
 * @param captured whether the start of the reply's body was stored
 */
public record Attempt(
    int number, Instant startedAt, Duration duration, Outcome outcome, boolean captured) {
  public Instant endedAt() {
    return startedAt.plus(duration);
  }
}
