package postrider.runtime.json;

import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A field of a request that changes something. If it is absent the value stays, and null resets it.
 *
 * @param isGiven whether the request has the field, even as null
 */
public record Patch<T>(boolean isGiven, Optional<T> value) {
  public <U> Patch<U> map(Function<T, U> convert) {
    return new Patch<>(isGiven, value.map(convert));
  }

  /** The next value of something that null resets to a default. */
  public T apply(T current, T byDefault) {
    return isGiven ? value.orElse(byDefault) : current;
  }

  /** The next value of something that null removes. */
  public @Nullable T apply(@Nullable T current) {
    return isGiven ? value.orElse(null) : current;
  }

  /** The next value, or empty if the current one stays. */
  public Optional<T> ifGiven(T byDefault) {
    return isGiven ? Optional.of(value.orElse(byDefault)) : Optional.empty();
  }
}
