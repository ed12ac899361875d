package postrider.store.queue;

import jakarta.inject.Singleton;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import postrider.core.settings.Variables;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.DeleteMessageBatchRequestEntry;
import software.amazon.awssdk.services.sqs.model.Message;

/** The two queues in which AWS leaves what it has given up on. */
@Singleton
public final class DeadLetters {
  private static final int MOST_BATCHES = 20;

  private final SqsClient sqs;
  private final Variables variables;

  DeadLetters(SqsClient sqs, Variables variables) {
    this.sqs = sqs;
    this.variables = variables;
  }

  /** Messages that a function failed on again and again. Returns how many there were. */
  public int takeMessages(Consumer<List<String>> bodies) {
    return take(variables.required("POSTRIDER_DEAD_LETTER_QUEUE"), bodies);
  }

  /** Lambda's notes on stream batches that it discarded. Returns how many there were. */
  public int takeStreamBatches(Consumer<List<String>> bodies) {
    return take(variables.required("POSTRIDER_DISCARDED_QUEUE"), bodies);
  }

  /** Deletes only what has been dealt with. */
  private int take(String url, Consumer<List<String>> bodies) {
    List<List<Message>> batches =
        Stream.generate(
                () ->
                    sqs.receiveMessage(receive -> receive.queueUrl(url).maxNumberOfMessages(10))
                        .messages())
            .limit(MOST_BATCHES)
            .takeWhile(batch -> !batch.isEmpty())
            .toList();
    List<String> all = batches.stream().flatMap(List::stream).map(Message::body).toList();
    if (!all.isEmpty()) {
      bodies.accept(all);
    }
    for (List<Message> batch : batches) {
      var entries =
          IntStream.range(0, batch.size())
              .mapToObj(
                  i ->
                      DeleteMessageBatchRequestEntry.builder()
                          .id("m" + i)
                          .receiptHandle(batch.get(i).receiptHandle())
                          .build())
              .toList();
      sqs.deleteMessageBatch(delete -> delete.queueUrl(url).entries(entries));
    }
    return all.size();
  }
}
