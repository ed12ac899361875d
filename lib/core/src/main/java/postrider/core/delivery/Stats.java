package postrider.core.delivery;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.ToLongFunction;
import postrider.core.Period;

/**
 * The deliveries of a period's events, counted by status.
 *
 * @param buckets oldest first, each from its start to that of the next
 */
public record Stats(Period period, Duration width, List<StatsBucket> buckets) {
  public record StatsBucket(Instant start, long delivered, long failed, long pending) {}

  public long total(ToLongFunction<StatsBucket> count) {
    return buckets.stream().mapToLong(count).sum();
  }
}
