package postrider.core;

import static java.util.Objects.requireNonNullElse;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A time in one of the formats that people and libraries write. The JDK's parsers refuse some of
 * RFC 3339: leap seconds, offsets past 18 hours and fractions past 9 digits.
 */
record WrittenTime(Matcher parts) {
  private static final List<String> MONTHS =
      List.of("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec");
  private static final String WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun),? )?";
  private static final String CLOCK =
      "(?<hour>\\d\\d)(?<colon>:?)(?<minute>\\d\\d)"
          + "(?:\\k<colon>(?<second>[0-5]\\d|60)(?:[.,](?<fraction>\\d{1,3})\\d*+)?)?";
  // A space may stand for the "+": that is what a query string makes of it.
  private static final String OFFSET =
      "(?:UTC|GMT)?(?<sign>[-+ ])(?<hours>[01]\\d|2[0-3])(?::?(?<minutes>[0-5]\\d))?";
  // Go, JavaScript and RFC 9557 add a zone name after the offset. Only the offset is used.
  private static final String GO_ZONE = " (?:[a-z]{3,5}|[-+]\\d{2,4})(?: m=[-+][\\d.]+)?";
  private static final String ZONE =
      "(?<zone> ?(?:Z|UTC|GMT|" + OFFSET + "(?:" + GO_ZONE + "| \\([^)]+\\))?))?(?:\\[.+])?";
  private static final List<Pattern> FORMATS =
      Stream.of(
              "(?<year>\\d{4})-?(?<month>\\d\\d)-?(?<day>\\d\\d)[T ]",
              WEEKDAY + "(?<day>\\d\\d?) (?<month>[a-z]{3}) (?<year>\\d{4}) ",
              WEEKDAY + "(?<month>[a-z]{3}) (?<day>\\d\\d?) (?<year>\\d{4}) ")
          .map(date -> Pattern.compile(date + CLOCK + ZONE, Pattern.CASE_INSENSITIVE))
          .toList();

  static Optional<WrittenTime> of(String text) {
    return FORMATS.stream()
        .map(format -> format.matcher(text.strip()))
        .filter(Matcher::matches)
        .findFirst()
        .map(WrittenTime::new);
  }

  boolean hasOffset() {
    return parts.group("zone") != null;
  }

  boolean hasFraction() {
    return parts.group("fraction") != null;
  }

  /** Empty if there is no such day or hour. A leap second stays in its minute. */
  Optional<Instant> instant() {
    Duration offset = Duration.ofHours(number("hours")).plusMinutes(number("minutes"));
    String fraction = requireNonNullElse(parts.group("fraction"), "") + "000";
    try {
      return Optional.of(
          LocalDateTime.of(number("year"), month(), number("day"), number("hour"), number("minute"))
              .toInstant(ZoneOffset.UTC)
              .plusSeconds(Math.min(59, number("second")))
              .plusMillis(Integer.parseInt(fraction.substring(0, 3)))
              .plus("-".equals(parts.group("sign")) ? offset : offset.negated()));
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }

  private int month() {
    String month = parts.group("month").toLowerCase(Locale.ROOT);
    return month.length() == 2 ? number("month") : MONTHS.indexOf(month) + 1;
  }

  private int number(String part) {
    return Integer.parseInt(requireNonNullElse(parts.group(part), "0"));
  }
}
