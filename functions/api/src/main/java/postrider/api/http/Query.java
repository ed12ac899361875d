package postrider.api.http;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Optional;
import postrider.core.Refusal;
import postrider.core.Text;

/** Reads query parameters that several routes have. */
public final class Query {
  private Query() {}

  public static void requireInOrder(Optional<Instant> since, Optional<Instant> until) {
    if (since.isPresent() && until.filter(since.get()::isAfter).isPresent()) {
      throw Refusal.field("since", "is after 'until'.");
    }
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
