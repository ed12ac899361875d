package postrider.core.reply;

import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A text in which escapes have been undone.
 *
 * @param origin for each position, and for the end, the position in the text as it was written
 */
record Unescaped(String text, IntUnaryOperator origin) {
  /** Matches the escapes of JSON, URLs and HTML, line breaks, and the zeros of UTF-16. */
  private static final Pattern ESCAPE =
      Pattern.compile(
          "(?i)(?:\\\\u00|\\\\x|%)(?<hex>[0-7]\\p{XDigit})"
              + "|&#x0{0,4}(?<htmlHex>[0-7]\\p{XDigit});|&#0{0,4}(?<decimal>\\d{2,3});"
              + "|&(?<name>amp|lt|gt|quot|apos|sol|plus|equals);"
              + "|\\\\(?<sign>\\p{Punct})|[\\r\\n\\x00]");

  private static final Map<String, String> NAMES =
      Map.of(
          "amp", "&", "lt", "<", "gt", ">", "quot", "\"", "apos", "'", "sol", "/", "plus", "+",
          "equals", "=");

  static Unescaped none(String text) {
    return new Unescaped(text, position -> position);
  }

  /** Undoes one more level of escapes. */
  Unescaped next() {
    var plain = new StringBuilder();
    int[] origins = new int[text.length() + 1];
    Matcher escape = ESCAPE.matcher(text);
    for (int at = 0; at < text.length(); ) {
      origins[plain.length()] = origin.applyAsInt(at);
      char first = text.charAt(at);
      if ("\\%&\r\n\0".indexOf(first) >= 0 && escape.region(at, text.length()).lookingAt()) {
        plain.append(meaning(escape));
        at = escape.end();
      } else {
        plain.append(first);
        at++;
      }
    }
    origins[plain.length()] = origin.applyAsInt(text.length());
    return new Unescaped(plain.toString(), position -> origins[position]);
  }

  private static String meaning(Matcher escape) {
    String hex = escape.group("hex") != null ? escape.group("hex") : escape.group("htmlHex");
    if (hex != null) {
      return Character.toString(Integer.parseInt(hex, 16));
    }
    if (escape.group("decimal") != null) {
      return Character.toString(Integer.parseInt(escape.group("decimal")));
    }
    if (escape.group("name") != null) {
      return NAMES.getOrDefault(escape.group("name"), "?");
    }
    return escape.group("sign") != null ? escape.group("sign") : "";
  }
}
