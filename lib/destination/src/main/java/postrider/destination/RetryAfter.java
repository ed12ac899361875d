package postrider.destination;

import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import postrider.core.Refusal;
import postrider.core.Times;

/** Reads a {@code Retry-After} header: RFC 9110, section 10.2.3, and what servers really send. */
public final class RetryAfter {
  private static final Duration MAX_WAIT = Duration.ofHours(6);
  // A proxy joins repeated headers with commas.
  private static final Pattern SECONDS =
      Pattern.compile(
          "(?i)\\+?((?:\\d++\\.?\\d*+|\\.\\d++)(?:e[-+]?\\d++)?)(?: ?(?:s|secs?|seconds?))?(?: ?,.*)?");

  private RetryAfter() {}

  /** How long the receiver asks us to wait, up to 6 hours. Zero without a readable header. */
  public static Duration of(int status, @Nullable String header, Instant now) {
    if (header == null || (status != 429 && status != 503)) {
      return Duration.ZERO;
    }
    String text = header.replace("\"", "").strip().replaceAll("\\s+", " ");
    return seconds(text, now)
        .or(() -> duration(text))
        .or(() -> date(text).map(date -> Duration.between(now, date)))
        .filter(asked -> !asked.isNegative())
        .map(asked -> asked.compareTo(MAX_WAIT) > 0 ? MAX_WAIT : asked)
        .orElse(Duration.ZERO);
  }

  private static Optional<Duration> seconds(String text, Instant now) {
    Matcher number = SECONDS.matcher(text);
    if (!number.matches()) {
      return Optional.empty();
    }
    var asked = Duration.ofMillis(Math.round(Double.parseDouble(number.group(1)) * 1000));
    // A wait about as long as the time since 1970 must be meant as a Unix time.
    Duration fromNow = asked.minusMillis(now.toEpochMilli());
    return Optional.of(fromNow.abs().toDays() == 0 ? fromNow : asked);
  }

  /** Reads a duration as Go or Java prints it: {@code 1m30s}, {@code PT1M30S}. */
  private static Optional<Duration> duration(String text) {
    try {
      return Optional.of(Duration.parse(text.startsWith("PT") ? text : "PT" + text));
    } catch (DateTimeParseException e) {
      return Optional.empty();
    }
  }

  private static Optional<Instant> date(String text) {
    // This drops the weekday, and rewrites HTTP's two obsolete date formats as the standard one.
    String date =
        text.replaceFirst("^\\p{Alpha}++,? ?", "")
            .replaceFirst("^(\\d\\d?)-(\\p{Alpha}{3})-(?:20)?(\\d\\d) ", "$1 $2 20$3 ")
            .replaceFirst("^(\\p{Alpha}{3}) (\\d\\d?) ([\\d:]{8}) (\\d{4})$", "$2 $1 $4 $3 GMT");
    try {
      return Optional.of(Times.parse("Retry-After", date));
    } catch (Refusal unreadable) {
      return Optional.empty();
    }
  }
}
