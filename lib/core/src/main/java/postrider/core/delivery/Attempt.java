package postrider.core.delivery;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One completed try at a delivery. The first has the number 1.
 *
 * @param captured whether the start of the reply's body was stored
 * @param urlDigest a hash of the URL that was called; null in rows of storage format 1
 */
public record Attempt(
    int number,
    Instant startedAt,
    Duration duration,
    Outcome outcome,
    boolean captured,
    @Nullable String urlDigest) {
  public Instant endedAt() {
    return startedAt.plus(duration);
  }
}
