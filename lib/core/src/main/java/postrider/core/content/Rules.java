package postrider.core.content;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.json.Node;

/** The validation rules that filters and templates share. */
final class Rules {
  private static final List<String> ENVELOPE_FIELDS =
      List.of("id", "type", "version", "occurredAt", "resource", "test", "data");

  private Rules() {}

  static void requireSize(String field, Node given, int maxBytes) {
    requireSize(field, given.raw(), maxBytes);
    var unused = given.plain(field);
  }

  /** Returns the JSON unchanged if it fits, and otherwise without its whitespace. */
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
      throw Refusal.field(field, "may have " + maxBytes + " bytes; it has " + size + ".");
    }
  }

  /** Refuses a field that no envelope has, because it would silently never be found. */
  static void requireField(String field, String name) {
    if (!ENVELOPE_FIELDS.contains(name)) {
      String known = String.join(", ", ENVELOPE_FIELDS);
      throw Refusal.field(
          field,
          "has %s, which no envelope has. Start with one of %s."
              .formatted(Text.quoted(name), known));
    }
  }
}
