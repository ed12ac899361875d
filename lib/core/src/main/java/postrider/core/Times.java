package postrider.core;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.Locale;

/** Times as the API reads and writes them, and as keys sort them. */
public final class Times {
  /** Longer than any function can run: after this, nobody still acts on an earlier read. */
  public static final Duration SETTLING = Duration.ofSeconds(75);

  private static final DateTimeFormatter OUTPUT =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS'Z'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);
  private static final Instant FIRST = Instant.parse("0000-01-01T00:00:00Z");
  private static final Instant LAST = Instant.parse("9999-12-31T23:59:59.999Z");
  private static final long LAST_SORTABLE = (1L << 44) - 1;

  private Times() {}

  public static String format(Instant time) {
    return OUTPUT.format(time);
  }

  /** Reads a time to the millisecond: RFC 3339, or another unambiguous format. */
  public static Instant parse(String field, String text) {
    String rule = "must be an RFC 3339 time with an offset, such as 2026-09-26T12:00:00Z";
    WrittenTime written = WrittenTime.of(text).orElseThrow(() -> refusal(field, rule, text));
    if (!written.hasOffset()) {
      throw refusal(
          field, "has no offset. End it with Z for UTC, or with an offset such as +02:00", text);
    }
    String impossible = "names a day or an hour that does not exist";
    Instant time = written.instant().orElseThrow(() -> refusal(field, impossible, text));
    if (time.isBefore(FIRST) || time.isAfter(LAST)) {
      throw refusal(field, "is outside the years 0000 to 9999", text);
    }
    return time;
  }

  /** Whether a text that {@link #parse} accepts is written without a fraction of a second. */
  public static boolean isWholeSecond(String text) {
    return WrittenTime.of(text).filter(written -> !written.hasFraction()).isPresent();
  }

  private static Refusal refusal(String field, String cause, String text) {
    return Refusal.field(field, cause + "; it is " + Text.quoted(text) + ".");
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

  public static Instant earlier(Instant a, Instant b) {
    return a.isBefore(b) ? a : b;
  }
}
