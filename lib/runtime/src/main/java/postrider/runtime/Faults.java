package postrider.runtime;

import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lets work continue after an exception, and throws the first one at the end. */
public final class Faults {
  private static final Logger LOG = LoggerFactory.getLogger(Faults.class);

  private final AtomicReference<@Nullable RuntimeException> first = new AtomicReference<>();

  /** Runs work that nothing depends on, so its fault is only logged with this warning. */
  public static void logged(String warning, Runnable work) {
    try {
      work.run();
    } catch (RuntimeException e) {
      LOG.warn(warning, e);
    }
  }

  public <T> Optional<T> guard(Supplier<T> work) {
    try {
      return Optional.of(work.get());
    } catch (RuntimeException e) {
      first.compareAndSet(null, e);
      return Optional.empty();
    }
  }

  public void run(Runnable work) {
    try {
      work.run();
    } catch (RuntimeException e) {
      first.compareAndSet(null, e);
    }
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
