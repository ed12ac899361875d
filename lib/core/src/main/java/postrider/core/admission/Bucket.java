package postrider.core.admission;

import java.time.Duration;

/**
 * A rate limit's token bucket at one moment. It holds one second's worth, and is represented by the
 * time at which it will be full again. Times are in microseconds.
 */
public record Bucket(int rate, long now, long fullAt) {
  public int tokens() {
    return (int) Math.max(0, (cost(rate) - Math.max(0, fullAt - now)) / cost(1));
  }

  /** How much later the bucket is full again after this many tokens are taken. */
  public long cost(int tokens) {
    return tokens * ((1_000_000L + rate - 1) / rate);
  }

  /**
   * Estimates how many backlogged deliveries the senders will admit, and so how many to release.
   * Senders delay early arrivals by a second, so a release job with late steps can catch up.
   */
  public int expected(Duration sinceLastStep) {
    long millis = Math.max(1000, Math.min(2000, sinceLastStep.toMillis()));
    long late = rate * (millis - 1000) / 1000;
    return (int) (Math.min(rate, tokens() + (rate + 1) / 2) + late);
  }
}
