package postrider.core.endpoint;

import java.time.Duration;

/**
 * A rate limit's token bucket at one moment. It holds one second's worth, and is known by the time
 * at which it will be full again. Times are in microseconds.
 */
public record Bucket(int rate, long now, long fullAt) {
  public int tokens() {
    return (int) Math.max(0, (cost(rate) - Math.max(0, fullAt - now)) / cost(1));
  }

  /** How much later it is full for giving so many. */
  public long cost(int tokens) {
    return tokens * ((1_000_000L + rate - 1) / rate);
  }

  /**
   * How many parked deliveries to release: a guess at what the senders will let through. They hold
   * back for a second what comes early, so a drain whose steps are late can make up for that.
   */
  public int expected(Duration sinceLastStep) {
    long millis = Math.max(1000, Math.min(2000, sinceLastStep.toMillis()));
    long late = rate * (millis - 1000) / 1000;
    return (int) (Math.min(rate, tokens() + (rate + 1) / 2) + late);
  }
}
