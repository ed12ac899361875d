package postrider.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.ExecutionContext;
import com.networknt.schema.JsonNodePath;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonValidator;
import com.networknt.schema.Keyword;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.ValidationContext;
import com.networknt.schema.ValidationMessage;
import java.util.HashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * What one check may still spend. References can make a small schema take exponential time, or none
 * that ends, so each keyword pays as it is built and as it is applied. A unit is about a tenth of a
 * microsecond.
 */
final class CheckBudget {
  private static final long BUDGET = 10_000_000;
  private static final int MAX_DEPTH = 500;

  /** For whatever stays in memory until the check ends: a failure, or an annotation. */
  private static final int KEPT = 50;

  private static final Set<String> COMPARING = Set.of("const", "enum", "uniqueItems");

  /** The validator builds its keywords as it goes, and gives them nothing of ours. */
  private static final ThreadLocal<CheckBudget> CURRENT = new ThreadLocal<>();

  /** An error, so that the validator does not catch it and go on. */
  static final class Spent extends Error {
    private static final long serialVersionUID = 1;

    private Spent() {
      super("The check takes too many steps", null, false, false);
    }
  }

  private final int step;
  private long left = BUDGET;
  private int depth;
  private long failures;

  private CheckBudget(boolean annotating) {
    this.step = annotating ? KEPT : 5;
  }

  /** Throws {@link Spent} if the work goes beyond one budget. */
  static <T> T bounding(boolean annotating, Supplier<T> work) {
    CURRENT.set(new CheckBudget(annotating));
    try {
      return work.get();
    } finally {
      CURRENT.remove();
    }
  }

  static void spend(long units) {
    CheckBudget budget = CURRENT.get();
    budget.left -= units;
    if (budget.left < 0 || budget.depth > MAX_DEPTH) {
      throw new Spent();
    }
  }

  /** The same keyword, paying its way. */
  record Metered(Keyword keyword) implements Keyword {
    @Override
    public String getValue() {
      return keyword.getValue();
    }

    @Override
    public JsonValidator newValidator(
        SchemaLocation location,
        JsonNodePath path,
        JsonNode value,
        JsonSchema parent,
        ValidationContext context)
        throws Exception {
      long size = COMPARING.contains(getValue()) ? weightOf(value) : value.size();
      spend(10 * (1 + size + parent.getSchemaNode().size() / 10));
      return new Paying(
          keyword.newValidator(location, path, value, parent, context), getValue(), size);
    }
  }

  private record Paying(JsonValidator validator, String name, long size) implements JsonValidator {
    @Override
    public Set<ValidationMessage> validate(
        ExecutionContext context, JsonNode node, JsonNode root, JsonNodePath place) {
      CheckBudget budget = CURRENT.get();
      long work =
          COMPARING.contains(name)
              ? weightOf(node) * (1 + collisionsIn(node))
              : node.size() + (node.isTextual() ? node.textValue().length() / 16 : 0);
      if (name.startsWith("unevaluated")) {
        work +=
            (long) context.getAnnotations().asMap().getOrDefault(place, List.of()).size()
                * (1 + node.size() + budget.failures);
      }
      spend(budget.step + size + work);
      budget.depth++;
      try {
        Set<ValidationMessage> found = validator.validate(context, node, root, place);
        budget.failures += found.isEmpty() ? 0 : 1;
        spend((long) KEPT * found.size());
        return found;
      } finally {
        budget.depth--;
      }
    }

    @Override
    public SchemaLocation getSchemaLocation() {
      return validator.getSchemaLocation();
    }

    @Override
    public JsonNodePath getEvaluationPath() {
      return validator.getEvaluationPath();
    }

    @Override
    public String getKeyword() {
      return validator.getKeyword();
    }
  }

  private static long weightOf(JsonNode node) {
    long weight = 1L + (node.isTextual() ? node.textValue().length() / 16 : 0);
    for (JsonNode child : node) {
      weight += weightOf(child);
    }
    return weight;
  }

  /** With how many other items each is compared, on average, in a hash set. */
  private static long collisionsIn(JsonNode list) {
    var seen = new HashMap<Integer, Integer>();
    long pairs = 0;
    for (JsonNode item : list) {
      pairs += seen.merge(item.hashCode(), 1, Integer::sum) - 1;
    }
    return pairs / Math.max(1, list.size());
  }
}
