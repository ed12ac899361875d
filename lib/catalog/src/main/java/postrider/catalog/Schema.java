package postrider.catalog;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.re2j.PatternSyntaxException;
import com.networknt.schema.ExecutionContext;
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
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import postrider.core.Refusal;
import postrider.core.Text;

/** A JSON Schema for an event's data. Every check takes bounded time and memory. */
final class Schema {
  private static final int MAX_DETAIL_LENGTH = 300;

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

  /** Also refuses a schema that is not valid JSON Schema, or never finishes a check. */
  static Schema checked(String json) {
    var schema = new Schema(json);
    String dialect = schema.tree.path("$schema").asText(VersionFlag.V202012.getId());
    var meta = SchemaLocation.of(Dialects.named(dialect).getId());
    Supplier<JsonSchema> rules =
        () -> schema.factory.getSchema(meta, Dialects.config(new Patterns()));
    Set<ValidationMessage> found =
        schema.bounded("schema", () -> rules.get().validate(schema.tree));
    if (!found.isEmpty()) {
      throw Refusal.invalid(explain("schema", found, "is no valid JSON Schema")).about("schema");
    }

    var unused = schema.bounded("schema", () -> schema.validator.validate(Trees.object()));
    return schema;
  }

  /** Refuses a value that violates the schema, and names the first violation. */
  void check(String field, String json) {
    ObjectNode value = Trees.read(field, json);
    Consumer<ExecutionContext> failFast = context -> context.getExecutionConfig().setFailFast(true);
    Set<ValidationMessage> found = bounded(field, () -> validator.validate(value, failFast));
    if (!found.isEmpty()) {
      throw Refusal.invalid("schema_violation", explain(field, found, "breaks the type's schema"))
          .about(field);
    }
  }

  /** The memory that the compiled patterns add to the schema's size. */
  long patternSize() {
    return patterns.size();
  }

  private void inspect() {
    var open = new ArrayDeque<>(List.of(""));
    var seen = new HashSet<String>();
    while (!open.isEmpty()) {
      String start = open.remove();
      if (!seen.contains(start)) {
        for (var one : Subschemas.of(tree.at(start), start).entrySet()) {
          if (seen.add(one.getKey())) {
            inspect(one.getKey(), one.getValue()).ifPresent(open::add);
          }
        }
      }
    }
  }

  /** Checks one subschema, and returns the pointer in its {@code $ref}. */
  private Optional<String> inspect(String pointer, ObjectNode schema) {
    if (!pointer.isEmpty() && !schema.path("$id").asText("#").startsWith("#")) {
      throw invalidAt(pointer, "has an '$id', which only the whole schema may have");
    }
    var texts = new ArrayList<String>();
    schema.path("patternProperties").fieldNames().forEachRemaining(texts::add);
    Optional.ofNullable(schema.path("pattern").textValue()).ifPresent(texts::add);
    for (String text : texts) {
      try {
        patterns.getRegularExpression(text);
      } catch (PatternSyntaxException e) {
        throw invalidAt(
            pointer,
            "has the pattern %s, which cannot be used: %s. Patterns are RE2's, with no lookaround or backreference"
                .formatted(Text.quoted(text), e.getDescription()));
      }
    }
    if (Stream.of("$dynamicRef", "$recursiveRef")
        .anyMatch(name -> !schema.path(name).asText("#").startsWith("#"))) {
      throw invalidAt(pointer, "refers to another document. Nothing is fetched");
    }
    String reference = schema.path("$ref").textValue();
    if (reference == null) {
      return Optional.empty();
    }
    Optional<String> target =
        Trees.pointerIn(reference).filter(at -> tree.at(at).isObject() || tree.at(at).isBoolean());
    if (target.isEmpty()) {
      String why = ", which is no place in this schema, such as #/$defs/name. Nothing is fetched";
      throw invalidAt(pointer, "has the '$ref' " + Text.quoted(reference) + why);
    }
    return target;
  }

  private <T> T bounded(String field, Supplier<T> work) {
    try {
      return CheckBudget.withBudget(annotating, work);
    } catch (CheckBudget.Exhausted | StackOverflowError e) {
      String why =
          "Checking '%s' takes too many steps. Simplify the schema's references and patterns, or the value.";
      throw Refusal.invalid("schema_too_costly", why.formatted(field)).about(field);
    } catch (Refusal e) {
      throw e;
    } catch (RuntimeException e) {
      throw Refusal.invalid(
              "The 'schema' cannot be applied: " + truncated(String.valueOf(e.getMessage())))
          .about("schema");
    }
  }

  private static Refusal invalidAt(String pointer, String what) {
    return Refusal.invalid("'schema" + truncated(pointer) + "' " + what + ".").about("schema");
  }

  private static String explain(String field, Set<ValidationMessage> violations, String verdict) {
    ValidationMessage first = violations.iterator().next();
    String place = field + truncated(first.getInstanceLocation().toString());
    return "'" + place + "' " + verdict + ": " + truncated(first.getError()) + ".";
  }

  private static String truncated(String text) {
    return text.length() > MAX_DETAIL_LENGTH ? text.substring(0, MAX_DETAIL_LENGTH) + "..." : text;
  }
}
