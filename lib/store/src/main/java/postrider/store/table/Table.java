package postrider.store.table;

import static java.util.Objects.requireNonNull;
import static software.amazon.awssdk.services.dynamodb.model.ReturnValuesOnConditionCheckFailure.ALL_OLD;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import postrider.store.Write;
import software.amazon.awssdk.enhanced.dynamodb.AttributeValueType;
import software.amazon.awssdk.enhanced.dynamodb.DynamoDbEnhancedClient;
import software.amazon.awssdk.enhanced.dynamodb.DynamoDbTable;
import software.amazon.awssdk.enhanced.dynamodb.Expression;
import software.amazon.awssdk.enhanced.dynamodb.Key;
import software.amazon.awssdk.enhanced.dynamodb.TableSchema;
import software.amazon.awssdk.enhanced.dynamodb.document.EnhancedDocument;
import software.amazon.awssdk.enhanced.dynamodb.model.Page;
import software.amazon.awssdk.enhanced.dynamodb.model.QueryConditional;
import software.amazon.awssdk.enhanced.dynamodb.model.QueryEnhancedRequest;
import software.amazon.awssdk.enhanced.dynamodb.model.TransactPutItemEnhancedRequest;
import software.amazon.awssdk.enhanced.dynamodb.model.TransactWriteItemsEnhancedRequest;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.ConditionalCheckFailedException;
import software.amazon.awssdk.services.dynamodb.model.Delete;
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
  private final DynamoDbTable<EnhancedDocument> table;

  /** The indexes include {@link Index#TABLE} if the table has a sort key. */
  Table(DynamoDbClient client, String name, Index... indexes) {
    var schema =
        TableSchema.documentSchemaBuilder()
            .addIndexPartitionKey(Index.TABLE.name(), Column.PK.name(), AttributeValueType.S);
    for (Index index : indexes) {
      if (!index.equals(Index.TABLE)) {
        schema.addIndexPartitionKey(index.name(), index.partition().name(), AttributeValueType.S);
      }
      schema.addIndexSortKey(index.name(), index.sort().name(), AttributeValueType.S);
    }
    this.raw = new RawTable(client, name);
    this.table =
        DynamoDbEnhancedClient.builder()
            .dynamoDbClient(client)
            .extensions()
            .build()
            .table(name, schema.build());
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
    table.putItem(row.document());
  }

  /** Writes the row if the condition holds, and says whether it did. */
  public boolean put(Row row, Clause condition) {
    Expression check = condition.toExpression("c");
    return RawTable.passes(
        () -> table.putItem(put -> put.item(row.document()).conditionExpression(check)));
  }

  /** Writes the row unless there is one at its key, and returns the one that is there now. */
  public Row putIfAbsent(Row row) {
    Expression absent = Clause.ABSENT.toExpression("c");
    try {
      table.putItem(
          put ->
              put.item(row.document())
                  .conditionExpression(absent)
                  .returnValuesOnConditionCheckFailure(ALL_OLD));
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
    var put =
        TransactPutItemEnhancedRequest.builder(EnhancedDocument.class)
            .item(row.document())
            .conditionExpression(condition == null ? null : condition.toExpression("c"));
    var request = TransactWriteItemsEnhancedRequest.builder().addPutItem(table, put.build());
    return new Write(request.build().transactWriteItems().get(0));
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
    var keys = QueryConditional.sortBeginsWith(key(partition, prefix));
    return table.query(query -> query.queryConditional(keys).consistentRead(true)).items().stream()
        .map(Row::new)
        .map(Row::known)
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
    var query = query(partition, range, rising, limit, filter);
    Page<EnhancedDocument> page =
        first(index, query.consistentRead(index.equals(Index.TABLE) ? true : null));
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
    Page<EnhancedDocument> page =
        first(index, query(partition, range, false, limit, filter).select(Select.COUNT));
    return new Count(page.count(), stoppedAt(index, page));
  }

  private static QueryEnhancedRequest.Builder query(
      String partition, KeyRange range, boolean rising, int limit, @Nullable Clause filter) {
    return QueryEnhancedRequest.builder()
        .queryConditional(
            QueryConditional.sortBetween(key(partition, range.low()), key(partition, range.high())))
        .scanIndexForward(rising)
        .limit(limit)
        .filterExpression(filter == null ? null : filter.toExpression("f"));
  }

  private Page<EnhancedDocument> first(Index index, QueryEnhancedRequest.Builder query) {
    QueryEnhancedRequest request = query.build();
    var pages =
        index.equals(Index.TABLE) ? table.query(request) : table.index(index.name()).query(request);
    return pages.iterator().next();
  }

  private static @Nullable String stoppedAt(Index index, Page<EnhancedDocument> page) {
    Map<String, AttributeValue> last = page.lastEvaluatedKey();
    return last == null ? null : requireNonNull(last.get(index.sort().name())).s();
  }

  public RawTable raw() {
    return raw;
  }

  String name() {
    return table.tableName();
  }

  private static Key key(String partition, String sort) {
    return Key.builder().partitionValue(partition).sortValue(sort).build();
  }
}
