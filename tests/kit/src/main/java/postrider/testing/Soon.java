package postrider.testing;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.function.Predicate;

/** Waits for a condition. The timeout only ends a test that has failed, and measures nothing. */
public final class Soon {
  private Soon() {}

  public static <T> T get(Callable<T> read, Predicate<T> ready) {
    return await()
        .atMost(Duration.ofMinutes(2))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(25))
        .until(read, ready);
  }

  public static void holds(Callable<Boolean> condition) {
    get(condition, holds -> holds);
  }
}
