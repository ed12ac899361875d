package postrider.runtime;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A value that is fetched again once it is too old. A stale one is never used. */
public final class Cached<T> {
  private final Clock clock;
  private final Duration lifetime;
  private final AtomicLong failures = new AtomicLong();
  private @Nullable RuntimeException failure;
  private @Nullable T value;
  private Instant expiresAt = Instant.MIN;

  public Cached(Clock clock, Duration lifetime) {
    this.clock = clock;
    this.lifetime = lifetime;
  }

  /** Callers that waited for a fetch share its failure, and do not each wait for one more. */
  public T get(Supplier<T> fetch) {
    long failuresBefore = failures.get();
    synchronized (this) {
      if (value != null && clock.instant().isBefore(expiresAt)) {
        return value;
      }
      if (failure != null && failures.get() > failuresBefore) {
        throw failure;
      }
      try {
        value = fetch.get();
      } catch (RuntimeException e) {
        failure = e;
        failures.incrementAndGet();
        throw e;
      }
      expiresAt = clock.instant().plus(lifetime);
      return value;
    }
  }
}
