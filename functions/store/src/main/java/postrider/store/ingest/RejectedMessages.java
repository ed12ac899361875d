package postrider.store.ingest;

import jakarta.inject.Singleton;
import java.util.Map;
import postrider.core.settings.Variables;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.MessageAttributeValue;

/** Where invalid messages of the ingest queue are set aside, whole, for 14 days. */
@Singleton
public final class RejectedMessages {
  private final SqsClient sqs;
  private final Variables variables;

  RejectedMessages(SqsClient sqs, Variables variables) {
    this.sqs = sqs;
    this.variables = variables;
  }

  public void add(String messageId, String body, String reason) {
    // A reason can quote a field's name, and SQS refuses some characters.
    Map<String, MessageAttributeValue> attributes =
        Map.of(
            "reason",
            text(reason.replaceAll("[\\p{Cc}\\uFFFE\\uFFFF]", "?")),
            "messageId",
            text(messageId));
    sqs.sendMessage(
        send ->
            send.queueUrl(variables.required("POSTRIDER_REJECTED_QUEUE"))
                .messageBody(body)
                .messageAttributes(attributes));
  }

  private static MessageAttributeValue text(String value) {
    return MessageAttributeValue.builder().dataType("String").stringValue(value).build();
  }
}
