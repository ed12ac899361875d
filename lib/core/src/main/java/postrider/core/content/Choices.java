package postrider.core.content;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.json.Node;

/** A filter's list for one field: values and operators, of which one must match. */
final class Choices {
  private static final Map<String, IntPredicate> COMPARISONS =
      Map.of(
          "<", c -> c < 0, "<=", c -> c <= 0, "=", c -> c == 0, ">=", c -> c >= 0, ">", c -> c > 0);

  private final Function<String, Refusal> invalid;
  private final Map<String, Optional<BigInteger>> addresses;
  private final Predicate<Node> test;

  // The constructor works these out.
  boolean matchesAbsent;
  int weight = 1;

  /** An IP address is expensive to parse, so all choices of a filter share the parsed addresses. */
  Choices(
      List<Node> given,
      Map<String, Optional<BigInteger>> addresses,
      Function<String, Refusal> invalid) {
    this.addresses = addresses;
    this.invalid = invalid;
    var tests = new ArrayList<Predicate<Node>>();
    tests.add(oneOf(given.stream().filter(one -> !one.isObject()).toList()));
    given.stream().filter(Node::isObject).map(this::operator).forEach(tests::add);
    test = anyOf(tests);
  }

  static Predicate<Node> anyOf(List<Predicate<Node>> tests) {
    return tests.stream().reduce(node -> false, Predicate::or);
  }

  boolean match(Node leaf) {
    return test.test(leaf);
  }

  private Predicate<Node> oneOf(List<Node> values) {
    var texts = new HashSet<String>();
    var numbers = new TreeSet<BigDecimal>();
    var literals = new HashSet<String>();
    for (Node value : values) {
      if (value.isList() || value.isObject()) {
        throw invalid.apply("has " + Text.quoted(value.raw()) + " in place of a plain value");
      }
      if (value.text() != null) {
        texts.add(value.text());
      } else {
        value.number().ifPresentOrElse(numbers::add, () -> literals.add(value.raw()));
      }
    }
    return leaf ->
        leaf.text() != null
            ? texts.contains(leaf.text())
            : leaf.isNumber()
                ? leaf.number().filter(numbers::contains).isPresent()
                : literals.contains(leaf.raw());
  }

  private Predicate<Node> operator(Node given) {
    Map.Entry<String, Node> only = only(given);
    Node operand = only.getValue();
    return switch (only.getKey()) {
      case "exists" -> {
        if (!operand.raw().matches("true|false")) {
          throw invalid.apply("needs true or false for exists");
        }
        boolean wanted = Boolean.parseBoolean(operand.raw());
        matchesAbsent |= !wanted;
        weight++;
        yield leaf -> wanted;
      }
      case "numeric" -> numeric(operand.items());
      case "anything-but" -> excluded(operand).negate();
      default -> onText(only.getKey(), operand);
    };
  }

  private Predicate<Node> excluded(Node operand) {
    if (!operand.isObject()) {
      weight++;
      return oneOf(listed(operand));
    }
    Map.Entry<String, Node> only = only(operand);
    return anyOf(listed(only.getValue()).stream().map(one -> onText(only.getKey(), one)).toList());
  }

  private Predicate<Node> numeric(List<Node> parts) {
    String rule =
        "needs one or two comparisons for numeric, with numbers that have no quotes, such as [\">\", 0, \"<=\", 5]";
    if (parts.size() != 2 && parts.size() != 4) {
      throw invalid.apply(rule);
    }
    Predicate<BigDecimal> all = number -> true;
    for (int i = 0; i < parts.size(); i += 2) {
      IntPredicate matches =
          Optional.ofNullable(parts.get(i).text())
              .map(COMPARISONS::get)
              .orElseThrow(() -> invalid.apply(rule));
      BigDecimal bound = parts.get(i + 1).number().orElseThrow(() -> invalid.apply(rule));
      weight += parts.get(i + 1).length() / 20;
      all = all.and(number -> matches.test(number.compareTo(bound)));
    }
    weight++;
    Predicate<BigDecimal> both = all;
    return leaf -> leaf.number().filter(both).isPresent();
  }

  private Predicate<Node> onText(String name, Node operand) {
    boolean anyCase =
        name.matches("prefix|suffix")
            && operand.fields().keySet().equals(Set.of("equals-ignore-case"));
    String given = (anyCase ? only(operand).getValue() : operand).text();
    if (given == null) {
      throw invalid.apply("needs a known operator and a string, and has " + Text.quoted(name));
    }

    Predicate<String> matches =
        switch (name) {
          case "prefix" -> text -> text.regionMatches(anyCase, 0, given, 0, given.length());
          case "suffix" ->
              text ->
                  text.regionMatches(
                      anyCase, text.length() - given.length(), given, 0, given.length());
          case "equals-ignore-case" -> given::equalsIgnoreCase;
          case "wildcard" -> wildcard(given);
          case "cidr" -> inNetwork(given);
          default -> throw invalid.apply("has the unknown operator " + Text.quoted(name));
        };
    weight += name.equals("cidr") ? 4 : 1;
    return leaf -> leaf.text() != null && matches.test(leaf.text());
  }

  private Predicate<String> inNetwork(String cidr) {
    Network network =
        Network.parse(cidr)
            .orElseThrow(() -> invalid.apply("needs a network such as 10.0.0.0/24 for cidr"));
    return text ->
        addresses.computeIfAbsent(text, Network::number).filter(network::contains).isPresent();
  }

  /** Matches each part at its first occurrence, and never backtracks. */
  private Predicate<String> wildcard(String pattern) {
    if (!pattern.replaceAll("\\\\[*\\\\]", "").matches("[^\\\\]*")) {
      throw invalid.apply("may escape only * and \\ in a wildcard");
    }
    var parts = new ArrayList<>(List.of(""));
    for (int i = 0; i < pattern.length(); i++) {
      if (pattern.charAt(i) == '*') {
        parts.add("");
      } else {
        i += pattern.charAt(i) == '\\' ? 1 : 0;
        parts.set(parts.size() - 1, parts.get(parts.size() - 1) + pattern.charAt(i));
      }
    }
    weight += pattern.length() / 4;
    String last = parts.get(parts.size() - 1);
    return text -> {
      if (parts.size() == 1) {
        return text.equals(last);
      }
      int at = text.startsWith(parts.get(0)) ? parts.get(0).length() : -1;
      for (int i = 1; i < parts.size() - 1 && at >= 0; i++) {
        at = text.indexOf(parts.get(i), at);
        at += at < 0 ? 0 : parts.get(i).length();
      }
      return at >= 0 && at <= text.length() - last.length() && text.endsWith(last);
    };
  }

  private List<Node> listed(Node operand) {
    if (operand.isList() && operand.items().isEmpty()) {
      throw invalid.apply("has an empty list for anything-but");
    }
    return operand.isList() ? operand.items() : List.of(operand);
  }

  private Map.Entry<String, Node> only(Node object) {
    if (object.fields().size() != 1) {
      throw invalid.apply("needs exactly one operator in each object of its list");
    }
    return object.fields().entrySet().iterator().next();
  }
}
