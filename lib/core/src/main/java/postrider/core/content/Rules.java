package postrider.core.content;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.json.Node;

/** What holds for a filter and for a template alike. */
final class Rules {
  private static final List<String> ENVELOPE =
      List.of("id", "type", "version", "occurredAt", "resource", "test", "data");

  private Rules() {}

  static void requireSize(String field, Node given, int maxBytes) {
    requireSize(field, given.raw(), maxBytes);
    var unused = given.plain(field);
  }

  /** As it is if it fits. Otherwise without its indents, which mean nothing and so do not count. */
  static String fitted(String field, String json, int maxBytes) {
    String kept = json.getBytes(UTF_8).length <= maxBytes ? json : withoutSpace(json);
    requireSize(field, kept, maxBytes);
    return kept;
  }

  private static String withoutSpace(String json) {
    var kept = new StringBuilder();
    boolean inText = false;
    boolean escaped = false;
    for (int i = 0; i < json.length(); i++) {
      char next = json.charAt(i);
      inText ^= next == '"' && !escaped;
      escaped = next == '\\' && !escaped;
      if (inText || next > ' ') {
        kept.append(next);
      }
    }
    return kept.toString();
  }

  private static void requireSize(String field, String json, int maxBytes) {
    int size = json.getBytes(UTF_8).length;
    if (size > maxBytes) {
      throw Refusal.invalid(
          "'" + field + "' may have " + maxBytes + " bytes; it has " + size + ".");
    }
  }

  /** Any other would never be found, and say nothing of it. */
  static void requireField(String field, String name) {
    if (!ENVELOPE.contains(name)) {
      throw Refusal.invalid(
          "'"
              + field
              + "' has "
              + Text.quoted(name)
              + ", which no envelope has. Start with one of "
              + String.join(", ", ENVELOPE)
              + ".");
    }
  }
}
