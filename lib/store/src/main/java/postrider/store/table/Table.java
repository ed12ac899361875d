package postrider.store.table;

import static software.amazon.awssdk.services.dynamodb.model.ReturnValuesOnConditionCheckFailure.ALL_OLD;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import postrider.store.Write;
import software.amazon.awssdk.enhanced.dynamodb.Expression;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.ConditionalCheckFailedException;
import software.amazon.awssdk.services.dynamodb.model.Delete;
import software.amazon.awssdk.services.dynamodb.model.Put;
import software.amazon.awssdk.services.dynamodb.model.QueryRequest;
import software.amazon.awssdk.services.dynamodb.model.QueryResponse;
import software.amazon.awssdk.services.dynamodb.model.Select;
import software.amazon.awssdk.services.dynamodb.model.TransactWriteItem;
import software.amazon.awssdk.services.dynamodb.model.Update;

/** A table of {@link Row}s. Every read of the table itself is consistent. */
public abstract class Table {
  /** One page of a query, and the sort key at which it stopped if there may be more. */
  public record Rows(List<Row> rows, @Nullable String stoppedAt) {
    public <T> List<T> map(Function<Row, T> read) {
      return rows.stream().map(read).toList();
    }
  }

  private final RawTable raw;

  Table(DynamoDbClient client, String name) {
    this.raw = new RawTable(client, name);
  }

  public RowKey keyOf(Row row) {
    return new RowKey(this, row.get(Column.PK), row.find(Column.SK).orElse(null));
  }

  /** Reads a whole item that came another way, such as through the stream. */
  public Row read(Map<String, AttributeValue> item) {
    return new Row(item).known();
  }

  Optional<Row> get(RowKey key) {
    return raw.get(key).map(Row::known);
  }

  /** Writes the row over whatever is there. */
  public void put(Row row) {
    raw.put(row, null);
  }

  /** Writes the row if the condition holds, and says whether it did. */
  public boolean put(Row row, Clause condition) {
    return raw.put(row, condition);
  }

  /** Writes the row unless there is one at its key, and returns the one that is there now. */
  public Row putIfAbsent(Row row) {
    var put = raw.putOf(row, Clause.ABSENT).returnValuesOnConditionCheckFailure(ALL_OLD);
    try {
      raw.client().putItem(put.build());
      return row;
    } catch (ConditionalCheckFailedException e) {
      return read(e.item());
    }
  }

  public void delete(RowKey key) {
    delete(key, null);
  }

  /** Deletes the row if the condition holds. */
  public void delete(RowKey key, @Nullable Clause condition) {
    raw.delete(key.attributes(), condition);
  }

  /** Changes the row if the condition holds, and says whether it did. */
  public boolean update(RowKey key, Clause change, @Nullable Clause condition) {
    return raw.update(key.attributes(), change, condition);
  }

  /** A put, as a step of a transaction. With no condition, it overwrites whatever is there. */
  public Write putting(Row row, @Nullable Clause condition) {
    Expression check = Clause.expressionOf(condition, "c");
    var put =
        Put.builder()
            .tableName(name())
            .item(row.item())
            .conditionExpression(check.expression())
            .expressionAttributeNames(check.expressionNames())
            .expressionAttributeValues(check.expressionValues());
    return new Write(TransactWriteItem.builder().put(put.build()).build());
  }

  /** A delete, as a step of a transaction. */
  public Write deleting(RowKey key) {
    return deleting(key, null);
  }

  public Write deleting(RowKey key, @Nullable Clause condition) {
    Expression check = Clause.expressionOf(condition, "c");
    var delete =
        Delete.builder()
            .tableName(name())
            .key(key.attributes())
            .conditionExpression(check.expression())
            .expressionAttributeNames(check.expressionNames())
            .expressionAttributeValues(check.expressionValues());
    return new Write(TransactWriteItem.builder().delete(delete.build()).build());
  }

  /** An update, as a step of a transaction. */
  public Write updating(RowKey key, Clause change, @Nullable Clause condition) {
    Update update = raw.updateOf(key.attributes(), change, condition);
    return new Write(TransactWriteItem.builder().update(update).build());
  }

  /** Every row of a partition whose sort key starts with the prefix. */
  public List<Row> all(String partition, String prefix) {
    var query =
        query(Index.TABLE, partition, Clause.of("begins_with(?, ?)", Column.SK, prefix), null);
    return raw.client().queryPaginator(query.consistentRead(true).build()).items().stream()
        .map(this::read)
        .toList();
  }

  /** The first row of a partition whose sort key is the prefix, or starts with it. */
  public Optional<Row> first(Index index, String partition, String prefix) {
    var range = new KeyRange(prefix, KeyRange.startingWith(prefix).high());
    return page(index, partition, range, true, 1, null).rows().stream().findAny();
  }

  /** The first of a partition's rows in the range, from the table itself. */
  public Rows page(String partition, KeyRange range, int limit) {
    return page(Index.TABLE, partition, range, true, limit, null);
  }

  /** One page of a partition's rows in the range, by rising or falling sort key. */
  public Rows page(
      Index index,
      String partition,
      KeyRange range,
      boolean rising,
      int limit,
      @Nullable Clause filter) {
    var query =
        query(index, partition, within(index, range), filter).scanIndexForward(rising).limit(limit);
    QueryResponse page =
        raw.client().query(query.consistentRead(index.equals(Index.TABLE) ? true : null).build());
    return new Rows(page.items().stream().map(Row::new).toList(), stoppedAt(index, page));
  }

  /**
   * How many rows of the range pass the filter, from the top down, and the sort key at which the
   * count stopped if there may be more.
   */
  public record Count(int rows, @Nullable String stoppedAt) {}

  /** One call that returns no rows. It may be a moment old, also on the table itself. */
  public Count count(
      Index index, String partition, KeyRange range, int limit, @Nullable Clause filter) {
    var query =
        query(index, partition, within(index, range), filter).scanIndexForward(false).limit(limit);
    QueryResponse page = raw.client().query(query.select(Select.COUNT).build());
    return new Count(page.count(), stoppedAt(index, page));
  }

  private QueryRequest.Builder query(
      Index index, String partition, Clause sortKey, @Nullable Clause filter) {
    Expression keys = Clause.holds(index.partition(), partition).and(sortKey).toExpression("k");
    Expression only = Clause.expressionOf(filter, "f");
    return QueryRequest.builder()
        .tableName(name())
        .indexName(index.name())
        .keyConditionExpression(keys.expression())
        .filterExpression(only.expression())
        .expressionAttributeNames(
            Expression.joinNames(keys.expressionNames(), only.expressionNames()))
        .expressionAttributeValues(
            Expression.joinValues(keys.expressionValues(), only.expressionValues()));
  }

  private static Clause within(Index index, KeyRange range) {
    return Clause.of("? BETWEEN ? AND ?", index.sort(), range.low(), range.high());
  }

  private static @Nullable String stoppedAt(Index index, QueryResponse page) {
    return new Row(page.lastEvaluatedKey()).find(index.sort()).orElse(null);
  }

  public RawTable raw() {
    return raw;
  }

  String name() {
    return raw.name();
  }
}
