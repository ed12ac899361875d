package postrider.store.ingest;

import com.amazonaws.services.lambda.runtime.events.SQSEvent;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Map;
import java.util.Optional;
import postrider.core.Times;
import postrider.runtime.settings.Variables;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.MessageAttributeValue;
import software.amazon.awssdk.services.sqs.model.SqsException;

/** The queue that keeps messages that cannot be published, whole, for 14 days. */
@Singleton
public record RejectedMessages(SqsClient sqs, Variables variables) {

  /** SQS gives a message a new sent time when it is moved back, but keeps its attributes. */
  private static final String FIRST_SENT = "postriderFirstSentAt";

  /** Returns nothing unless the message has been rejected before. */
  public static Optional<Instant> firstSent(SQSEvent.SQSMessage message) {
    try {
      return Optional.ofNullable(message.getMessageAttributes())
          .map(attributes -> attributes.get(FIRST_SENT))
          .map(SQSEvent.MessageAttribute::getStringValue)
          .map(Instant::parse);
    } catch (DateTimeParseException notOurs) {
      return Optional.empty();
    }
  }

  public void add(String messageId, String body, String reason, Instant firstSent) {
    // A reason can quote a field's name, and SQS refuses some characters.
    var attributes =
        Map.ofEntries(
            Map.entry("reason", text(reason.replaceAll("[\\p{Cc}\\uFFFE\\uFFFF]", "?"))),
            Map.entry("messageId", text(messageId)),
            Map.entry(FIRST_SENT, text(Times.format(firstSent))));
    String queue = variables.required("POSTRIDER_REJECTED_QUEUE");
    try {
      sqs.sendMessage(send -> send.queueUrl(queue).messageBody(body).messageAttributes(attributes));
    } catch (SqsException e) {
      if (!"InvalidParameterValue".equals(e.awsErrorDetails().errorCode())) {
        throw e;
      }
      // Attributes count towards a message's size, and this one has left no room for them.
      sqs.sendMessage(send -> send.queueUrl(queue).messageBody(body));
    }
  }

  private static MessageAttributeValue text(String value) {
    return MessageAttributeValue.builder().dataType("String").stringValue(value).build();
  }
}
