package postrider.dev.run;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestHandler;
import com.amazonaws.services.lambda.runtime.events.SQSBatchResponse;
import com.amazonaws.services.lambda.runtime.events.SQSEvent;
import java.util.List;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.DeleteMessageBatchRequestEntry;
import software.amazon.awssdk.services.sqs.model.Message;

/**
 * Plays Lambda's SQS poller: batches of ten, of which all but the reported failures are deleted.
 */
public record QueueSource(SqsClient sqs, String url) {
  public List<SQSEvent.SQSMessage> receive() {
    return receive(10);
  }

  /** A short poll. The emulator's long polls wake up late. */
  public List<SQSEvent.SQSMessage> receive(int most) {
    return sqs
        .receiveMessage(
            receive -> receive.queueUrl(url).maxNumberOfMessages(most).waitTimeSeconds(0))
        .messages()
        .stream()
        .map(QueueSource::record)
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

  private static SQSEvent.SQSMessage record(Message message) {
    var record = new SQSEvent.SQSMessage();
    record.setMessageId(message.messageId());
    record.setReceiptHandle(message.receiptHandle());
    record.setBody(message.body());
    return record;
  }
}
