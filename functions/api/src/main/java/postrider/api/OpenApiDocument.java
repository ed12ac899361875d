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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import postrider.core.ErrorCode;
import postrider.core.Text;
import postrider.core.endpoint.Hold;
import postrider.core.endpoint.Options;
import postrider.core.project.Role;
import postrider.core.project.Scope;
import postrider.core.signing.BodySigner;
import postrider.core.signing.Scheme;

/**
 * The document that the compiler generates from the controllers, with the API's conventions stated
 * here once rather than on every field.
 */
@Singleton
final class OpenApiDocument {
  /** The tag of the routes that need no credential. */
  static final String PUBLIC = "Service";

  private static final String SCHEMAS = "#/components/schemas/";

  /** The allowed values, by the name of a field or parameter, in whichever schema it appears. */
  private static final Map<String, Enum<?>[]> ENUM_FIELDS =
      Map.of(
          "bodyFormat",
          Options.BodyFormat.values(),
          "signatureScheme",
          Scheme.values(),
          "hold",
          Hold.values(),
          "ordering",
          Options.Ordering.values(),
          "signatureEncoding",
          BodySigner.Encoding.values(),
          "role",
          Role.values(),
          "scopes",
          Scope.values(),
          "errorCode",
          ErrorCode.values(),
          "lastErrorCode",
          ErrorCode.values());

  /** The only fields that a reply may lack: receivers get an envelope as it was stored. */
  private static final Set<String> OPTIONAL_IN_ENVELOPE = Set.of("test", "erased", "erasedBy");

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
    schemas.forEach((name, schema) -> describeFields(name, schema, inRequests.contains(name)));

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
    visit(
        route.get("parameters"),
        node -> {
          if (node.get("name") instanceof String name) {
            addEnumValues(name, object(node.get("schema")));
          }
        });
    // Some generators take a bare object for one that must be empty.
    visit(
        route,
        node ->
            node.replace(
                "schema",
                Map.of("type", "object"),
                new HashMap<>(Map.of("type", "object", "additionalProperties", true))));
    collect(route.get("requestBody"), schemas, inRequests);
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
            required.forEach((field, type) -> addEnumValues(field, object(type)));
            // Java's Object is any value here too.
            object(properties)
                .computeIfPresent(
                    "template",
                    (field, type) ->
                        new HashMap<>(
                            Map.of(
                                "description",
                                "Any JSON, with placeholders such as {{data.total}}, that becomes the body; or null.")));
            if (request) {
              node.put("additionalProperties", false);
              required.values().removeIf(field -> object(field).containsKey("nullable"));
            }
            if (name.equals("Envelope")) {
              required.keySet().removeAll(OPTIONAL_IN_ENVELOPE);
              object(properties)
                  .put(
                      "data",
                      new HashMap<>(
                          Map.of(
                              "description",
                              "An object; null once erased; any JSON if it came through the Svix API.")));
            }
            if (!required.isEmpty()) {
              node.put("required", List.copyOf(required.keySet()));
            }
          }
        });
  }

  /** Adds the allowed values to the schema of a field that is an enum. */
  private static void addEnumValues(String field, Map<String, Object> type) {
    if (type.containsKey("items")) {
      addEnumValues(field, object(type.get("items")));
    } else if (ENUM_FIELDS.containsKey(field)) {
      var values =
          new ArrayList<@Nullable String>(
              Stream.of(ENUM_FIELDS.get(field)).map(Text::code).toList());
      if (type.containsKey("nullable")) {
        values.add(null);
      }
      type.put("enum", values);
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
