package postrider.deployed;

import java.util.concurrent.atomic.AtomicBoolean;
import software.amazon.awssdk.core.SdkRequest;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.PutItemRequest;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequest;

/**
 * Runs inside an earlier release, and keeps a job half done without a race. Once the job has
 * processed something, the message for its next step gets SQS's longest delay. No row is changed.
 */
public final class JobDelayInterceptor implements ExecutionInterceptor {
  private static final AttributeValue NONE = AttributeValue.fromS("");
  private static final AttributeValue ZERO = AttributeValue.fromN("0");

  /** Each client has an interceptor of its own. */
  private static final AtomicBoolean halfDone = new AtomicBoolean();

  /** Lets {@code -javaagent} add it to a class path that a script sets. */
  public static void premain(String arguments) {}

  @Override
  public SdkRequest modifyRequest(Context.ModifyRequest context, ExecutionAttributes attributes) {
    if (context.request() instanceof PutItemRequest put
        && put.item().getOrDefault("id", NONE).s().startsWith("job_")
        && !put.item().getOrDefault("processed", ZERO).equals(ZERO)) {
      halfDone.set(true);
    }
    if (halfDone.get()
        && context.request() instanceof SendMessageBatchRequest send
        && send.entries().get(0).messageBody().contains("\"job_")) {
      return send.toBuilder()
          .entries(
              send.entries().stream()
                  .map(entry -> entry.toBuilder().delaySeconds(900).build())
                  .toList())
          .build();
    }
    return context.request();
  }
}
