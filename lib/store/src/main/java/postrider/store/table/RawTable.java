package postrider.store.table;

import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.enhanced.dynamodb.Expression;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.ConditionalCheckFailedException;
import software.amazon.awssdk.services.dynamodb.model.DeleteItemRequest;
import software.amazon.awssdk.services.dynamodb.model.PutItemRequest;
import software.amazon.awssdk.services.dynamodb.model.Update;
import software.amazon.awssdk.services.dynamodb.model.UpdateItemRequest;

/** Any table by its name, whatever its keys are and whichever release wrote its rows. */
public record RawTable(DynamoDbClient client, String name) {

  /** Reads the row that has the same key in this table. */
  public Optional<Row> get(RowKey key) {
    return get(key.attributes()).map(Row::new);
  }

  public Optional<Map<String, AttributeValue>> get(Map<String, AttributeValue> key) {
    var item = client.getItem(get -> get.tableName(name).key(key).consistentRead(true)).item();
    return item.isEmpty() ? Optional.empty() : Optional.of(item);
  }

  /** Writes the row if the condition holds, and says whether it did. */
  public boolean put(Row row, @Nullable Clause condition) {
    return passes(() -> client.putItem(putOf(row, condition).build()));
  }

  PutItemRequest.Builder putOf(Row row, @Nullable Clause condition) {
    Expression check = Clause.expressionOf(condition, "c");
    return PutItemRequest.builder()
        .tableName(name)
        .item(row.item())
        .conditionExpression(check.expression())
        .expressionAttributeNames(check.expressionNames())
        .expressionAttributeValues(check.expressionValues());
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
  private static boolean passes(Runnable write) {
    try {
      write.run();
      return true;
    } catch (ConditionalCheckFailedException e) {
      return false;
    }
  }
}
