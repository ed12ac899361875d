package postrider.core.event;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import postrider.core.Refusal;
import postrider.core.Text;

/**
 * Names by which a publisher narrows who gets an event. An endpoint that has channels gets only
 * events in at least one of them.
 */
public record Channels(List<String> names) {
  public static final Channels NONE = new Channels(List.of());
  public static final int MAX_NAMES = 10;
  public static final String PATTERN = "^[A-Za-z0-9_:+.-]{1,128}$";
  private static final Pattern VALID = Pattern.compile(PATTERN);
  private static final String RULE =
      "names of 1 to 128 of the characters A-Z, a-z, 0-9, '_', ':', '+', '.' and '-'; it has ";

  public static Channels checked(Optional<List<String>> given) {
    return given.map(Channels::checked).orElse(NONE);
  }

  public static Channels checked(List<String> given) {
    if (given.isEmpty()) {
      throw Refusal.field("channels", "must not be empty. Use null for none.");
    }
    given.forEach(name -> Text.matching("channels", name, VALID, RULE + Text.quoted(name)));
    return new Channels(given.stream().distinct().sorted().toList());
  }

  /** Whether an endpoint with these channels gets an event with the given ones. */
  public boolean admit(Channels ofEvent) {
    return names.isEmpty() || ofEvent.names.stream().anyMatch(names::contains);
  }

  public @Nullable List<String> orNull() {
    return names.isEmpty() ? null : names;
  }
}
