package postrider.store.queue;

import static java.util.Objects.requireNonNull;

import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import postrider.runtime.Parallel;
import postrider.runtime.settings.Variables;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.DeleteMessageBatchRequestEntry;
import software.amazon.awssdk.services.sqs.model.Message;
import software.amazon.awssdk.services.sqs.model.QueueAttributeName;
import software.amazon.awssdk.services.sqs.model.ReceiveMessageRequest;

/** The two queues in which AWS leaves what it has given up on. */
@Singleton
public record DeadLetters(SqsClient sqs, Variables variables) {
  private static final int MAX_POLLS = 20;

  /** Takes the messages that a function failed on again and again. Returns how many there were. */
  public int takeMessages(Consumer<List<String>> bodies) {
    return take(variables.required("POSTRIDER_DEAD_LETTER_QUEUE"), bodies);
  }

  /** Takes Lambda's records of the stream batches that it discarded, and returns their number. */
  public int takeStreamBatches(Consumer<List<String>> bodies) {
    return take(variables.required("POSTRIDER_DISCARDED_QUEUE"), bodies);
  }

  /** Deletes the messages only after {@code bodies} has handled them. */
  private int take(String url, Consumer<List<String>> bodies) {
    List<Message> messages = receive(url);
    if (!messages.isEmpty()) {
      bodies.accept(messages.stream().map(Message::body).toList());
    }
    for (List<Message> batch : Parallel.chunks(messages, Messages.BATCH)) {
      var entries = Messages.entries(batch, DeadLetters::deletion);
      sqs.deleteMessageBatch(delete -> delete.queueUrl(url).entries(entries));
    }
    return messages.size();
  }

  private static DeleteMessageBatchRequestEntry deletion(String id, Message message) {
    String handle = message.receiptHandle();
    return DeleteMessageBatchRequestEntry.builder().id("m" + id).receiptHandle(handle).build();
  }

  /**
   * A short poll asks only some of SQS's servers, and can miss a message again and again. A long
   * one asks all, but Lambda bills its wait, so it is made only for messages that the queue counts.
   */
  private List<Message> receive(String url) {
    var count = QueueAttributeName.APPROXIMATE_NUMBER_OF_MESSAGES;
    var queue = sqs.getQueueAttributes(get -> get.queueUrl(url).attributeNames(count));
    int waiting = Integer.parseInt(requireNonNull(queue.attributes().get(count)));
    var poll = ReceiveMessageRequest.builder().queueUrl(url).maxNumberOfMessages(Messages.BATCH);
    var messages = new ArrayList<Message>();
    for (int polls = 0; polls < MAX_POLLS && messages.size() < waiting; polls++) {
      List<Message> batch = sqs.receiveMessage(poll.waitTimeSeconds(1).build()).messages();
      if (batch.isEmpty()) {
        break;
      }
      messages.addAll(batch);
    }
    return messages;
  }
}
