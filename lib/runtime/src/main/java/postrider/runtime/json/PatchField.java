package postrider.runtime.json;

import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import postrider.core.Refusal;

/**
 * A field of a request that changes something. If it is absent the value stays, and null resets it.
 *
 * <p>It is never changed. It has its superclass only because the OpenAPI generator describes that
 * as a nullable {@code T}.
 */
public final class PatchField<T> extends AtomicReference<T> {
  private final boolean given;

  PatchField(boolean given, Optional<T> value) {
    super(value.orElse(null));
    this.given = given;
  }

  /** Whether the request has the field, even as null. */
  public boolean isGiven() {
    return given;
  }

  public Optional<T> value() {
    return Optional.ofNullable(get());
  }

  public <U> PatchField<U> map(Function<T, U> convert) {
    return new PatchField<>(given, value().map(convert));
  }

  /** The next value of something that null resets to a default. */
  public T apply(T current, T byDefault) {
    return ifGiven(byDefault).orElse(current);
  }

  /** The next value of something that null removes. */
  public @Nullable T apply(@Nullable T current) {
    return given ? get() : current;
  }

  /** The next value, or empty if the current one stays. */
  public Optional<T> ifGiven(T byDefault) {
    return given ? Optional.of(value().orElse(byDefault)) : Optional.empty();
  }

  /** The next value of something that cannot be removed. {@code current} is empty if it is new. */
  public T required(String field, Optional<T> current) {
    return (given ? value() : current).orElseThrow(() -> Refusal.required(field));
  }

  /** Leaves out the value, which can be a secret. */
  @Override
  public String toString() {
    return "PatchField";
  }
}
