package postrider.store.table;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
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
  public static final Clause ABSENT = absent(Column.PK);
  public static final Clause PRESENT = present(Column.PK);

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
    return value == null ? absent(column) : of("? = ?", column, value);
  }

  public static Clause absent(Column<?> column) {
    return of("attribute_not_exists(?)", column);
  }

  public static Clause present(Column<?> column) {
    return of("attribute_exists(?)", column);
  }

  public static Clause contains(Column<String> column, String text) {
    return of("contains(?, ?)", column, text);
  }

  /** Unlike {@link #or}, this has brackets, so it can be joined to another condition. */
  public static Clause either(Clause one, Clause other) {
    Clause both = one.or(other);
    return new Clause("(" + both.template + ")", both.arguments);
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

  public static Clause set(Column<?> column, Object value) {
    return of("SET ? = ?", column, value);
  }

  public Clause andSet(Column<?> column, Object value) {
    return joined(", ", of("? = ?", column, value));
  }

  /** This must come after all that is set. */
  public Clause andRemove(Column<?>... columns) {
    String names = String.join(", ", Collections.nCopies(columns.length, "?"));
    return joined(" REMOVE ", new Clause(names, List.of((Object[]) columns)));
  }

  /** Sets each column, or removes it if its value is null. */
  public static Clause setting(Map<Column<?>, @Nullable Object> changes) {
    var set = new StringJoiner(", ", "SET ", "").setEmptyValue("");
    var arguments = new ArrayList<Object>();
    var removed = new ArrayList<Column<?>>();
    for (var one : changes.entrySet()) {
      if (one.getValue() == null) {
        removed.add(one.getKey());
      } else {
        set.add("? = ?");
        arguments.addAll(List.of(one.getKey(), one.getValue()));
      }
    }
    var clause = new Clause(set.toString(), arguments);
    return removed.isEmpty() ? clause : clause.andRemove(removed.toArray(Column[]::new));
  }

  public Clause andSetIfAbsent(Column<?> column, Object value) {
    return joined(", ", of("? = if_not_exists(?, ?)", column, column, value));
  }

  /** This must come last, apart from other additions. */
  public Clause andAdd(Column<Long> column, long amount) {
    return joined(template.contains("ADD ") ? ", " : " ADD ", of("? ?", column, amount));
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

  /** All parts of the expression are null if there is no clause. */
  public static Expression expressionOf(@Nullable Clause clause, String prefix) {
    return clause == null ? Expression.builder().build() : clause.toExpression(prefix);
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
