package postrider.core.delivery;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import postrider.core.Period;

/**
 * The time buckets of statistics. They start on a full minute, hour or day of a time zone.
 *
 * @param width in local time, so a day on which the clocks change is shorter or longer
 */
public record Buckets(Duration width, ZoneId zone) {
  private static final int MAX_BUCKETS = 48;
  private static final List<Duration> WIDTHS =
      Stream.of("PT1M", "PT5M", "PT15M", "PT1H", "PT6H", "P1D", "P7D", "P30D", "P365D")
          .map(Duration::parse)
          .toList();

  /** Chooses the narrowest width that does not give the period too many buckets. */
  public static Buckets of(Period period, ZoneId zone) {
    Duration length = Duration.between(period.since(), period.until());
    Duration width =
        WIDTHS.stream()
            .filter(one -> length.compareTo(one.multipliedBy(MAX_BUCKETS)) <= 0)
            .findFirst()
            .orElse(WIDTHS.get(WIDTHS.size() - 1));
    // With a fixed offset, an hour that the clocks repeat becomes two buckets.
    return new Buckets(
        width, width.toHours() > 1 ? zone : zone.getRules().getOffset(period.until()));
  }

  /** The start of the bucket that holds the time. */
  public Instant startOf(Instant time) {
    LocalDateTime local = LocalDateTime.ofInstant(time, zone);
    long elapsed = Math.floorMod(local.toInstant(ZoneOffset.UTC).toEpochMilli(), width.toMillis());
    return local.minus(Duration.ofMillis(elapsed)).atZone(zone).toInstant();
  }

  public Instant before(Instant start) {
    return startOf(start.minusMillis(1));
  }

  /**
   * Returns the next bucket's start. It is found from that bucket's middle, because a clock change
   * can move the start.
   */
  public Instant after(Instant start) {
    return startOf(start.plus(width).plus(width.dividedBy(2)));
  }
}
