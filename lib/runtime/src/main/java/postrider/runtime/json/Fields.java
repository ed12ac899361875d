package postrider.runtime.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.Times;
import postrider.core.json.Json;

/**
 * The fields of one JSON object, each kept as its span of the source. Nothing is coerced, and a
 * {@code null} counts as absent. Binding to a tree would rewrite numbers such as {@code 10.50}.
 */
public final class Fields {
  private static final int MAX_FIELDS = 1000;
  static final JsonFactory FACTORY =
      JsonFactory.builder()
          // Users choose the names, so they stay out of the parser's shared symbol table.
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNumberLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private record Value(JsonToken kind, String text, boolean tooDeep) {}

  private final String path;
  private final String json;
  private final Map<String, Value> values = new LinkedHashMap<>();

  /** Reads a request body: UTF-8, with or without a byte order mark. */
  public static Fields of(byte[] body) {
    return of(body, 1, 1);
  }

  /**
   * Reads a body that starts at this line and column of a file, so a refusal points into the file.
   */
  public static Fields of(byte[] body, int line, int column) {
    try {
      return of(UTF_8.newDecoder().decode(ByteBuffer.wrap(body)).toString(), line, column);
    } catch (CharacterCodingException e) {
      throw malformed("The body is not valid UTF-8. Save or encode it as UTF-8.");
    }
  }

  public static Fields of(String json) {
    return of(json, 1, 1);
  }

  private static Fields of(String json, int line, int column) {
    return new Fields("", json.startsWith("\uFEFF") ? json.substring(1) : json, line, column);
  }

  private Fields(String path, String json) {
    this(path, json, 1, 1);
  }

