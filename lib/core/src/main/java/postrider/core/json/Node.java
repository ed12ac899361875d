package postrider.core.json;

import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import postrider.core.Refusal;
import postrider.core.Text;

/** A JSON value that knows its own text, so that it can be passed on as it was written. */
public final class Node {
  private static final int MAX_NUMBER_LENGTH = 100;

  private final String source;
  private final int start;
  private final int end;
  private final @Nullable String text;
  private final Map<String, Node> fields;
  private final List<Node> items;
  private Optional<BigDecimal> number = Optional.empty();
  private boolean parsed;

  public Node(
      String source,
      int start,
      int end,
      @Nullable String text,
      Map<String, Node> fields,
      List<Node> items) {
    this.source = source;
    this.start = start;
    this.end = end;
    this.text = text;
    this.fields = fields;
    this.items = items;
  }

  public String raw() {
    return source.substring(start, end);
  }

  public int length() {
    return end - start;
  }

  /** Null unless it is a string. */
  public @Nullable String text() {
    return text;
  }

  /** A repeated name has its last value. */
  public Map<String, Node> fields() {
    return fields;
  }

  public List<Node> items() {
    return items;
  }

  public boolean isObject() {
    return source.charAt(start) == '{';
  }

  public boolean isList() {
    return source.charAt(start) == '[';
  }

  public boolean isNull() {
    return source.charAt(start) == 'n';
  }

  public boolean isNumber() {
    return source.charAt(start) == '-' || Character.isDigit(source.charAt(start));
  }

  /** Returns empty unless this is a number, and also for one that is too expensive to work with. */
  public Optional<BigDecimal> number() {
    if (!parsed) {
      parsed = true;
      try {
        number =
            isNumber() && length() <= MAX_NUMBER_LENGTH
                ? Optional.of(new BigDecimal(raw()))
                : Optional.empty();
      } catch (NumberFormatException e) {
        number = Optional.empty();
      }
    }
    return number;
  }

  /** Converts to maps, lists and scalars. {@code field} is the name to use in a refusal. */
  public @Nullable Object plain(String field) {
    if (isObject()) {
      return plainFields(field);
    }
    if (isList()) {
      return items.stream().map(item -> item.plain(field)).toList();
    }
    if (isNumber()) {
      String huge = "has " + Text.quoted(raw()) + ", which is too large a number.";
      return number().orElseThrow(() -> Refusal.field(field, huge));
    }
    return text != null ? unicode(field, text) : isNull() ? null : Boolean.valueOf(raw());
  }

  public Map<String, @Nullable Object> plainFields(String field) {
    var all = new LinkedHashMap<String, @Nullable Object>();
    fields.forEach((name, value) -> all.put(unicode(field, name), value.plain(field)));
    return all;
  }

  private static String unicode(String field, String text) {
    if (!Text.isUnicode(text)) {
      throw Refusal.field(field, "holds half of a surrogate pair, which is not Unicode text.");
    }
    return text;
  }
}
