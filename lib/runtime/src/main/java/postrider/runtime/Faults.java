package postrider.runtime;

import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets work continue after an exception, and throws the first one at the end so that it is seen.
 */
public final class Faults {
  private final AtomicReference<@Nullable RuntimeException> first = new AtomicReference<>();

  public <T> Optional<T> guard(Supplier<T> work) {
    try {
      return Optional.of(work.get());
    } catch (RuntimeException e) {
      first.compareAndSet(null, e);
      return Optional.empty();
    }
  }

  public void run(Runnable work) {
    count(
        () -> {
          work.run();
          return 0;
        });
  }

  /** Returns the count that the work reports, or zero if it throws. */
  public int count(Supplier<Integer> work) {
    return guard(work).orElse(0);
  }

  public void rethrow() {
    RuntimeException fault = first.get();
    if (fault != null) {
      throw fault;
    }
  }
}
