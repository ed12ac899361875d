package postrider.runtime.settings;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import postrider.core.Text;

/** A function's environment. A blank value counts as unset: that is how a stack passes "none". */
public record Variables(Map<String, String> values) {
  private static final Pattern DURATION =
      Pattern.compile("(\\d{1,9}) *(ms|s|m|h|d)", Pattern.CASE_INSENSITIVE);

  public Optional<String> get(String name) {
    return Optional.ofNullable(values.get(name))
        .map(String::strip)
        .filter(value -> !value.isEmpty());
  }

  public String required(String name) {
    return get(name).orElseThrow(() -> new BadSetting(name, "is not set"));
  }

  public int integer(String name, int fallback, int min, int max) {
    String text = get(name).orElse(Integer.toString(fallback));
    if (!text.matches("\\d{1,9}") || Integer.parseInt(text) < min || Integer.parseInt(text) > max) {
      String rule = "must be a whole number from " + min + " to " + max;
      throw new BadSetting(name, rule + "; it is " + Text.quoted(text));
    }
    return Integer.parseInt(text);
  }

  /** The comma-separated parts of a value. */
  public List<String> list(String name, String fallback) {
    String text = get(name).orElse(fallback);
    return text.isEmpty() ? List.of() : Stream.of(text.split(",", -1)).map(String::strip).toList();
  }

  public Duration duration(String name, String fallback, String max) {
    return checkedDuration(name, get(name).orElse(fallback), max);
  }

  public List<Duration> durations(String name, String fallback, String max) {
    return list(name, fallback).stream().map(text -> checkedDuration(name, text, max)).toList();
  }

  private static Duration checkedDuration(String name, String text, String max) {
    Duration duration = parseDuration(name, text);
    if (duration.isZero() || duration.compareTo(parseDuration(name, max)) > 0) {
      throw new BadSetting(
          name, "must be more than 0 and at most " + max + "; it has " + Text.quoted(text));
    }
    return duration;
  }

  private static Duration parseDuration(String name, String text) {
    Matcher parts = DURATION.matcher(text);
    if (!parts.matches()) {
      String rule = "needs a whole number and a unit (ms, s, m, h or d), such as 10s";
      throw new BadSetting(name, rule + "; it has " + Text.quoted(text));
    }
    long amount = Long.parseLong(parts.group(1));
    return switch (parts.group(2).toLowerCase(Locale.ROOT)) {
      case "ms" -> Duration.ofMillis(amount);
      case "s" -> Duration.ofSeconds(amount);
      case "m" -> Duration.ofMinutes(amount);
      case "h" -> Duration.ofHours(amount);
      default -> Duration.ofDays(amount);
    };
  }

  /** Leaves out the values, among which are credentials. */
  @Override
  public String toString() {
    return "Variables" + values.keySet();
  }
}
