package postrider.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import postrider.fuzz.GsonReference;

/** Every byte is in one value or between two, and no broken line spoils a good one. */
public final class JsonValuesTarget {
  public static final List<String> SEEDS =
      List.of(
          "{\"a\":\"}\\\"\"}\r{\"b\":[1]}\r\n\n\uFEFF{\"é\":{}}{}",
          "[\n  {\n    \"a\": [\n      {}\n    ]\n  },\n  \"],\", 5, [{}]\n]",
          "{\n\"a\": [\n{},\n{}\n]\n}",
          "{\"a\":\n{\"b\":\"cut\n{\"c\":[\nloose text\n{}",
          "{\"a\":\1\1\1\1\n{}");

  private static final String BYTE_ORDER_MARK = "\u00EF\u00BB\u00BF";
  private static final String BETWEEN = "([\\[\\], \t\r\n]|" + BYTE_ORDER_MARK + ")*+";
  private static final String GOOD = "{\"good\":1}";

  private JsonValuesTarget() {}

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    byte[] bytes = GsonReference.deepened(input);
    // This charset gives one character for each byte.
    String text = new String(bytes, ISO_8859_1);
    List<JsonValues.Value> values = read(text + "\n" + GOOD + "\n" + GOOD);
    // After a value that spans lines, the good lines may be read as part of that value.
    if (line(text, text.length()) == 1) {
      assertThat(values.stream().map(JsonValuesTarget::text).toList()).endsWith(GOOD, GOOD);
    }

    int end = 0;
    values = read(text);
    for (JsonValues.Value value : values) {
      int start = end;
      while (text.startsWith(BYTE_ORDER_MARK, start)
          || !text.startsWith(text(value), start)
          || line(text, start) < value.line()) {
        start += text.startsWith(BYTE_ORDER_MARK, start) ? BYTE_ORDER_MARK.length() : 1;
        assertThat(start).as("the value is in the input").isLessThan(text.length());
      }
      assertThat(text.substring(end, start)).matches(BETWEEN);
      assertThat(line(text, start)).isEqualTo(value.line());
      end = start + value.text().size();
    }
    assertThat(text.substring(end)).matches(BETWEEN);

    JsonElement whole = GsonReference.read(bytes, 200).orElse(null);
    if (whole != null) {
      List<JsonElement> expected =
          whole.isJsonArray() ? whole.getAsJsonArray().asList() : List.of(whole);
      assertThat(values)
          .map(
              value -> GsonReference.read(value.text().toByteArray(), 200).orElseThrow().toString())
          .isEqualTo(expected.stream().map(JsonElement::toString).toList());
    }
  }

  private static long line(String text, int offset) {
    return (text.substring(0, offset) + ".").lines().count();
  }

  private static String text(JsonValues.Value value) {
    return value.text().toString(ISO_8859_1);
  }

  private static List<JsonValues.Value> read(String text) throws IOException {
    var input = new JsonValues(new ByteArrayInputStream(text.getBytes(ISO_8859_1)));
    var values = new ArrayList<JsonValues.Value>();
    for (var value = input.next(); value.isPresent(); value = input.next()) {
      values.add(value.get());
    }
    return values;
  }
}
