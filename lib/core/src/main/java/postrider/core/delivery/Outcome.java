package postrider.core.delivery;

import org.jspecify.annotations.Nullable;
import postrider.core.ErrorCode;

/**
 * How an attempt ended. A fault of ours is never an outcome.
 *
 * @param statusCode what the target answered, if it did
 * @param error null if it was delivered
 * @param detail what to fix, in our own words: never the receiver's
 */
public record Outcome(
    @Nullable Integer statusCode, @Nullable ErrorCode error, @Nullable String detail) {

  public static Outcome failed(ErrorCode error, String detail) {
    return new Outcome(null, error, detail);
  }
}
