package postrider.dev.run;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestHandler;
import com.amazonaws.services.lambda.runtime.events.SQSBatchResponse;
import com.amazonaws.services.lambda.runtime.events.SQSEvent;
import java.util.HashMap;
import java.util.List;
import postrider.dev.emulator.Emulator;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.DeleteMessageBatchRequestEntry;
import software.amazon.awssdk.services.sqs.model.Message;
import software.amazon.awssdk.services.sqs.model.MessageAttributeValue;
import software.amazon.awssdk.services.sqs.model.MessageSystemAttributeName;

/**
 * Plays Lambda's SQS poller: batches of ten, of which all but the reported failures are deleted.
 */
public record QueueSource(SqsClient sqs, String url) {
  public List<SQSEvent.SQSMessage> receive() {
    return receive(10);
  }

  /** A short poll. The emulator's long polls wake up late. */
  public List<SQSEvent.SQSMessage> receive(int max) {
    return sqs
        .receiveMessage(
            receive ->
                receive
                    .queueUrl(url)
                    .maxNumberOfMessages(max)
                    .waitTimeSeconds(0)
                    .messageSystemAttributeNames(MessageSystemAttributeName.ALL)
                    .messageAttributeNames("All"))
        .messages()
        .stream()
        .map(this::record)
        .toList();
  }

  public void deliver(
      List<SQSEvent.SQSMessage> records,
      RequestHandler<SQSEvent, SQSBatchResponse> handler,
      Context invocation) {
    var event = new SQSEvent();
    event.setRecords(records);
    List<String> failed =
        handler.handleRequest(event, invocation).getBatchItemFailures().stream()
            .map(SQSBatchResponse.BatchItemFailure::getItemIdentifier)
            .toList();
    delete(records.stream().filter(record -> !failed.contains(record.getMessageId())).toList());
  }

  public void delete(List<SQSEvent.SQSMessage> records) {
    var entries =
        records.stream()
            .map(
                record ->
                    DeleteMessageBatchRequestEntry.builder()
                        .id(record.getMessageId())
                        .receiptHandle(record.getReceiptHandle())
                        .build())
            .toList();
    if (!entries.isEmpty()) {
      sqs.deleteMessageBatch(delete -> delete.queueUrl(url).entries(entries));
    }
  }

  private SQSEvent.SQSMessage record(Message message) {
    var record = new SQSEvent.SQSMessage();
    record.setMessageId(message.messageId());
    record.setReceiptHandle(message.receiptHandle());
    record.setBody(message.body());
    record.setMd5OfBody(message.md5OfBody());
    record.setAttributes(message.attributesAsStrings());
    var attributes = new HashMap<String, SQSEvent.MessageAttribute>();
    message.messageAttributes().forEach((name, value) -> attributes.put(name, attribute(value)));
    record.setMessageAttributes(attributes);
    record.setMd5OfMessageAttributes(message.md5OfMessageAttributes());
    record.setEventSource("aws:sqs");
    record.setEventSourceArn(
        "arn:aws:sqs:%s:%s:%s"
            .formatted(Emulator.REGION, Emulator.ACCOUNT, url.substring(url.lastIndexOf('/') + 1)));
    record.setAwsRegion(Emulator.REGION.id());
    return record;
  }

  private static SQSEvent.MessageAttribute attribute(MessageAttributeValue value) {
    var attribute = new SQSEvent.MessageAttribute();
    attribute.setDataType(value.dataType());
    attribute.setStringValue(value.stringValue());
    attribute.setBinaryValue(
        value.binaryValue() == null ? null : value.binaryValue().asByteBuffer());
    attribute.setStringListValues(List.of());
    attribute.setBinaryListValues(List.of());
    return attribute;
  }
}
