package postrider.runtime.json;

import postrider.core.Refusal;

/** The limit on how deep a body may be. */
public final class Nesting {
  public static final int MAX_DEPTH = 200;

  private Nesting() {}

  /**
   * Replaces each value that is nested too deeply with a 0, and keeps the text's length. The parser
   * can then read past such a value, which would otherwise cost it memory for every level.
   */
  static String flattened(String json) {
    char[] text = json.toCharArray();
    int depth = 0;
    boolean inString = false;
    boolean escaped = false;
    for (int i = 0; i < text.length; i++) {
      char c = text[i];
      boolean wasPast = depth > MAX_DEPTH;
      if (inString) {
        inString = escaped || c != '"';
        escaped = !escaped && c == '\\';
      } else if (c == '"') {
        inString = true;
      } else if (c == '{' || c == '[') {
        depth++;
      } else if (c == '}' || c == ']') {
        depth--;
      }
      if (wasPast && c != '\n' && c != '\r') {
        text[i] = ' ';
      } else if (!wasPast && depth > MAX_DEPTH) {
        text[i] = '0';
      }
    }
    if (depth > MAX_DEPTH) {
      throw tooDeep();
    }
    return new String(text);
  }

  static Refusal tooDeep() {
    return Fields.malformed("The body is nested more than " + MAX_DEPTH + " levels deep.");
  }
}
