package postrider.api.http;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Optional;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.Times;

/** Reads query parameters that several routes have. */
public final class Query {
  private Query() {}

  /** The times {@code t} with {@code since <= t < until}. Either end may be open. */
  public record Span(Optional<Instant> since, Optional<Instant> until) {}

  public static Span span(Optional<String> since, Optional<String> until) {
    var span =
        new Span(
            since.map(text -> Times.parse("since", text)),
            until.map(text -> Times.parse("until", text)));
    if (span.since().isPresent() && span.until().filter(span.since().get()::isAfter).isPresent()) {
      throw Refusal.field("since", "is after 'until'.");
    }
    return span;
  }

  public static ZoneId zone(Optional<String> timeZone) {
    String name = timeZone.orElse("UTC");
    try {
      return ZoneId.of(name);
    } catch (DateTimeException e) {
      throw Refusal.invalid(
          "unknown_time_zone",
          "'timeZone' must be such as Europe/Berlin or -05:00; it is " + Text.quoted(name) + ".");
    }
  }

  public static boolean flag(String name, String text) {
    if (!text.matches("(?i)true|false")) {
      throw Refusal.field(name, "must be true or false; it is " + Text.quoted(text) + ".");
    }
    return Boolean.parseBoolean(text);
  }
}
