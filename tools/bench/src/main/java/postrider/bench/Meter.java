package postrider.bench;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import software.amazon.awssdk.core.SdkRequest;
import software.amazon.awssdk.core.SdkResponse;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.core.interceptor.SdkExecutionAttribute;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.BatchExecuteStatementRequest;
import software.amazon.awssdk.services.dynamodb.model.BatchGetItemRequest;
import software.amazon.awssdk.services.dynamodb.model.BatchGetItemResponse;
import software.amazon.awssdk.services.dynamodb.model.ConsumedCapacity;
import software.amazon.awssdk.services.dynamodb.model.GetItemResponse;
import software.amazon.awssdk.services.dynamodb.model.QueryResponse;
import software.amazon.awssdk.services.dynamodb.model.ReturnConsumedCapacity;
import software.amazon.awssdk.services.dynamodb.model.ScanResponse;

/**
 * Counts the functions' AWS calls at the SDK's edge. Write units are what DynamoDB reports, indexes
 * included. Read units follow from the size of what was read, which the emulator's report leaves
 * out.
 */
public final class Meter implements ExecutionInterceptor {
  private static final Set<String> READS = Set.of("GetItem", "BatchGetItem", "Query", "Scan");

  /**
   * For a statement the emulator reports one unit, and leaves out the indexes. An insert also
   * writes to each index whose key it has, and the end of a retry deletes from two. In these loads,
   * nothing else changes an index.
   */
  private static final Pattern INDEX_KEYS = Pattern.compile("'(ep|st|due)'|REMOVE \"duep?\"");

  private final AtomicInteger calls = new AtomicInteger();
  private volatile Usage usage = new Usage();

  /** Starts counting from zero, into the usage that it returns. */
  public Usage restart() {
    usage = new Usage();
    return usage;
  }

  Usage usage() {
    return usage;
  }

  /** How many calls there have ever been. */
  public int calls() {
    return calls.get();
  }

  @Override
  public SdkRequest modifyRequest(Context.ModifyRequest context, ExecutionAttributes attributes) {
    SdkRequest.Builder request = context.request().toBuilder();
    context.request().sdkFields().stream()
        .filter(field -> field.memberName().equals("ReturnConsumedCapacity"))
        .forEach(field -> field.set(request, ReturnConsumedCapacity.INDEXES.toString()));
    return request.build();
  }

  @Override
  public void afterExecution(Context.AfterExecution context, ExecutionAttributes attributes) {
    count(context.request(), attributes, amount(context.request(), context.response()));
  }

  private static double amount(SdkRequest request, SdkResponse response) {
    if (response instanceof GetItemResponse get) {
      return readUnits(List.of(get.item()));
    }
    if (request instanceof BatchGetItemRequest asked
        && response instanceof BatchGetItemResponse batch) {
      // Each key costs a unit even if it has no row, or half a unit if the read is eventually
      // consistent.
      return asked.requestItems().values().stream()
              .mapToDouble(
                  table ->
                      table.keys().size() * (Boolean.TRUE.equals(table.consistentRead()) ? 1 : 0.5))
              .sum()
          + batch.responses().values().stream()
              .flatMap(List::stream)
              .mapToDouble(item -> readUnits(List.of(item)) - 1)
              .sum();
    }
    if (request instanceof BatchExecuteStatementRequest batch) {
      return batch.statements().stream()
          .mapToDouble(one -> 1.0 + INDEX_KEYS.matcher(one.statement()).results().count())
          .sum();
    }
    if (response instanceof QueryResponse || response instanceof ScanResponse) {
      double units =
          readUnits(
              response instanceof QueryResponse query
                  ? query.items()
                  : ((ScanResponse) response).items());
      return request.getValueForField("ConsistentRead", Boolean.class).orElse(false)
          ? units
          : units / 2;
    }
    Object reported = response.getValueForField("ConsumedCapacity", Object.class).orElse(null);
    Stream<?> capacity =
        reported instanceof List<?> list ? list.stream() : Stream.ofNullable(reported);
    return reported == null
        ? 1
        : capacity.mapToDouble(table -> ((ConsumedCapacity) table).capacityUnits()).sum();
  }

  private static double readUnits(List<Map<String, AttributeValue>> items) {
    return Math.max(1, Math.ceil(items.stream().mapToInt(StoredBytes::of).sum() / 4096.0));
  }

  /** A write whose condition fails reports no capacity, and is billed at least a unit. */
  @Override
  public void onExecutionFailure(Context.FailedExecution context, ExecutionAttributes attributes) {
    count(context.request(), attributes, 1);
  }

  private static Item writes(SdkRequest request) {
    return request instanceof BatchExecuteStatementRequest
            || request.getValueForField("TableName", String.class).orElse("").contains("Deliveries")
        ? Item.DELIVERY_WRITE_UNITS
        : Item.WRITE_UNITS;
  }

  private void count(SdkRequest request, ExecutionAttributes attributes, double amount) {
    calls.incrementAndGet();
    String service = attributes.getAttribute(SdkExecutionAttribute.SERVICE_NAME);
    usage.add(
        switch (service) {
          case "DynamoDb" ->
              READS.contains(attributes.getAttribute(SdkExecutionAttribute.OPERATION_NAME))
                  ? Item.READ_UNITS
                  : writes(request);
          case "Sqs" -> Item.SQS_REQUESTS;
          case "Kms" -> Item.KMS_CALLS;
          case "SecretsManager" -> Item.SECRETS_MANAGER_CALLS;
          default -> throw new IllegalStateException("No price for calls to " + service);
        },
        amount);
  }
}
