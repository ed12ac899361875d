package postrider.store.table;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.enhanced.dynamodb.Expression;
import software.amazon.awssdk.enhanced.dynamodb.document.EnhancedDocument;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.ConditionalCheckFailedException;
import software.amazon.awssdk.services.dynamodb.model.DeleteItemRequest;
import software.amazon.awssdk.services.dynamodb.model.ScanResponse;
import software.amazon.awssdk.services.dynamodb.model.Update;
import software.amazon.awssdk.services.dynamodb.model.UpdateItemRequest;

/** Any table by its name, whatever its keys are and whichever release wrote its rows. */
public record RawTable(DynamoDbClient client, String name) {
  private static final int PAGE = 1000;

  /**
   * The rows may be of any format. The next page is after {@code end}, which is empty on the last
   * page.
   */
  public record Page(List<Row> rows, String end) {}

  /** This is for an operator's commands. No function may scan the main tables. */
  public Page scan(@Nullable Clause filter, String after) {
    Expression only = Clause.expressionOf(filter, "f");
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
    return get(key.attributes()).map(Row::new);
  }

  public Optional<Map<String, AttributeValue>> get(Map<String, AttributeValue> key) {
    var item = client.getItem(get -> get.tableName(name).key(key).consistentRead(true)).item();
    return item.isEmpty() ? Optional.empty() : Optional.of(item);
  }

  /** Adds the row unless one exists at its key, which may have changed since it was added. */
  public void add(Row row) {
    String absent = "attribute_not_exists(" + Column.PK.name() + ")";
    passes(
        () ->
            client.putItem(
                put -> put.tableName(name).item(row.item()).conditionExpression(absent)));
  }

  /** Changes the row if the condition holds, and says whether it did. */
  public boolean update(
      Map<String, AttributeValue> key, Clause change, @Nullable Clause condition) {
    Update update = updateOf(key, change, condition);
    var request =
        UpdateItemRequest.builder()
            .tableName(name)
            .key(key)
            .updateExpression(update.updateExpression())
            .conditionExpression(update.conditionExpression())
            .expressionAttributeNames(update.expressionAttributeNames())
            .expressionAttributeValues(update.expressionAttributeValues());
    return passes(() -> client.updateItem(request.build()));
  }

  Update updateOf(Map<String, AttributeValue> key, Clause change, @Nullable Clause condition) {
    Expression set = change.toExpression("u");
    Expression check = Clause.expressionOf(condition, "c");
    return Update.builder()
        .tableName(name)
        .key(key)
        .updateExpression(set.expression())
        .conditionExpression(check.expression())
        .expressionAttributeNames(
            Expression.joinNames(set.expressionNames(), check.expressionNames()))
        .expressionAttributeValues(
            Expression.joinValues(set.expressionValues(), check.expressionValues()))
        .build();
  }

  /** Deletes the row if the condition holds. */
  public void delete(Map<String, AttributeValue> key, @Nullable Clause condition) {
    Expression check = Clause.expressionOf(condition, "c");
    var request =
        DeleteItemRequest.builder()
            .tableName(name)
            .key(key)
            .conditionExpression(check.expression())
            .expressionAttributeNames(check.expressionNames())
            .expressionAttributeValues(check.expressionValues());
    passes(() -> client.deleteItem(request.build()));
  }

  /** Makes a conditional write, and says whether its condition held. */
  static boolean passes(Runnable write) {
    try {
      write.run();
      return true;
    } catch (ConditionalCheckFailedException e) {
      return false;
    }
  }
}