  private Fields(String path, String json, int line, int column) {
    this.path = path;
    this.json = json;
    String flat = Nesting.flattened(json);
    try (JsonParser in = FACTORY.createParser(flat.toCharArray())) {
      JsonToken first = in.nextToken();
      if (first != JsonToken.START_OBJECT) {
        throw first == null
            ? malformed("The body must be a JSON object; it is empty.")
            : noObject();
      }
      while (in.nextToken() == JsonToken.FIELD_NAME) {
        String name = in.currentName();
        Value value = nextValue(in, json, flat);
        // A list may hold bodies, whose depth counts from their own start. It is refused when read.
        if (value.tooDeep() && value.kind() != JsonToken.START_ARRAY) {
          throw Nesting.tooDeep();
        }
        if (values.put(name, value) != null) {
          throw malformed("The field " + Text.quoted(path + name) + " is repeated.")
              .about(path + name);
        }
        if (values.size() > MAX_FIELDS) {
          throw malformed("The object has more than " + MAX_FIELDS + " fields.");
        }
      }
      if (in.nextToken() != null) {
        throw malformed("The body goes on after its JSON object. Send one object.");
      }
    } catch (JsonProcessingException e) {
      JsonLocation at = e.getLocation();
      String cause =
          e.getOriginalMessage().replaceFirst("(?s)( \\((start marker|for )|: enable `).*", "");
      int row = at.getLineNr() + line - 1;
      int col = at.getColumnNr() + (at.getLineNr() == 1 ? column - 1 : 0);
      throw malformed(
          "The body is not valid JSON at line " + row + ", column " + col + ": " + cause + ".");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Value nextValue(JsonParser in, String json, String flat) throws IOException {
    JsonToken kind = in.nextToken();
    if (!kind.isStructStart()) {
      return new Value(kind, in.getText(), false);
    }
    int start = (int) in.currentTokenLocation().getCharOffset();
    in.skipChildren();
    String text = json.substring(start, (int) in.currentTokenLocation().getCharOffset() + 1);
    return new Value(kind, text, !flat.startsWith(text, start));
  }

  /** Binds the object to a record, as {@link Binder} describes. Any other field is refused. */
  public <R> R as(Class<R> record) {
    return Binder.bind(this, record, true);
  }

  /** Like {@link #as}, but fields that the record does not have are ignored. */
  public <R> R partAs(Class<R> record) {
    return Binder.bind(this, record, false);
  }

  /** A field's name as refusals give it, with the names of the objects around it. */
  String pathOf(String name) {
    return path + name;
  }

  /** Refuses every other field, so that a typo cannot silently change the meaning. */
  public Fields only(String... known) {
    for (String name : values.keySet()) {
      if (!List.of(known).contains(name)) {
        String all =
            known.length == 0
                ? "This call takes no fields"
                : "The fields are: " + String.join(", ", known);
        String detail = "Unknown field " + Text.quoted(path + name) + ". " + all + ".";
        throw Refusal.invalid("unknown_field", detail).about(path + name);
      }
    }
    return this;
  }

  /** Whether the field is given, even as {@code null}. */
  public boolean has(String name) {
    return values.containsKey(name);
  }

  public boolean hasValue(String name) {
    Value value = values.get(name);
    return value != null && value.kind() != JsonToken.VALUE_NULL;
  }

  /** The whole text that it was read from. */
  public String json() {
    return json;
  }

  public List<String> names() {
    return List.copyOf(values.keySet());
  }

  public Fields without(String name) {
    var rest = new Fields(path, "{}");
    rest.values.putAll(values);
    rest.values.remove(name);
    return rest;
  }

  public Optional<List<String>> texts(String name, int max) {
    return get(name, "a list", JsonToken.START_ARRAY)
        .map(list -> items(name, list, max).stream().map(item -> textOf(name, item)).toList());
  }

  private String textOf(String list, Value item) {
    if (item.kind() != JsonToken.VALUE_STRING) {
      throw mustBe(list, "a list of strings");
    }
    return item.text();
  }

  /**
   * A list of bodies. Each is read only when it is asked for, and is accepted or refused exactly as
   * it would be by itself.
   */
  public List<Supplier<Fields>> objects(String name, int max) {
    Value list = value(name, "a list", JsonToken.START_ARRAY).orElseThrow(() -> missing(name));
    return items(name, list.text(), max).stream().map(Fields::body).toList();
  }

  private static Supplier<Fields> body(Value item) {
    return () -> {
      if (item.kind() != JsonToken.START_OBJECT) {
        throw noObject();
      }
      return new Fields("", item.text());
    };
  }

  private List<Value> items(String name, String list, int max) {
    // The list keeps the depth that it had in this object, so only the part that was validated is
    // parsed.
    String json = "[" + list + "]";
    String flat = Nesting.flattened(json);
    var items = new ArrayList<Value>();
    try (JsonParser in = FACTORY.createParser(flat.toCharArray())) {
      in.nextToken();
      in.nextToken();
      for (Value item = nextValue(in, json, flat);
          item.kind() != JsonToken.END_ARRAY;
          item = nextValue(in, json, flat)) {
        if (items.size() == max) {
          throw mustBe(name, "a list of at most " + max);
        }
        items.add(item);
      }
      return items;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Optional<String> optionalText(String name) {
    Optional<String> text = get(name, "a string", JsonToken.VALUE_STRING);
    if (!text.map(Text::isUnicode).orElse(true)) {
      throw Refusal.field(
          path + name, "holds half of a surrogate pair, which is not Unicode text.");
    }
    return text;
  }

  public String text(String name) {
    return optionalText(name).orElseThrow(() -> missing(name));
  }

  public Optional<Long> integer(String name, long min, long max) {
    String rule = "an integer from " + min + " to " + max;
    Optional<String> digits = get(name, rule, JsonToken.VALUE_NUMBER_INT);
    try {
      Optional<Long> number = digits.map(Long::parseLong);
      if (number.filter(given -> given < min || given > max).isPresent()) {
        throw mustBe(name, rule);
      }
      return number;
    } catch (NumberFormatException e) {
      throw mustBe(name, rule);
    }
  }

  public Optional<Boolean> flag(String name) {
    return get(name, "true or false", JsonToken.VALUE_TRUE, JsonToken.VALUE_FALSE)
        .map(Boolean::valueOf);
  }

  public Optional<Instant> time(String name) {
    return optionalText(name).map(text -> Times.parse(path + name, text));
  }

  public Optional<Fields> object(String name) {
    return get(name, "a JSON object", JsonToken.START_OBJECT)
        .map(json -> new Fields(path + name + ".", json));
  }

  /** Any value, as JSON. */
  public Optional<String> raw(String name) {
    return get(name, "JSON", JsonToken.values())
        .map(
            text ->
                requireNonNull(values.get(name)).kind() == JsonToken.VALUE_STRING
                    ? '"' + Json.escaped(text) + '"'
                    : text);
  }

  /** An object's text, exactly as it was written. */
  public String rawObject(String name) {
    return optionalRawObject(name).orElseThrow(() -> missing(name));
  }

  public Optional<String> optionalRawObject(String name) {
    return get(name, "a JSON object", JsonToken.START_OBJECT);
  }

  public Refusal missing(String name) {
    return Refusal.required(path + name);
  }

  private Optional<String> get(String name, String rule, JsonToken... kinds) {
    if (has(name) && requireNonNull(values.get(name)).tooDeep()) {
      throw Nesting.tooDeep();
    }
    return value(name, rule, kinds).map(Value::text);
  }

  private Optional<Value> value(String name, String rule, JsonToken... kinds) {
    Value value = values.get(name);
    if (value == null || value.kind() == JsonToken.VALUE_NULL) {
      return Optional.empty();
    }
    if (!List.of(kinds).contains(value.kind())) {
      throw mustBe(name, rule);
    }
    return Optional.of(value);
  }

  private Refusal mustBe(String name, String rule) {
    return Refusal.field(path + name, "must be " + rule + ".");
  }

  private static Refusal noObject() {
    return malformed("The body must be a JSON object.");
  }

  static Refusal malformed(String detail) {
    return Refusal.invalid("invalid_json", detail);
  }

  /** Reads every field with a function that is given the field's name. */
  public <T> Map<String, T> each(Function<String, T> read) {
    var all = new LinkedHashMap<String, T>();
    names().forEach(name -> all.put(name, read.apply(name)));
    return all;
  }
}
