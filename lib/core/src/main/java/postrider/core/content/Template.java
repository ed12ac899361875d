package postrider.core.content;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.event.Envelope;
import postrider.core.json.Json;
import postrider.core.json.Node;

/** A JSON value whose strings can hold placeholders for parts of the envelope. No code runs. */
public final class Template {
  public static final int MAX_BYTES = 8192;
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{\\{([^{}]*+)}}");
  private static final Pattern QUOTED_JSON = Pattern.compile("\\s*(\\[\\s*)?(\\{\\s*)?\"");
  private static final Pattern INDEX = Pattern.compile("\\d{1,9}");

  /** Each function renders one piece of the body from an envelope. */
  private final List<Function<Node, String>> pieces = new ArrayList<>();

  /** Refuses a template that is too large, or names a field that no envelope has. */
  public Template(Node template) {
    Rules.requireSize("template", template, MAX_BYTES);
    if (template.text() != null && QUOTED_JSON.matcher(template.text()).lookingAt()) {
      throw Refusal.field(
          "template",
          "is JSON inside a string, and would be sent as a string. Give the JSON itself.");
    }
    add(template);
  }

  /** Fits unparsed JSON of any length into the size limit, or refuses it. */
  public static String fitted(String json) {
    return Rules.fitted("template", json, MAX_BYTES);
  }

  /** Stops and returns empty if the body exceeds the size limit. */
  public Optional<String> render(Node envelope) {
    var body = new StringBuilder();
    for (int i = 0; i < pieces.size() && body.length() <= Envelope.MAX_BYTES; i++) {
      body.append(pieces.get(i).apply(envelope));
    }
    return Optional.of(body.toString())
        .filter(text -> text.getBytes(UTF_8).length <= Envelope.MAX_BYTES);
  }

  private void add(Node node) {
    if (node.text() != null) {
      addText(node.text());
    } else if (node.isObject()) {
      String separator = "{";
      for (var field : node.fields().entrySet()) {
        if (PLACEHOLDER.matcher(field.getKey()).find()) {
          String rule = " as a name. Only values can hold placeholders.";
          throw Refusal.field("template", "has " + Text.quoted(field.getKey()) + rule);
        }
        addLiteral(separator + '"' + Json.escaped(field.getKey()) + "\":");
        add(field.getValue());
        separator = ",";
      }
      addLiteral(node.fields().isEmpty() ? "{}" : "}");
    } else if (node.isList()) {
      String separator = "[";
      for (Node item : node.items()) {
        addLiteral(separator);
        add(item);
        separator = ",";
      }
      addLiteral(node.items().isEmpty() ? "[]" : "]");
    } else {
      addLiteral(node.raw());
    }
  }

  private void addText(String text) {
    Matcher whole = PLACEHOLDER.matcher(text);
    if (whole.matches()) {
      pieces.add(
          finder(whole.group(1).strip()).andThen(found -> found.map(Node::raw).orElse("null")));
      return;
    }
    addLiteral("\"");
    int at = 0;
    for (Matcher next = PLACEHOLDER.matcher(text); next.find(); at = next.end()) {
      addLiteral(Json.escaped(text.substring(at, next.start())));
      pieces.add(
          finder(next.group(1).strip()).andThen(found -> found.map(Template::asText).orElse("")));
    }
    addLiteral(Json.escaped(text.substring(at)) + '"');
  }

  private static String asText(Node value) {
    String raw = value.raw();
    return value.text() != null
        ? raw.substring(1, raw.length() - 1)
        : value.isNull() ? "" : Json.escaped(raw);
  }

  private static Function<Node, Optional<Node>> finder(String path) {
    List<String> names = List.of(path.split("\\.", -1));
    Rules.requireField("template", names.get(0));
    if (names.contains("") || path.contains("[") || path.contains("|")) {
      throw Refusal.field(
          "template",
          "has " + Text.quoted(path) + ", which is no path such as data.lines.0.price.");
    }
    return envelope -> {
      Optional<Node> found = Optional.of(envelope);
      for (String name : names) {
        found = found.flatMap(node -> child(node, name));
      }
      return found;
    };
  }

  private static Optional<Node> child(Node node, String name) {
    int index = node.isList() && INDEX.matcher(name).matches() ? Integer.parseInt(name) : -1;
    return Optional.ofNullable(
        index >= 0 && index < node.items().size()
            ? node.items().get(index)
            : node.fields().get(name));
  }

  private void addLiteral(String text) {
    pieces.add(envelope -> text);
  }
}
