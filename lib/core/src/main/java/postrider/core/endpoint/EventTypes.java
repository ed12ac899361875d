package postrider.core.endpoint;

import java.util.List;
import java.util.regex.Pattern;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.event.EventType;

/**
 * Which events an endpoint wants: exact types, prefixes such as {@code invoice.*}, and {@code *}.
 * Service events must be asked for by name, or by a prefix that starts with {@code webhook_}.
 */
public record EventTypes(List<String> patterns) {
  public static final int MAX_PATTERNS = 100;

  /** Svix has no prefixes, so its callers may list more types, within the same character limit. */
  public static final int MAX_STORED = 1000;

  private static final int MAX_CHARACTERS = MAX_PATTERNS * 129;
  private static final Pattern VALID = Pattern.compile("\\*|[A-Za-z0-9_.:/-]{1,128}\\*?");

  public EventTypes {
    if (patterns.isEmpty()) {
      throw Refusal.field("eventTypes", "must not be empty. Use null for all published events.");
    }
    for (String pattern : patterns) {
      String rule = "event types, prefixes with a final '*', or '*'; it has ";
      Text.matching("eventTypes", pattern, VALID, rule + Text.quoted(pattern));
    }
    if (patterns.stream().mapToInt(String::length).sum() > MAX_CHARACTERS) {
      throw Refusal.field(
          "eventTypes",
          "may have " + MAX_CHARACTERS + " characters in all. Use prefixes, such as invoice.*.");
    }
  }

  public boolean namesOnlyServiceEvents() {
    return patterns.stream().allMatch(pattern -> pattern.startsWith("webhook_"));
  }

  public boolean matches(EventType type) {
    return patterns.stream()
        .filter(pattern -> !type.isService() || pattern.startsWith("webhook_"))
        .anyMatch(
            pattern ->
                pattern.endsWith("*")
                    ? type.value().startsWith(pattern.substring(0, pattern.length() - 1))
                    : pattern.equals(type.value()));
  }
}
