package postrider.store;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;
import java.util.random.RandomGenerator;
import software.amazon.awssdk.core.exception.SdkClientException;

/**
 * Pauses between the tries of one call. The pauses are random, so that competing writers do not
 * collide again.
 */
public final class Retries {
  private static final int MAX_FAILURES = 10;

  /**
   * One writer always wins a race, so waiting is worthwhile. Two such waits still fit in an API
   * call.
   */
  private static final Duration RACE_TIMEOUT = Duration.ofSeconds(14);

  private final Clock clock;
  private final RandomGenerator random;
  private final Instant start;
  private int tries;
  private int failures;

  public Retries(Clock clock, RandomGenerator random) {
    this.clock = clock;
    this.random = random;
    this.start = clock.instant();
  }

  /** Somebody else wrote first. Pauses, or gives up. */
  public void afterLostRace() {
    if (clock.instant().isAfter(start.plus(RACE_TIMEOUT))) {
      throw new Contention();
    }
    pause();
  }

  /** DynamoDB left work undone. Pauses, or gives up. */
  public void afterFailure(String message) {
    if (++failures == MAX_FAILURES) {
      throw SdkClientException.create(message);
    }
    pause();
  }

  private void pause() {
    long longest = Math.min(500, 5L << Math.min(++tries, 7));
    LockSupport.parkNanos(random.nextLong(Duration.ofMillis(longest).toNanos()));
  }
}
