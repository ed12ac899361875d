package postrider.deployed;

import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import software.amazon.awssdk.core.SdkRequest;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.core.interceptor.SdkExecutionAttribute;
import software.amazon.awssdk.services.dynamodb.model.BatchExecuteStatementRequest;
import software.amazon.awssdk.services.dynamodb.model.BatchGetItemRequest;
import software.amazon.awssdk.services.dynamodb.model.BatchWriteItemRequest;
import software.amazon.awssdk.services.dynamodb.model.TransactWriteItemsRequest;

/**
 * Runs inside a rehearsed function, and prints the permission that each of its AWS calls needs:
 * {@code used PutItem EventsTable}. It is copied there alone, so it can have no nested class.
 */
public final class CallRecorder implements ExecutionInterceptor {
  @Override
  public void beforeExecution(Context.BeforeExecution context, ExecutionAttributes attributes) {
    SdkRequest request = context.request();
    String action = attributes.getAttribute(SdkExecutionAttribute.OPERATION_NAME);
    if (request instanceof BatchGetItemRequest batch) {
      batch.requestItems().keySet().forEach(table -> used(action, output(table)));
    } else if (request instanceof BatchWriteItemRequest batch) {
      batch.requestItems().keySet().forEach(table -> used(action, output(table)));
    } else if (request instanceof BatchExecuteStatementRequest batch) {
      for (var one : batch.statements()) {
        used(
            one.statement().startsWith("INSERT") ? "PartiQLInsert" : "PartiQLUpdate",
            output(one.statement().split("\"", -1)[1]));
      }
    } else if (request instanceof TransactWriteItemsRequest transaction) {
      for (var step : transaction.transactItems()) {
        Optional.ofNullable(step.put()).ifPresent(put -> used("PutItem", output(put.tableName())));
        Optional.ofNullable(step.update())
            .ifPresent(update -> used("UpdateItem", output(update.tableName())));
        Optional.ofNullable(step.delete())
            .ifPresent(delete -> used("DeleteItem", output(delete.tableName())));
        Optional.ofNullable(step.conditionCheck())
            .ifPresent(check -> used("ConditionCheckItem", output(check.tableName())));
      }
    } else {
      // KMS finds the key to decrypt with in the ciphertext.
      String resource =
          Stream.of("TableName", "QueueUrl", "SecretId")
              .flatMap(field -> request.getValueForField(field, String.class).stream())
              .map(CallRecorder::output)
              .findFirst()
              .orElse("KmsKey");
      String index =
          request.getValueForField("IndexName", String.class).map("/index/"::concat).orElse("");
      used(action.replace("MessageBatch", "Message"), resource + index);
    }
  }

  /**
   * Finds the storage stack's output that has this value, from the name of its environment
   * variable.
   */
  private static String output(String value) {
    return System.getenv().entrySet().stream()
        .filter(variable -> variable.getValue().equals(value))
        .flatMap(variable -> Stream.of(variable.getKey().split("_", -1)).skip(1))
        .map(word -> word.charAt(0) + word.substring(1).toLowerCase(Locale.ROOT))
        .collect(Collectors.joining());
  }

  private static void used(String action, String resource) {
    System.out.println("used " + action + " " + resource);
  }
}
