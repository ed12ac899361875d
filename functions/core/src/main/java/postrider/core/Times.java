package postrider.core;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Times as the API reads and writes them, and as keys sort them. */
public final class Times {
  private static final DateTimeFormatter OUTPUT =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS'Z'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);
  // A space may stand for the offset's "+": that is what a query string makes of it.
  private static final Pattern RFC_3339 =
      Pattern.compile(
          "(\\d{4}-\\d\\d-\\d\\d)[Tt ](\\d\\d:\\d\\d):([0-5]\\d|60)(?:\\.(\\d{1,3})\\d*+)?"
              + "(?:[Zz]|([-+ ])([01]\\d|2[0-3]):([0-5]\\d))");
  private static final Instant FIRST = Instant.parse("0000-01-01T00:00:00Z");
  private static final long LAST_SORTABLE = (1L << 44) - 1;

  private Times() {}

  public static String format(Instant time) {
    return OUTPUT.format(time);
  }

  /** Reads any RFC 3339 time, to the millisecond. The JDK's parsers refuse some that it allows. */
  public static Instant parse(String field, String text) {
    Matcher parts = RFC_3339.matcher(text);
    if (!parts.matches()) {
      throw Refusal.invalid(
          "'"
              + field
              + "' must be an RFC 3339 time with an offset, such as 2026-09-26T12:00:00Z; it is "
              + Text.quoted(text)
              + ".");
    }
    try {
      Instant time =
          LocalDateTime.parse(parts.group(1) + "T" + parts.group(2))
              .toInstant(ZoneOffset.UTC)
              .plusSeconds(Math.min(59, Integer.parseInt(parts.group(3))))
              .plusMillis(
                  parts.group(4) == null
                      ? 0
                      : Integer.parseInt((parts.group(4) + "00").substring(0, 3)));
      if (parts.group(5) != null) {
        Duration offset =
            Duration.ofHours(Integer.parseInt(parts.group(6)))
                .plusMinutes(Integer.parseInt(parts.group(7)));
        time = parts.group(5).equals("-") ? time.plus(offset) : time.minus(offset);
      }
      if (time.isBefore(FIRST)) {
        throw Refusal.invalid("'" + field + "' is before the year 0000.");
      }
      return time;
    } catch (DateTimeParseException e) {
      throw Refusal.invalid(
          "'" + field + "' names a day or an hour that does not exist: " + Text.quoted(text) + ".");
    }
  }

  /** Eleven hex digits that sort as the times do, from 1970 to 2527. */
  public static String sortable(Instant time) {
    return HexFormat.of()
        .toHexDigits(Math.max(0, Math.min(LAST_SORTABLE, time.toEpochMilli())))
        .substring(5);
  }

  /** Reads the time at the start of a key. */
  public static Instant fromSortable(String key) {
    return Instant.ofEpochMilli(HexFormat.fromHexDigitsToLong(key, 0, 11));
  }

  public static Instant later(Instant a, Instant b) {
    return a.isAfter(b) ? a : b;
  }
}
