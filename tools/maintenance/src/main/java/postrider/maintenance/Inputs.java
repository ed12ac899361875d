package postrider.maintenance;

import io.micronaut.context.annotation.Prototype;
import java.util.HashMap;
import java.util.List;
import java.util.function.IntConsumer;
import postrider.core.Refusal;
import postrider.runtime.Parallel;
import postrider.runtime.settings.Variables;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.Message;
import software.amazon.awssdk.services.sqs.model.QueueAttributeName;
import software.amazon.awssdk.services.sqs.model.ReceiveMessageRequest;

/**
 * Moves what producers have left in another deployment's outbox and queues, which hold the only
 * copy. Producers may go on writing there, so this can be run any number of times.
 */
@Prototype
public record Inputs(DynamoDbClient dynamo, SqsClient sqs, Variables variables, Parallel parallel) {
  public void moveOutbox(SourceTables old, IntConsumer progress) {
    String from = old.outbox().name();
    String to = variables.required("POSTRIDER_OUTBOX_TABLE");
    int count = 0;
    for (var page : dynamo.scanPaginator(scan -> scan.tableName(from).consistentRead(true))) {
      parallel.each(
          page.items(),
          item -> {
            dynamo.putItem(put -> put.tableName(to).item(item));
            var key = new HashMap<>(item);
            key.keySet().retainAll(List.of("projectId", "id"));
            dynamo.deleteItem(delete -> delete.tableName(from).key(key));
          });
      count += page.count();
      progress.accept(count);
    }
  }

  /**
   * Moves messages into this deployment's INGEST or REJECTED queue. Returns how many are left
   * because they are invisible for now.
   */
  public int moveQueue(String from, String kind, IntConsumer progress) {
    String to = variables.required("POSTRIDER_" + kind + "_QUEUE");
    if (to.equals(from)) {
      throw Refusal.invalid(from + " is this stack's own queue.");
    }
    var receive =
        ReceiveMessageRequest.builder()
            .queueUrl(from)
            .maxNumberOfMessages(10)
            .waitTimeSeconds(1)
            .messageAttributeNames("All");
    List<Message> batch;
    int count = 0;
    do {
      batch = sqs.receiveMessage(receive.build()).messages();
      parallel.each(batch, message -> move(message, from, to));
      count += batch.size();
      progress.accept(count);
    } while (!batch.isEmpty());
    var counts =
        List.of(
            QueueAttributeName.APPROXIMATE_NUMBER_OF_MESSAGES,
            QueueAttributeName.APPROXIMATE_NUMBER_OF_MESSAGES_NOT_VISIBLE,
            QueueAttributeName.APPROXIMATE_NUMBER_OF_MESSAGES_DELAYED);
    var left = sqs.getQueueAttributes(get -> get.queueUrl(from).attributeNames(counts));
    return left.attributes().values().stream().mapToInt(Integer::parseInt).sum();
  }

  private void move(Message message, String from, String to) {
    var attributes = message.messageAttributes();
    sqs.sendMessage(
        send -> send.queueUrl(to).messageBody(message.body()).messageAttributes(attributes));
    sqs.deleteMessage(delete -> delete.queueUrl(from).receiptHandle(message.receiptHandle()));
  }
}
