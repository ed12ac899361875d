package postrider.core.delivery;

import java.time.Duration;
import java.time.Instant;

/** One completed try at a delivery. The first has the number 1. */
public record Attempt(int number, Instant startedAt, Duration duration, Outcome outcome) {
  public Instant endedAt() {
    return startedAt.plus(duration);
  }
}
