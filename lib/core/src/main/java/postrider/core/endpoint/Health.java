package postrider.core.endpoint;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import postrider.core.ErrorCode;

/**
 * An endpoint's failed attempts in a row. Unlike the circuit breaker's count, this one is reset
 * only by a success and does not affect sending. An ordered endpoint is also failing while events
 * wait for a failed delivery.
 *
 * @param failures counted no further than is needed
 * @param since when the first of them ended
 * @param savedAt when one of them was last saved
 */
public record Health(
    long failures,
    @Nullable Instant since,
    @Nullable ErrorCode lastError,
    Instant savedAt,
    boolean failing) {
  public static final Health OK = new Health(0, null, null, Instant.EPOCH, false);

  /** An endpoint needs this many failures in a row to become failing. */
  public static final int MIN_FAILURES = 3;

  private static final Duration MIN_SAVE_INTERVAL = Duration.ofSeconds(10);

  /** Adds {@code more} failures, of which the first ended at {@code first}. */
  public Health plus(int more, Instant first, ErrorCode error) {
    return new Health(failures + more, requireNonNullElse(since, first), error, first, failing);
  }

  /** Whether one more failure is worth a write. Errors that alternate must not make the row hot. */
  public boolean shouldSave(ErrorCode error, Instant now) {
    return failures < MIN_FAILURES
        || (error != lastError && !now.isBefore(savedAt.plus(MIN_SAVE_INTERVAL)));
  }

  public boolean becomesFailingAt(Instant now, Duration span) {
    return !failing && failures >= MIN_FAILURES && since != null && !now.isBefore(since.plus(span));
  }

  public Health asFailing() {
    return new Health(failures, since, lastError, savedAt, true);
  }

  /** Marks the endpoint as failing, because a failed delivery blocks its ordering group. */
  public Health blocked(Instant failedAt, ErrorCode error) {
    return failing
        ? this
        : new Health(MIN_FAILURES, requireNonNullElse(since, failedAt), error, failedAt, true);
  }
}
