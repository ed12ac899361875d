package postrider.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import postrider.core.Bytes;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.event.CatalogEntry;
import postrider.core.event.EventType;

/** The catalog as the {@code webhooks} of OpenAPI 3.1. A request body describes an event's data. */
final class Webhooks {
  private static final String SCHEMA = "/post/requestBody/content/application~1json/schema";
  private static final int MAX_HOPS = 20;

  private final ObjectNode document;

  Webhooks(String json) {
    document = Trees.read("webhooks", json);
    if (!document.path("openapi").asText().matches("3\\.[1-9].*")
        || document.path("webhooks").isEmpty()
        || !document.path("webhooks").isObject()) {
      throw Refusal.invalid(
          "The body must be an OpenAPI 3.1 document in JSON: with 'openapi' such as 3.1.0, and some 'webhooks'.");
    }
  }

  static String write(List<CatalogEntry> entries) {
    String version = Bytes.hash(entries.toString()).substring(0, 12);
    ObjectNode document = Trees.object().put("openapi", "3.1.0");
    document
        .putObject("info")
        .put("title", "Event catalog")
        .put("version", version)
        .put("description", "Each request body describes the data of an event.");
    ObjectNode webhooks = document.putObject("webhooks");
    for (CatalogEntry entry : entries) {
      ObjectNode post =
          webhooks
              .putObject(entry.name().value())
              .putObject("post")
              .put("deprecated", entry.deprecated());
      Optional.ofNullable(entry.description()).ifPresent(text -> post.put("description", text));
      ObjectNode content =
          post.putObject("requestBody").putObject("content").putObject("application/json");
      if (entry.schema() != null) {
        ObjectNode schema = Trees.read("schema", entry.schema());
        // In a document, a reference starts at the document's root.
        relink(
            schema,
            reference -> "#" + schemaPointerOf(entry.name().value()) + reference.substring(1));
        content.set("schema", schema);
      }
      if (entry.example() != null) {
        content.putRawValue("example", new RawValue(entry.example()));
      }
      post.putObject("responses").putObject("2XX").put("description", "The event is delivered.");
    }
    return document.toString();
  }

  List<String> names() {
    return document.path("webhooks").properties().stream().map(Map.Entry::getKey).toList();
  }

  CatalogEntry entry(String name) {
    JsonNode item = resolved(document.path("webhooks").path(name));
    JsonNode post =
        Stream.of("post", "put", "patch")
            .map(item::path)
            .filter(JsonNode::isObject)
            .findFirst()
            .orElseThrow(() -> Refusal.invalid("It has no 'post' operation."));
    JsonNode content =
        resolved(post.path("requestBody")).path("content").properties().stream()
            .filter(type -> type.getKey().toLowerCase(Locale.ROOT).contains("json"))
            .map(Map.Entry::getValue)
            .findFirst()
            .orElse(Trees.object());
    JsonNode example =
        Stream.of(
                content.path("example"),
                resolved(firstOf(content.path("examples"))).path("value"),
                firstOf(resolved(content.path("schema")).path("examples")),
                resolved(content.path("schema")).path("example"))
            .filter(JsonNode::isObject)
            .findFirst()
            .orElse(null);
    return new CatalogEntry(
        EventType.of("name", name),
        post.path("description").asText(post.path("summary").textValue()),
        content.path("schema") instanceof ObjectNode schema
            ? bundled(schema, schemaPointerOf(name))
            : null,
        example == null ? null : example.toString(),
        post.path("deprecated").asBoolean());
  }

  /** Returns a standalone schema, with a copy of whatever it refers to in the document. */
  private String bundled(ObjectNode given, String schemaPointer) {
    long size = sizeWith(given, 0);
    ObjectNode schema = given.deepCopy();
    var copies = new LinkedHashMap<String, String>();
    var open = new ArrayDeque<String>();
    UnaryOperator<String> local =
        reference -> {
          String target = pointerOf(reference);
          if ((target + "/").startsWith(schemaPointer + "/")) {
            return "#" + reference.substring(1).replaceFirst("^(/[^/]*){7}", "");
          }
          if (!copies.containsKey(target)) {
            copies.put(target, freeName(target, schema, copies.values()));
            open.add(target);
          }
          return "#/$defs/" + copies.get(target);
        };
    relink(schema, local);
    ObjectNode definitions = Trees.object();
    while (!open.isEmpty()) {
      String target = open.remove();
      size = sizeWith(document.at(target), size);
      JsonNode copy = document.at(target).deepCopy();
      relink(copy, local);
      definitions.set(copies.get(target), copy);
    }
    if (!definitions.isEmpty()) {
      definitions.setAll(schema.path("$defs") instanceof ObjectNode kept ? kept : Trees.object());
      schema.set("$defs", definitions);
    }
    return schema.toString();
  }

  private static long sizeWith(JsonNode part, long before) {
    long size = before + part.toString().length();
    if (size > CatalogEntry.MAX_BYTES) {
      throw Refusal.tooLarge(
          "Its schema has over " + CatalogEntry.MAX_BYTES + " bytes, with all that it refers to.");
    }
    return size;
  }

  private static String freeName(String target, ObjectNode schema, Collection<String> taken) {
    String name = target.substring(target.lastIndexOf('/') + 1).replaceAll("[^\\w.-]", "_");
    return schema.path("$defs").has(name) || taken.contains(name)
        ? name + "-" + Bytes.hash(target).substring(0, 8)
        : name;
  }

  /** Rewrites references. Those under an {@code $id} are relative to that schema, so they stay. */
  private static void relink(JsonNode schema, UnaryOperator<String> change) {
    if (!schema.has("$id")) {
      for (ObjectNode one : Subschemas.of(schema, "").values()) {
        if (one.path("$ref").isTextual()) {
          one.put("$ref", change.apply(one.path("$ref").textValue()));
        }
      }
    }
  }

  private JsonNode resolved(JsonNode node) {
    JsonNode found = node;
    for (int hops = 0;
        hops < MAX_HOPS && found.path("$ref").isTextual() && !found.has("$id");
        hops++) {
      found = document.at(pointerOf(found.path("$ref").textValue()));
    }
    return found;
  }

  private String pointerOf(String reference) {
    Optional<String> target = Trees.pointerIn(reference);
    if (target.isEmpty() || document.at(target.get()).isMissingNode()) {
      String why = " is no place in this document. Nothing is fetched.";
      throw Refusal.invalid("Its '$ref' " + Text.quoted(reference) + why);
    }
    return target.get();
  }

  private static JsonNode firstOf(JsonNode values) {
    return values.isEmpty() ? values.path(0) : values.elements().next();
  }

  private static String schemaPointerOf(String name) {
    return "/webhooks" + Trees.step(name) + SCHEMA;
  }
}
