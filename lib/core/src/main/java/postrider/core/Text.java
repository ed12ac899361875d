package postrider.core;

import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Checks on text that users give us. Each refusal names the field. */
public final class Text {
  private Text() {}

  public static String matching(String field, String value, Pattern pattern, String rule) {
    if (!pattern.matcher(value).matches()) {
      throw Refusal.field(field, "must be " + rule + ".");
    }
    return value;
  }

  /** Counts characters as users do: an emoji is one. */
  public static String sized(String field, String value, int max) {
    int length = value.codePointCount(0, value.length());
    if (length < 1 || length > max) {
      throw Refusal.field(field, "must have 1 to " + max + " characters; it has " + length + ".");
    }
    return value;
  }

  /** Checks the name of a project, an endpoint or an API key. */
  public static String name(String value) {
    if (sized("name", value, 256).isBlank()) {
      throw Refusal.field("name", "must not be blank.");
    }
    return value;
  }

  /** Quotes a user's text in a message, cut short if it is long. */
  public static String quoted(String value) {
    var start = new StringBuilder();
    value.codePoints().limit(64).forEach(c -> start.appendCodePoint(isSurrogate(c) ? '?' : c));
    return "'" + start + (start.length() < value.length() ? "...'" : "'");
  }

  /** False if the text holds half of a surrogate pair, which UTF-8 cannot carry. */
  public static boolean isUnicode(String value) {
    return value.codePoints().noneMatch(Text::isSurrogate);
  }

  private static boolean isSurrogate(int codePoint) {
    return Character.getType(codePoint) == Character.SURROGATE;
  }

  /** How an enum's constant is spelt in the API, in logs and in storage. */
  public static String code(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  /** The constant that the text names, in any letter case. */
  public static <E extends Enum<E>> E choice(String field, String text, Class<E> kind) {
    return choice(field, text, List.of(kind.getEnumConstants()), Text::code);
  }

  public static <T> T choice(String field, String text, List<T> all, Function<T, String> name) {
    for (T one : all) {
      if (name.apply(one).equalsIgnoreCase(text)) {
        return one;
      }
    }
    String names = all.stream().map(name).collect(Collectors.joining(", "));
    throw Refusal.field(field, "must be one of " + names + "; it is " + quoted(text) + ".");
  }
}
