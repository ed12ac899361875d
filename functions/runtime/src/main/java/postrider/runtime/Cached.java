package postrider.runtime;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A value that is fetched again once it is too old. A stale one is never used, even if that fails.
 */
public final class Cached<T> {
  private final Clock clock;
  private final Duration lifetime;
  private @Nullable T value;
  private Instant expiresAt = Instant.MIN;

  public Cached(Clock clock, Duration lifetime) {
    this.clock = clock;
    this.lifetime = lifetime;
  }

  public synchronized T get(Supplier<T> fetch) {
    Instant now = clock.instant();
    if (value == null || !now.isBefore(expiresAt)) {
      value = fetch.get();
      expiresAt = now.plus(lifetime);
    }
    return value;
  }
}
