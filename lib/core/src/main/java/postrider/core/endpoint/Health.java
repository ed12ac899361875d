package postrider.core.endpoint;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import postrider.core.delivery.ErrorCode;

/**
 * An endpoint's failed attempts in a row. Unlike the circuit breaker's count, only a success ends
 * them, and they change nothing about sending. An ordered endpoint is also failing while events
 * wait for a failed delivery.
 *
 * @param failures counted no further than is needed
 * @param since when the first of them ended
 * @param notedAt when one of them was last written down
 */
public record Health(
    long failures,
    @Nullable Instant since,
    @Nullable ErrorCode lastError,
    Instant notedAt,
    boolean failing) {
  public static final Health OK = new Health(0, null, null, Instant.EPOCH, false);

  /** It takes so many in a row to be failing. */
  public static final int FAILURES = 3;

  private static final Duration BETWEEN_NOTES = Duration.ofSeconds(10);

  /** The same run, and more failures that began at a time. */
  public Health plus(int more, Instant first, ErrorCode error) {
    return new Health(failures + more, requireNonNullElse(since, first), error, first, failing);
  }

  /** Whether one more failure is worth a write. Errors that alternate must not make the row hot. */
  public boolean learnsFrom(ErrorCode error, Instant now) {
    return failures < FAILURES
        || (error != lastError && !now.isBefore(notedAt.plus(BETWEEN_NOTES)));
  }

  public boolean becomesFailingAt(Instant now, Duration span) {
    return !failing && failures >= FAILURES && since != null && !now.isBefore(since.plus(span));
  }

  public Health asFailing() {
    return new Health(failures, since, lastError, notedAt, true);
  }

  /** A delivery failed at that time, and others wait for it. */
  public Health blocked(Instant failedAt, ErrorCode error) {
    return failing
        ? this
        : new Health(FAILURES, requireNonNullElse(since, failedAt), error, failedAt, true);
  }
}
