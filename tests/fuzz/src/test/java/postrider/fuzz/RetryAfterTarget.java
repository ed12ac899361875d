package postrider.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import postrider.destination.RetryAfter;

/**
 * No header causes an exception or exceeds the cap, and a number or an HTTP date gives the wait
 * that it states.
 */
public final class RetryAfterTarget {
  public static final List<String> SEEDS =
      List.of(
          "120",
          "119.5",
          "1.2e2, 5",
          "1788696120",
          "9223372036854775807 seconds",
          "PT1H2M3.5S",
          "Sun, 06 Sep 2026 12:02:00 GMT",
          "Sunday, 06-Sep-26 12:02:00 GMT",
          "Sun Sep  6 12:02:00 2026",
          "2026-09-06T12:02Z");

  private static final Instant NOW = Instant.parse("2026-09-06T12:00:00Z");
  private static final long MAX_WAIT_MILLIS = Duration.ofHours(6).toMillis();

  private RetryAfterTarget() {}

  public static void fuzzerTestOneInput(byte[] input) {
    String header = new String(input, ISO_8859_1);
    long wait = RetryAfter.of(429, header, NOW).toMillis();
    assertThat(wait).isBetween(0L, MAX_WAIT_MILLIS);
    if (header.matches("\\d{1,9}(\\.\\d+)?")) {
      assertThat(wait)
          .isCloseTo(
              Math.min(MAX_WAIT_MILLIS, new BigDecimal(header).movePointRight(3).longValue()),
              within(1L));
    }
    if (header.matches("\\w{3}, \\d\\d \\w{3} \\d{4} \\d\\d:\\d\\d:\\d\\d GMT")) {
      TimesTarget.reference(header)
          .map(
              date ->
                  Math.max(0, Math.min(MAX_WAIT_MILLIS, Duration.between(NOW, date).toMillis())))
          .ifPresent(expected -> assertThat(wait).isEqualTo(expected));
    }
  }
}
