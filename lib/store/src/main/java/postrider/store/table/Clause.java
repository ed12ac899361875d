package postrider.store.table;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.enhanced.dynamodb.Expression;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;

/**
 * A DynamoDB expression. Each {@code ?} takes the next argument: a {@link Column} as a name and
 * anything else as a value, so no text is ever spliced in.
 */
public final class Clause {
  public static final Clause ABSENT = of("attribute_not_exists(?)", Column.PK);
  public static final Clause PRESENT = of("attribute_exists(?)", Column.PK);

  private final String template;
  private final List<Object> arguments;

  private Clause(String template, List<Object> arguments) {
    this.template = template;
    this.arguments = arguments;
  }

  public static Clause of(String template, Object... arguments) {
    return new Clause(template, List.of(arguments));
  }

  /**
   * The row is still as it was read. The new revision passes too: if the SDK repeats a write that
   * had succeeded, that must not look like a lost race.
   */
  public static Clause unchanged(long read, long written) {
    return of("? IN (?, ?)", Column.REVISION, read, written);
  }

  /** The column has this value, or is absent if the value is null. */
  public static Clause holds(Column<?> column, @Nullable Object value) {
    return value == null ? of("attribute_not_exists(?)", column) : of("? = ?", column, value);
  }

  /** Neither condition may have an OR outside brackets. */
  public Clause and(Clause other) {
    return joined(" AND ", other);
  }

  public Clause or(Clause other) {
    return joined(" OR ", other);
  }

  private Clause joined(String operator, Clause other) {
    return new Clause(
        template + operator + other.template,
        Stream.concat(arguments.stream(), other.arguments.stream()).toList());
  }

  public Clause not() {
    return new Clause("NOT (" + template + ")", arguments);
  }

  /** Sets each column, or removes it if its value is null. */
  public static Clause setting(Map<Column<?>, @Nullable Object> changes) {
    var set = new StringJoiner(", ", "SET ", "").setEmptyValue("");
    var remove = new StringJoiner(", ", " REMOVE ", "").setEmptyValue("");
    var arguments = new ArrayList<Object>();
    var removed = new ArrayList<Object>();
    changes.forEach(
        (column, value) -> {
          if (value == null) {
            remove.add("?");
            removed.add(column);
          } else {
            set.add("? = ?");
            arguments.addAll(List.of(column, value));
          }
        });
    arguments.addAll(removed);
    return new Clause(set + remove.toString(), arguments);
  }

  /** The prefix keeps apart the placeholders of two clauses in one request. */
  Expression toExpression(String prefix) {
    Expression.Builder expression = Expression.builder();
    String text = template;
    for (int i = 0; i < arguments.size(); i++) {
      String placeholder = (arguments.get(i) instanceof Column ? "#" : ":") + prefix + i;
      if (arguments.get(i) instanceof Column<?> column) {
        expression.putExpressionName(placeholder, column.name());
      } else {
        expression.putExpressionValue(placeholder, value(arguments.get(i)));
      }
      int at = text.indexOf('?');
      text = text.substring(0, at) + placeholder + text.substring(at + 1);
    }
    return expression.expression(text).build();
  }

  private static AttributeValue value(Object value) {
    if (value instanceof Instant time) {
      return value(time.toEpochMilli());
    }
    if (value instanceof SdkBytes bytes) {
      return AttributeValue.fromB(bytes);
    }
    return value instanceof Number
        ? AttributeValue.fromN(value.toString())
        : AttributeValue.fromS((String) value);
  }
}
