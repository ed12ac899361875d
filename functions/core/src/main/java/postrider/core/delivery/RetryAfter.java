package postrider.core.delivery;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a {@code Retry-After} header (RFC 9110, section 10.2.3). */
public final class RetryAfter {
  private static final Duration CAP = Duration.ofHours(6);
  // The three spellings of an HTTP date, after the weekday, which says nothing that we need.
  private static final List<DateTimeFormatter> DATES =
      Stream.of("d MMM uuuu HH:mm:ss xx", "d-MMM-uu HH:mm:ss xx", "MMM d HH:mm:ss uuuu")
          .map(
              pattern ->
                  new DateTimeFormatterBuilder()
                      .parseCaseInsensitive()
                      .appendPattern(pattern)
                      .toFormatter(Locale.US)
                      .withZone(ZoneOffset.UTC))
          .toList();

  private RetryAfter() {}

  /**
   * How long the receiver asks us to wait, up to 6 hours. Zero if it does not ask, or unreadably.
   */
  public static Duration of(int status, @Nullable String header, Instant now) {
    if (header == null || (status != 429 && status != 503)) {
      return Duration.ZERO;
    }
    String text = header.strip();
    Duration asked =
        text.matches("\\d+")
            ? Duration.ofSeconds((long) Double.parseDouble(text))
            : date(text)
                .filter(now::isBefore)
                .map(date -> Duration.between(now, date))
                .orElse(Duration.ZERO);
    return asked.compareTo(CAP) > 0 ? CAP : asked;
  }

  private static Optional<Instant> date(String text) {
    String date =
        text.replaceFirst("^[A-Za-z]+,? *", "")
            .replaceAll(" +", " ")
            .replaceFirst("(?i)(GMT|UTC)$", "+0000");
    return DATES.stream().flatMap(format -> parse(format, date).stream()).findFirst();
  }

  private static Optional<Instant> parse(DateTimeFormatter format, String date) {
    try {
      return Optional.of(format.parse(date, Instant::from));
    } catch (DateTimeParseException e) {
      return Optional.empty();
    }
  }
}
