package postrider.store.queue;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import postrider.core.delivery.Reminder;
import postrider.core.json.Json;
import postrider.runtime.json.Fields;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequestEntry;

/** What all our messages have in common: a format version, and a delay until they are due. */
final class Messages {
  static final int BATCH = 10;

  private static final int FORMAT = 3;

  private Messages() {}

  /** Starts a message in format 2, so that release 0.2.0 can read it after a rollback. */
  static Json start() {
    return Json.object().put("v", 2);
  }

  static <R> R read(String body, Class<R> record) {
    Fields fields = Fields.of(body);
    if (fields.integer("v", 1, FORMAT).isEmpty()) {
      throw fields.missing("v");
    }
    return fields.partAs(record);
  }

  /** Makes the entries of a batch call. Each has its index as its id. */
  static <T, E> List<E> entries(List<T> batch, BiFunction<String, T, E> entry) {
    return IntStream.range(0, batch.size())
        .mapToObj(i -> entry.apply(Integer.toString(i), batch.get(i)))
        .toList();
  }

  /** The delay is rounded up, so that a message is never early. */
  static SendMessageBatchRequestEntry.Builder entry(
      String id, String body, Instant now, Instant due) {
    long seconds = Duration.between(now, due).plusMillis(999).toSeconds();
    int delay = (int) Math.max(0, Math.min(seconds, Reminder.MAX_DELAY.toSeconds()));
    return SendMessageBatchRequestEntry.builder().id(id).messageBody(body).delaySeconds(delay);
  }
}
