package postrider.api;

import static io.micronaut.http.MediaType.APPLICATION_JSON_PROBLEM;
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
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import postrider.api.idempotency.IdempotencyKey;
import postrider.destination.DestinationTypes;

/**
 * The document that the compiler generates from the controllers, with the API's conventions stated
 * here once rather than on every field.
 */
@Singleton
final class OpenApiDocument {
  /** The tag of the routes that need no credential. */
  static final String PUBLIC = "Service";

  private static final String SCHEMAS = "#/components/schemas/";

  /** The only fields that a reply may lack: receivers get an envelope as it was stored. */
  private static final Set<String> OPTIONAL_IN_ENVELOPE = Set.of("test", "erased", "erasedBy");

  private final String json;

  OpenApiDocument(JsonMapper mapper, DestinationTypes types) throws IOException {
    Map<String, Object> document;
    try (InputStream generated = getClass().getResourceAsStream("/META-INF/swagger/openapi.json")) {
      document = object(mapper.readValue(requireNonNull(generated), Map.class));
    }
    Map<String, Object> components = object(document.get("components"));
    Map<String, Object> schemas = object(components.get("schemas"));

    visit(document, node -> inline(node, schemas));
    var used = new HashSet<String>();
    collect(document.get("paths"), schemas, used);
    schemas.keySet().retainAll(used);
    for (String name : List.of("Endpoint", "EndpointRequests.NewEndpoint")) {
      object(object(object(schemas.get(name)).get("properties")).get("kind"))
          .put("enum", types.kinds());
    }

    var inRequests = new HashSet<String>();
    for (Object path : object(document.get("paths")).values()) {
      object(path).values().forEach(route -> describeRoute(object(route), schemas, inRequests));
    }
    schemas.forEach((name, schema) -> describeFields(name, schema, inRequests.contains(name)));

    var names = new HashMap<String, String>();
    schemas.keySet().forEach(name -> names.put(name, shortName(name, schemas)));
    // Collecting to a map refuses two schemas with one name.
    var renamed = schemas.keySet().stream().collect(Collectors.toMap(names::get, schemas::get));
    components.put("schemas", new TreeMap<>(renamed));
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
    visit(
        route.get("parameters"),
        node -> {
          // A parameter can be left out, but has no way to say null.
          node.remove("nullable");
          if (IdempotencyKey.HEADER.equals(node.get("name"))) {
            object(node.get("schema")).put("pattern", IdempotencyKey.PATTERN);
          }
        });
    // Some generators take a bare object for one that must be empty.
    var open = Map.of("type", "object", "additionalProperties", true);
    visit(route, node -> node.replace("schema", Map.of("type", "object"), new HashMap<>(open)));
    collect(route.get("requestBody"), schemas, inRequests);
    if (List.of(PUBLIC).equals(route.get("tags"))) {
      route.put("security", List.of());
    } else {
      Map<String, Object> responses = object(route.get("responses"));
      responses.put("4XX", problem("The call was refused, and changed nothing."));
      responses.put(
          "503",
          problem("A service that Postrider needs has failed. Try again after Retry-After."));
    }
  }

  private static Map<String, Object> problem(String description) {
    var content = Map.of("schema", new HashMap<>(Map.of("$ref", SCHEMAS + "Problem")));
    return Map.of("description", description, "content", Map.of(APPLICATION_JSON_PROBLEM, content));
  }

  /**
   * A reply has all its fields. A request has no unknown fields, and may leave out nullable ones.
   * No field has a default, because some generators then assume that it is always present.
   */
  private static void describeFields(String name, Object schema, boolean request) {
    visit(
        schema,
        node -> {
          // The generator takes Java's Object, which is any value, for a JSON object.
          node.replace("additionalProperties", Map.of("type", "object"), true);
          node.remove("required");
          if (node.get("properties") instanceof Map<?, ?> properties) {
            var required = new LinkedHashMap<>(object(properties));
            properties.values().forEach(field -> describeField(object(field), request));
            if (request) {
              node.put("additionalProperties", false);
              required.values().removeIf(field -> object(field).containsKey("nullable"));
            }
            // Java's Object is any value here too.
            if (properties.get("template") instanceof Map<?, ?> template) {
              template.keySet().removeAll(List.of("type", "nullable"));
            }
            if (name.equals("Envelope")) {
              required.keySet().removeAll(OPTIONAL_IN_ENVELOPE);
              String any = "An object; null once erased; any JSON if it came through the Svix API.";
              object(properties).put("data", new HashMap<>(Map.of("description", any)));
            }
            if (!required.isEmpty()) {
              node.put("required", List.copyOf(required.keySet()));
            }
          }
        });
  }

  private static void describeField(Map<String, Object> field, boolean request) {
    if (request && "boolean".equals(field.get("type"))) {
      field.put("nullable", true);
    }
    if (field.get("enum") instanceof List<?> values && field.containsKey("nullable")) {
      field.put("enum", Stream.concat(values.stream(), Stream.of((Object) null)).toList());
    }
  }

  /** Replaces a reference to an enum or an id by the string that stands for it in JSON. */
  private static void inline(Map<String, Object> node, Map<String, Object> schemas) {
    List<?> parts = node.get("allOf") instanceof List<?> all ? all : List.of(new HashMap<>(node));
    String name = target(object(parts.get(0))).orElse("");
    Object values = object(schemas.getOrDefault(name, Map.of())).get("enum");
    if (values != null || name.equals("String")) {
      parts.forEach(part -> node.putAll(object(part)));
      node.keySet().removeAll(List.of("allOf", "$ref"));
      node.put("type", "string");
    }
    if (values instanceof List<?> all) {
      node.put("enum", all.stream().map(one -> one.toString().toLowerCase(Locale.ROOT)).toList());
    }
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
    Consumer<String> follow = name -> collect(schemas.get(name), schemas, names);
    visit(value, node -> target(node).filter(names::add).ifPresent(follow));
  }

  private static Optional<String> target(Map<String, Object> node) {
    return Optional.ofNullable((String) node.get("$ref"))
        .map(ref -> ref.substring(SCHEMAS.length()));
  }

  /** Calls the action on every JSON object in the value. */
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
