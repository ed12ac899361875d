package postrider.destination;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import postrider.core.ErrorCode;
import postrider.core.delivery.Outcome;

/** The result of sending. It has the Retry-After header, and the body if that is captured. */
public record Reply(Outcome outcome, @Nullable String retryAfterHeader, @Nullable String body) {
  public Reply(Outcome outcome, @Nullable String retryAfterHeader) {
    this(outcome, retryAfterHeader, null);
  }

  public static Reply failed(ErrorCode error, String detail) {
    return new Reply(Outcome.failed(error, detail), null);
  }

  public Duration retryAfter(Instant now) {
    return RetryAfter.of(requireNonNullElse(outcome.statusCode(), 0), retryAfterHeader, now);
  }
}
