package postrider.api;

import static java.util.Objects.requireNonNull;

import io.micronaut.json.JsonMapper;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The document that the compiler generates from the controllers, with the API's conventions stated
 * here once rather than on every field.
 */
@Singleton
final class OpenApiDocument {
  /** The tag of the routes that need no credential. */
  static final String PUBLIC = "Service";

  private static final String SCHEMAS = "#/components/schemas/";

  private final String json;

  OpenApiDocument(JsonMapper mapper) throws IOException {
    Map<String, Object> document;
    try (InputStream generated = getClass().getResourceAsStream("/META-INF/swagger/openapi.json")) {
      document = object(mapper.readValue(requireNonNull(generated), Map.class));
    }
    Map<String, Object> components = object(document.get("components"));
    Map<String, Object> schemas = object(components.get("schemas"));

    var inRequests = new HashSet<String>();
    for (Object path : object(document.get("paths")).values()) {
      object(path).values().forEach(route -> describeRoute(object(route), schemas, inRequests));
    }
    schemas.forEach((name, schema) -> describeFields(schema, inRequests.contains(name)));

    var names = new HashMap<String, String>();
    schemas.keySet().forEach(name -> names.put(name, shortName(name, schemas)));
    // Collecting to a map refuses two schemas with one name.
    components.put(
        "schemas",
        new TreeMap<>(
            schemas.keySet().stream().collect(Collectors.toMap(names::get, schemas::get))));
    visit(
        document,
        node -> target(node).ifPresent(name -> node.put("$ref", SCHEMAS + names.get(name))));
    json = mapper.writeValueAsString(document);
  }

  String json() {
    return json;
  }

  private static void describeRoute(
      Map<String, Object> route, Map<String, Object> schemas, Set<String> inRequests) {
    if (List.of(PUBLIC).equals(route.get("tags"))) {
      route.put("security", List.of());
    }
    // A parameter can be left out, but has no way to say null.
    visit(route.get("parameters"), node -> node.remove("nullable"));
    collect(route.get("requestBody"), schemas, inRequests);
  }

  /**
   * A reply has all its fields. A request has no unknown ones, and may leave out those that are
   * nullable or have a default.
   */
  private static void describeFields(Object schema, boolean request) {
    visit(
        schema,
        node -> {
          // The generator takes Java's Object, which is any value, for a JSON object.
          node.replace("additionalProperties", Map.of("type", "object"), true);
          node.remove("required");
          if (node.get("properties") instanceof Map<?, ?> properties) {
            var required = new LinkedHashMap<>(object(properties));
            if (request) {
              node.put("additionalProperties", false);
              required
                  .values()
                  .removeIf(
                      field ->
                          object(field).containsKey("nullable")
                              || object(field).containsKey("default"));
            }
            if (!required.isEmpty()) {
              node.put("required", List.copyOf(required.keySet()));
            }
          }
        });
  }

  /** Drops the enclosing class, and names a page for its items: {@code EventPage}. */
  private static String shortName(String name, Map<String, Object> schemas) {
    if (!name.startsWith("Page_")) {
      return name.substring(name.lastIndexOf('.') + 1);
    }
    var items = new ArrayList<String>();
    visit(schemas.get(name), node -> target(node).ifPresent(items::add));
    return shortName(items.get(0), schemas) + "Page";
  }

  /** Adds the names of all schemas that can be reached from the value. */
  private static void collect(
      @Nullable Object value, Map<String, Object> schemas, Set<String> names) {
    visit(
        value,
        node ->
            target(node)
                .filter(names::add)
                .ifPresent(name -> collect(schemas.get(name), schemas, names)));
  }

  private static Optional<String> target(Map<String, Object> node) {
    return Optional.ofNullable((String) node.get("$ref"))
        .map(ref -> ref.substring(SCHEMAS.length()));
  }

  /** Shows the action every object in the value. */
  private static void visit(@Nullable Object value, Consumer<Map<String, Object>> action) {
    if (value instanceof Map<?, ?> node) {
      action.accept(object(node));
      node.values().forEach(child -> visit(child, action));
    } else if (value instanceof List<?> list) {
      list.forEach(child -> visit(child, action));
    }
  }

  @SuppressWarnings("unchecked") // JSON's keys are strings
  private static Map<String, Object> object(@Nullable Object value) {
    return (Map<String, Object>) requireNonNull(value);
  }
}
