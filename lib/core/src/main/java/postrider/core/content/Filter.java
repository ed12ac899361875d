package postrider.core.content;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.json.Node;

/**
 * An EventBridge event pattern. Each condition looks at each value of the event at most once.
 * EventBridge's own library has no such bound: a few arrays in an event keep it busy for minutes.
 */
public final class Filter {
  public static final int MAX_BYTES = 4096;
  private static final int MAX_CONDITIONS = 100;
  private static final int MAX_CONDITIONS_IF_ORDERED = 20;
  private static final Node NOTHING = new Node("{}", 0, 2, null, Map.of(), List.of());

  private final Predicate<Node> test;
  private final Map<String, Optional<BigInteger>> addresses = new HashMap<>();
  private int conditions;
  private long steps;
  private long maxSteps = Long.MAX_VALUE;

  /** Refuses a pattern that is invalid or too complex. */
  public Filter(Node pattern) {
    Rules.requireSize("filter", pattern, MAX_BYTES);
    test = all(pattern, "");
  }

  /** Fits unparsed JSON of any length into the size limit, or refuses it. */
  public static String fitted(String json) {
    return Rules.fitted("filter", json, MAX_BYTES);
  }

  /** Stops and returns empty if matching takes more than {@code max} steps. */
  public Optional<Boolean> matchesWithin(Node envelope, long max) {
    steps = 0;
    maxSteps = max;
    boolean matches = test.test(envelope);
    return isOverBudget() ? Optional.empty() : Optional.of(matches);
  }

  private boolean isOverBudget() {
    return steps > maxSteps;
  }

  /** An ordered endpoint has a lower limit, because its filter runs while the publisher waits. */
  public void requireSimpleEnoughForOrdering() {
    if (conditions > MAX_CONDITIONS_IF_ORDERED) {
      throw tooComplex(" for an ordered endpoint", MAX_CONDITIONS_IF_ORDERED);
    }
  }

  /** The work done by the last match. A step takes a few nanoseconds. */
  public long steps() {
    return steps;
  }

  /** Compiles a pattern into a predicate on a JSON object. */
  private Predicate<Node> all(Node pattern, String path) {
    if (!pattern.isObject() || pattern.fields().isEmpty()) {
      throw invalid(path, "must be an object with at least one field");
    }
    var tests = new ArrayList<Predicate<Node>>();
    pattern
        .fields()
        .forEach(
            (name, part) ->
                tests.add(name.equals("$or") ? either(part, path) : field(name, part, path)));
    return tests.stream().reduce(Predicate::and).orElseThrow();
  }

  private Predicate<Node> either(Node branches, String path) {
    if (branches.items().size() < 2) {
      throw invalid(path, "needs a list of two or more patterns for $or");
    }
    return Choices.anyOf(branches.items().stream().map(one -> all(one, path)).toList());
  }

  private Predicate<Node> field(String name, Node part, String path) {
    if (path.isEmpty()) {
      Rules.requireField("filter", name.split("\\.", 2)[0]);
    }
    String fieldPath = path.isEmpty() ? name : path + "." + name;
    int depth = name.split("\\.", -1).length;
    if (part.isObject()) {
      count(depth);
      Predicate<Node> inner = all(part, fieldPath);
      return new Search(name, true, inner, inner.test(NOTHING));
    }
    if (part.items().isEmpty()) {
      throw invalid(
          fieldPath, "must be an object, or a list of the values that match, such as [\"paid\"]");
    }
    var choices = new Choices(part.items(), addresses, why -> invalid(fieldPath, why));
    count(depth - 1 + choices.weight);
    Predicate<Node> counted =
        leaf -> {
          steps += choices.weight * (1L + leaf.length() / 8);
          return !isOverBudget() && choices.match(leaf);
        };
    return new Search(name, false, counted, choices.matchesAbsent);
  }

  /**
   * Searches the objects or the scalars in a field, at any depth of lists. A dot in the field's
   * name can mean nesting.
   */
  private final class Search implements Predicate<Node> {
    private final List<String> whole;
    private final List<String> dotted;
    private final boolean objects;
    private final Predicate<Node> wanted;
    private final boolean matchesAbsent;
    private boolean found;

    Search(String name, boolean objects, Predicate<Node> wanted, boolean matchesAbsent) {
      this.whole = List.of(name);
      this.dotted = List.of(name.split("\\.", -1));
      this.objects = objects;
      this.wanted = wanted;
      this.matchesAbsent = matchesAbsent;
    }

    @Override
    public boolean test(Node object) {
      found = false;
      return within(object, object.fields().containsKey(whole.get(0)) ? whole : dotted, 0)
          || (matchesAbsent && !found);
    }

    private boolean within(Node node, List<String> names, int at) {
      steps++;
      if (node.isList()) {
        for (Node item : node.items()) {
          if (isOverBudget() || within(item, names, at)) {
            return true;
          }
        }
        return false;
      }
      if (at < names.size()) {
        steps += 2;
        Node next = node.fields().get(names.get(at));
        return next != null && within(next, names, at + 1);
      }
      found |= node.isObject() == objects;
      return node.isObject() == objects && wanted.test(node);
    }
  }

  private void count(int more) {
    conditions += more;
    if (conditions > MAX_CONDITIONS) {
      throw tooComplex("", MAX_CONDITIONS);
    }
  }

  private static Refusal tooComplex(String use, int max) {
    return Refusal.field(
        "filter",
        "is too complex%s: its fields and operators may count %s, a wildcard one more for each 4 characters, and a number for each 20."
            .formatted(use, max));
  }

  private static Refusal invalid(String path, String why) {
    return Refusal.field(
        "filter", (path.isEmpty() ? "" : "has " + Text.quoted(path) + ", which ") + why + ".");
  }
}
