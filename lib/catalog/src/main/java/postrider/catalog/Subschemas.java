package postrider.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import postrider.core.Refusal;
import postrider.core.Text;

/** Finds the objects of a schema that are schemas themselves, and not names or values. */
final class Subschemas {
  private static final Set<String> ONE_OR_A_LIST =
      Set.of(
          "additionalItems additionalProperties allOf anyOf contains contentSchema else if items not oneOf prefixItems propertyNames then unevaluatedItems unevaluatedProperties"
              .split(" ", -1));
  private static final Set<String> BY_NAME =
      Set.of(
          "$defs definitions dependencies dependentSchemas patternProperties properties"
              .split(" ", -1));

  /** Each subschema keeps its own pointer, so a long pointer is stored many times. */
  private static final int MAX_POINTER_LENGTH = 1000;

  private Subschemas() {}

  /** Returns the subschemas by pointer, from {@code pointer} down. References are not followed. */
  static Map<String, ObjectNode> of(JsonNode schema, String pointer) {
    var found = new LinkedHashMap<String, ObjectNode>();
    collect(schema, pointer, found);
    return found;
  }

  private static void collect(JsonNode node, String pointer, Map<String, ObjectNode> found) {
    if (pointer.length() > MAX_POINTER_LENGTH) {
      throw Refusal.field(
          "schema",
          "is nested too deeply, or has too long a name, under " + Text.quoted(pointer) + ".");
    }
    for (int i = 0; node.isArray() && i < node.size(); i++) {
      collect(node.get(i), pointer + "/" + i, found);
    }
    if (node instanceof ObjectNode schema) {
      found.put(pointer, schema);
      for (var keyword : schema.properties()) {
        String below = pointer + Trees.step(keyword.getKey());
        if (ONE_OR_A_LIST.contains(keyword.getKey())) {
          collect(keyword.getValue(), below, found);
        } else if (BY_NAME.contains(keyword.getKey())) {
          for (var one : keyword.getValue().properties()) {
            collect(one.getValue(), below + Trees.step(one.getKey()), found);
          }
        }
      }
    }
  }
}
