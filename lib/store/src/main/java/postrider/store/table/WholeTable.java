package postrider.store.table;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.enhanced.dynamodb.Expression;
import software.amazon.awssdk.enhanced.dynamodb.document.EnhancedDocument;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.ConditionalCheckFailedException;
import software.amazon.awssdk.services.dynamodb.model.ScanResponse;

/** Any table by its name, for an operator's commands. No function may scan the main tables. */
public record WholeTable(DynamoDbClient client, String name) {
  private static final int PAGE = 1000;

  /**
   * The rows may be of any format. The next page is after {@code end}, which is empty on the last
   * page.
   */
  public record Page(List<Row> rows, String end) {}

  public Page page(@Nullable Clause filter, String after) {
    Expression only = filter == null ? Expression.builder().build() : filter.toExpression("f");
    ScanResponse page =
        client.scan(
            scan ->
                scan.tableName(name)
                    .consistentRead(true)
                    .limit(PAGE)
                    .exclusiveStartKey(
                        after.isEmpty() ? null : EnhancedDocument.fromJson(after).toMap())
                    .filterExpression(only.expression())
                    .expressionAttributeNames(only.expressionNames())
                    .expressionAttributeValues(only.expressionValues()));
    return new Page(
        page.items().stream().map(Row::new).toList(),
        page.lastEvaluatedKey().isEmpty()
            ? ""
            : EnhancedDocument.fromAttributeValueMap(page.lastEvaluatedKey()).toJson());
  }

  /** Reads the row that has the same key in this table. */
  public Optional<Row> get(RowKey key) {
    return Optional.of(
            client
                .getItem(get -> get.tableName(name).key(key.attributes()).consistentRead(true))
                .item())
        .filter(item -> !item.isEmpty())
        .map(Row::new);
  }

  /** Adds the row unless one exists at its key. */
  public void add(Row row) {
    try {
      client.putItem(
          put ->
              put.tableName(name)
                  .item(row.item())
                  .conditionExpression("attribute_not_exists(" + Column.PK.name() + ")"));
    } catch (ConditionalCheckFailedException e) {
      // It was added before, and may have changed since.
    }
  }
}
