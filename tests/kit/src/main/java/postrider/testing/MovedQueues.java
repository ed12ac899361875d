package postrider.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.amazonaws.services.lambda.runtime.events.SQSEvent;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import postrider.dev.run.QueueSource;
import software.amazon.awssdk.core.SdkRequest;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequest;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequestEntry;

/**
 * Puts SQS's delays on the moved clock. A message passes through the emulator at once, with the
 * time at which it should appear prefixed to its body. It then waits here until that time.
 */
public final class MovedQueues implements ExecutionInterceptor {
  private static final Duration VISIBILITY_TIMEOUT = Duration.ofMinutes(6);

  /** A message in a queue. */
  public record Queued(String queueUrl, String id, String body, Instant visibleAt, int receives) {
    public SQSEvent.SQSMessage record() {
      var record = new SQSEvent.SQSMessage();
      record.setMessageId(id);
      record.setBody(body);
      return record;
    }
  }

  private final Clock clock;
  private final SqsClient sqs;
  private final Set<String> written = new ConcurrentSkipListSet<>();
  private final List<Queued> messages = new ArrayList<>();

  MovedQueues(Clock clock, SqsClient sqs) {
    this.clock = clock;
    this.sqs = sqs;
  }

  @Override
  public SdkRequest modifyRequest(Context.ModifyRequest context, ExecutionAttributes attributes) {
    if (!(context.request() instanceof SendMessageBatchRequest send)) {
      return context.request();
    }
    written.add(send.queueUrl());
    return send.toBuilder().entries(send.entries().stream().map(this::undelayed).toList()).build();
  }

  /** A test that read the queues during the call has cleared the mark before the messages came. */
  @Override
  public void afterExecution(Context.AfterExecution context, ExecutionAttributes attributes) {
    if (context.request() instanceof SendMessageBatchRequest send) {
      written.add(send.queueUrl());
    }
  }

  private SendMessageBatchRequestEntry undelayed(SendMessageBatchRequestEntry entry) {
    // The emulator accepts longer delays, and SQS does not.
    assertThat(entry.delaySeconds()).isBetween(0, 900);
    return entry.toBuilder()
        .delaySeconds(0)
        .messageBody(clock.instant().plusSeconds(entry.delaySeconds()) + " " + entry.messageBody())
        .build();
  }

  /** Every message of every queue. A test may change the list, to lose or repeat some. */
  public List<Queued> messages() {
    for (String url : List.copyOf(written)) {
      written.remove(url);
      var source = new QueueSource(sqs, url);
      for (var batch = source.receive(); !batch.isEmpty(); batch = source.receive()) {
        for (SQSEvent.SQSMessage record : batch) {
          String[] parts = record.getBody().split(" ", 2);
          messages.add(
              new Queued(url, record.getMessageId(), parts[1], Instant.parse(parts[0]), 0));
        }
        source.delete(batch);
      }
    }
    return messages;
  }

  /** Takes up to ten visible messages of one queue. */
  public List<Queued> receive() {
    List<Queued> visible =
        messages().stream()
            .filter(message -> !message.visibleAt().isAfter(clock.instant()))
            .toList();
    List<Queued> batch =
        visible.stream()
            .filter(message -> message.queueUrl().equals(visible.get(0).queueUrl()))
            .limit(10)
            .toList();
    batch.forEach(messages::remove);
    return batch;
  }

  /** Puts back a message that was not handled, to appear again after the visibility timeout. */
  public void giveBack(Queued message) {
    messages.add(
        new Queued(
            message.queueUrl(),
            message.id(),
            message.body(),
            clock.instant().plus(VISIBILITY_TIMEOUT),
            message.receives() + 1));
  }
}
