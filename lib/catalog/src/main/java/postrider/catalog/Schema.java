package postrider.catalog;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.re2j.PatternSyntaxException;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SpecVersion.VersionFlag;
import com.networknt.schema.ValidationMessage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import postrider.core.Refusal;
import postrider.core.Text;

/** A JSON Schema for an event's data. Whatever it holds, a check takes bounded time and memory. */
final class Schema {
  private static final int MAX_DETAIL = 300;

  private final ObjectNode tree;
  private final boolean annotating;
  private final Patterns patterns = new Patterns();
  private final JsonSchemaFactory factory = Dialects.factory();
  private final JsonSchema validator;

  /** Refuses a reference or a pattern that cannot be used. */
  Schema(String json) {
    tree = Trees.read("schema", json);
    annotating = tree.toString().contains("\"unevaluated");
    inspect();
    validator = bounded("schema", () -> factory.getSchema(tree, Dialects.config(patterns)));
  }

  /** Also refuses what is no JSON Schema, or can never come to an answer. */
  static Schema checked(String json) {
    var schema = new Schema(json);
    var meta =
        SchemaLocation.of(
            Dialects.named(schema.tree.path("$schema").asText(VersionFlag.V202012.getId()))
                .getId());
    schema
        .bounded(
            "schema",
            () ->
                schema
                    .factory
                    .getSchema(meta, Dialects.config(new Patterns()))
                    .validate(schema.tree))
        .stream()
        .findFirst()
        .ifPresent(
            fault -> {
              throw Refusal.invalid(explain("schema", fault, "is no valid JSON Schema"));
            });
    var unused = schema.bounded("schema", () -> schema.validator.validate(Trees.object()));
    return schema;
  }

  /** Refuses a value that breaks it, and names the first place. */
  void check(String field, String json) {
    ObjectNode value = Trees.read(field, json);
    bounded(
            field,
            () ->
                validator.validate(
                    value,
                    context -> {
                      context.getExecutionConfig().setFailFast(true);
                    }))
        .stream()
        .findFirst()
        .ifPresent(
            fault -> {
              throw Refusal.invalid(
                  "schema_violation", explain(field, fault, "breaks the type's schema"));
            });
  }

  /** What its compiled patterns add to its size in memory. */
  long patternSize() {
    return patterns.size();
  }

  private void inspect() {
    var open = new ArrayDeque<>(List.of(""));
    var seen = new HashSet<String>();
    while (!open.isEmpty()) {
      String start = open.remove();
      if (!seen.contains(start)) {
        Subschemas.of(tree.at(start), start)
            .forEach(
                (place, schema) -> {
                  if (seen.add(place)) {
                    inspect(place, schema).ifPresent(open::add);
                  }
                });
      }
    }
  }

  /** Returns the place that it refers to. */
  private Optional<String> inspect(String place, ObjectNode schema) {
    if (!place.isEmpty() && !schema.path("$id").asText("#").startsWith("#")) {
      throw wrong(place, "has an '$id', which only the whole schema may have");
    }
    var texts = new ArrayList<String>();
    schema.path("patternProperties").fieldNames().forEachRemaining(texts::add);
    Optional.ofNullable(schema.path("pattern").textValue()).ifPresent(texts::add);
    for (String text : texts) {
      try {
        patterns.getRegularExpression(text);
      } catch (PatternSyntaxException e) {
        throw wrong(
            place,
            "has the pattern "
                + Text.quoted(text)
                + ", which cannot be used: "
                + e.getDescription()
                + ". Patterns are RE2's, with no lookaround or backreference");
      }
    }
    if (Stream.of("$dynamicRef", "$recursiveRef")
        .anyMatch(name -> !schema.path(name).asText("#").startsWith("#"))) {
      throw wrong(place, "refers to another document. Nothing is fetched");
    }
    return Optional.ofNullable(schema.path("$ref").textValue())
        .map(
            reference ->
                Trees.pointerIn(reference)
                    .filter(target -> tree.at(target).isObject() || tree.at(target).isBoolean())
                    .orElseThrow(
                        () ->
                            wrong(
                                place,
                                "has the '$ref' "
                                    + Text.quoted(reference)
                                    + ", which is no place in this schema, such as #/$defs/name. Nothing is fetched")));
  }

  private <T> T bounded(String field, Supplier<T> work) {
    try {
      return CheckBudget.bounding(annotating, work);
    } catch (CheckBudget.Spent | StackOverflowError e) {
      throw Refusal.invalid(
          "schema_too_costly",
          "Checking '"
              + field
              + "' takes too many steps. Simplify the schema's references and patterns, or the value.");
    } catch (Refusal e) {
      throw e;
    } catch (RuntimeException e) {
      throw Refusal.invalid(
          "The 'schema' cannot be applied: " + cut(String.valueOf(e.getMessage())));
    }
  }

  private static Refusal wrong(String place, String what) {
    return Refusal.invalid("'schema" + cut(place) + "' " + what + ".");
  }

  private static String explain(String field, ValidationMessage fault, String verdict) {
    return "'"
        + field
        + cut(fault.getInstanceLocation().toString())
        + "' "
        + verdict
        + ": "
        + cut(fault.getError())
        + ".";
  }

  private static String cut(String text) {
    return text.length() > MAX_DETAIL ? text.substring(0, MAX_DETAIL) + "..." : text;
  }
}
