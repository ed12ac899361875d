package postrider.core.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import postrider.core.Times;

/** Writes small JSON objects whose keys keep their order. */
public final class Json {
  private static final JsonFactory FACTORY = new JsonFactory();

  private final Map<String, @Nullable Object> fields = new LinkedHashMap<>();

  /** JSON that is written verbatim. */
  public record Raw(String text) {}

  /** The text of a JSON object, exactly as it was written. */
  public record RawObject(String text) {}

  public static @Nullable Raw raw(@Nullable String text) {
    return text == null ? null : new Raw(text);
  }

  public static Json object() {
    return new Json();
  }

  public static Json of(Map<String, ?> values) {
    var json = new Json();
    values.forEach(json::put);
    return json;
  }

  /** Takes null, a number, a boolean, a list, a map or JSON. Anything else becomes a string. */
  public Json put(String name, @Nullable Object value) {
    fields.put(name, value);
    return this;
  }

  /** Omits a null, so that a new optional field does not change JSON that does not use it. */
  public Json putUnlessNull(String name, @Nullable Object value) {
    return value == null ? this : put(name, value);
  }

  /** Appends a field with a verbatim value to a serialised object, which must not be empty. */
  public static String append(String object, String name, String rawValue) {
    return object.substring(0, object.length() - 1) + ",\"" + name + "\":" + rawValue + "}";
  }

  @Override
  public String toString() {
    var text = new StringWriter();
    try (JsonGenerator out = FACTORY.createGenerator(text)) {
      write(out, this);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  private static void write(JsonGenerator out, @Nullable Object value) throws IOException {
    if (value instanceof Map<?, ?> map) {
      var json = new Json();
      map.forEach((name, item) -> json.put(name.toString(), item));
      write(out, json);
    } else if (value instanceof Json object) {
      out.writeStartObject();
      for (var field : object.fields.entrySet()) {
        out.writeFieldName(field.getKey());
        write(out, field.getValue());
      }
      out.writeEndObject();
    } else if (value instanceof Raw raw) {
      out.writeRawValue(raw.text());
    } else if (value instanceof List<?> list) {
      out.writeStartArray();
      for (Object item : list) {
        write(out, item);
      }
      out.writeEndArray();
    } else if (value == null || value instanceof Number || value instanceof Boolean) {
      out.writeObject(value);
    } else {
      out.writeString(value instanceof Instant time ? Times.format(time) : value.toString());
    }
  }

  /** The text as it stands between the quotes of a JSON string. */
  public static String escaped(String text) {
    return new String(JsonStringEncoder.getInstance().quoteAsString(text));
  }
}
