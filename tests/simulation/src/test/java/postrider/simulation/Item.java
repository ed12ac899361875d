package postrider.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.GZIPInputStream;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;

/** A row, read without the store's code. */
record Item(Map<String, AttributeValue> values) {
  static final Item NONE = new Item(Map.of());

  boolean exists() {
    return !values.isEmpty();
  }

  /** Returns an empty string if the column is absent. */
  String text(String name) {
    return values.containsKey(name) ? values.get(name).s() : "";
  }

  /** Returns zero if the column is absent. */
  long number(String name) {
    return values.containsKey(name) ? Long.parseLong(values.get(name).n()) : 0;
  }

  List<String> texts(String name) {
    return values.containsKey(name)
        ? values.get(name).l().stream().map(AttributeValue::s).toList()
        : List.of();
  }

  String unzipped(String name) {
    try (var in = new GZIPInputStream(values.get(name).b().asInputStream())) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Map<String, AttributeValue> key() {
    var key = new HashMap<>(values);
    key.keySet().retainAll(Set.of("pk", "sk", "projectId"));
    if (key.containsKey("projectId")) {
      key.put("id", values.get("id"));
    }
    return key;
  }
}
