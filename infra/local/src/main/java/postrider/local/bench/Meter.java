package postrider.local.bench;

import java.util.concurrent.atomic.AtomicInteger;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

import software.amazon.awssdk.core.SdkRequest;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.SdkExecutionAttribute;

import software.amazon.awssdk.services.dynamodb.model.ConsumedCapacity;
import software.amazon.awssdk.services.dynamodb.model.ReturnConsumedCapacity;

/** Counts the functions' AWS calls at the SDK's edge. Capacity is what DynamoDB reports, indexes included. */
public final class Meter implements ExecutionInterceptor {
  private static final Set<String> READS = Set.of("GetItem", "BatchGetItem", "Query", "Scan");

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
    context.request().sdkFields().stream().filter(field -> field.memberName().equals("ReturnConsumedCapacity")).forEach(field -> field.set(request, ReturnConsumedCapacity.INDEXES.toString()));
    return request.build();
  }

  @Override
  public void afterExecution(Context.AfterExecution context, ExecutionAttributes attributes) {
    Object reported = context.response().getValueForField("ConsumedCapacity", Object.class).orElse(null);
    Stream<?> capacity = reported instanceof List<?> list ? list.stream() : Stream.ofNullable(reported);
    count(attributes, reported == null ? 1 : capacity.mapToDouble(table -> ((ConsumedCapacity) table).capacityUnits()).sum());
  }

  /** A write whose condition fails reports no capacity, and is billed at least a unit. */
  @Override
  public void onExecutionFailure(Context.FailedExecution context, ExecutionAttributes attributes) {
    count(attributes, 1);
  }

  private void count(ExecutionAttributes attributes, double amount) {
    calls.incrementAndGet();
    String service = attributes.getAttribute(SdkExecutionAttribute.SERVICE_NAME);
    usage.add(switch (service) {
          case "DynamoDb" -> READS.contains(attributes.getAttribute(SdkExecutionAttribute.OPERATION_NAME)) ? Item.READ_UNITS : Item.WRITE_UNITS;
          case "Sqs" -> Item.SQS_REQUESTS;
          case "Kms" -> Item.KMS_CALLS;
          case "SecretsManager" -> Item.SECRETS_MANAGER_CALLS;
          default -> throw new IllegalStateException("No price for calls to " + service);
        }, amount);
  }
}
