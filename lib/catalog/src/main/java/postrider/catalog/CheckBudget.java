package postrider.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.AbstractJsonValidator;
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
 * The work that one schema check may still do. References can make a small schema take exponential
 * or endless time, so each keyword is charged when it is built and when it is applied. A unit is
 * about a tenth of a microsecond.
 */
final class CheckBudget {
  private static final long BUDGET = 10_000_000;
  private static final int MAX_DEPTH = 500;

  /** The cost of a failure or an annotation, which stays in memory until the check ends. */
  private static final int RETAINED_COST = 50;

  private static final Set<String> COMPARING = Set.of("const", "enum", "uniqueItems");

  /** The validator builds its keywords lazily, and has no way to pass them the budget. */
  private static final ThreadLocal<CheckBudget> CURRENT = new ThreadLocal<>();

  /** This is an {@link Error} so that the validator does not catch it and continue. */
  static final class Exhausted extends Error {
    private static final long serialVersionUID = 1;

    private Exhausted() {
      super("The check takes too many steps", null, false, false);
    }
  }

  private final int keywordCost;
  private long left = BUDGET;
  private int depth;
  private long failures;

  private CheckBudget(boolean annotating) {
    this.keywordCost = annotating ? RETAINED_COST : 5;
  }

  /** Throws {@link Exhausted} if the work goes beyond one budget. */
  static <T> T withBudget(boolean annotating, Supplier<T> work) {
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
      throw new Exhausted();
    }
  }

  /** Wraps a keyword so that its work is charged to the budget. */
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
      JsonValidator validator = keyword.newValidator(location, path, value, parent, context);
      return new AbstractJsonValidator(location, path, keyword, value) {
        @Override
        public Set<ValidationMessage> validate(
            ExecutionContext run, JsonNode node, JsonNode root, JsonNodePath instancePath) {
          CheckBudget budget = CURRENT.get();
          long work =
              COMPARING.contains(getKeyword())
                  ? weightOf(node) * (1 + collisionsIn(node))
                  : node.size() + (node.isTextual() ? node.textValue().length() / 16 : 0);
          if (getKeyword().startsWith("unevaluated")) {
            work +=
                (long) run.getAnnotations().asMap().getOrDefault(instancePath, List.of()).size()
                    * (1 + node.size() + budget.failures);
          }
          spend(budget.keywordCost + size + work);
          budget.depth++;
          try {
            Set<ValidationMessage> found = validator.validate(run, node, root, instancePath);
            budget.failures += found.isEmpty() ? 0 : 1;
            spend((long) RETAINED_COST * found.size());
            return found;
          } finally {
            budget.depth--;
          }
        }
      };
    }
  }

  private static long weightOf(JsonNode node) {
    long weight = 1L + (node.isTextual() ? node.textValue().length() / 16 : 0);
    for (JsonNode child : node) {
      weight += weightOf(child);
    }
    return weight;
  }

  /** The average number of other items that a hash set compares each item with. */
  private static long collisionsIn(JsonNode list) {
    var seen = new HashMap<Integer, Integer>();
    long pairs = 0;
    for (JsonNode item : list) {
      pairs += seen.merge(item.hashCode(), 1, Integer::sum) - 1;
    }
    return pairs / Math.max(1, list.size());
  }
}
