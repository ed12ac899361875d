package postrider.sender;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestHandler;
import com.amazonaws.services.lambda.runtime.events.SQSBatchResponse;
import com.amazonaws.services.lambda.runtime.events.SQSEvent;
import io.micronaut.context.ApplicationContext;
import java.util.LinkedHashMap;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.runtime.BatchResponses;
import postrider.runtime.Deadline;
import postrider.runtime.Functions;
import postrider.store.queue.DeliveryMessage;

/** Lambda's entry point for both delivery queues. */
public final class SenderHandler implements RequestHandler<SQSEvent, SQSBatchResponse> {
  private static final Logger LOG = LoggerFactory.getLogger(SenderHandler.class);

  private final Sender sender;

  public SenderHandler() {
    this(Functions.start());
  }

  public SenderHandler(ApplicationContext beans) {
    this.sender = beans.getBean(Sender.class);
  }

  /** Only our own faults are reported. A receiver's failure is a result, and is recorded. */
  @Override
  public SQSBatchResponse handleRequest(SQSEvent batch, Context invocation) {
    var messages = new LinkedHashMap<String, DeliveryMessage>();
    for (SQSEvent.SQSMessage record : batch.getRecords()) {
      try {
        messages.put(record.getMessageId(), DeliveryMessage.parse(record.getBody()));
      } catch (RuntimeException e) {
        LOG.atError()
            .addKeyValue("messageId", record.getMessageId())
            .log("Could not read a message");
      }
    }
    Set<DeliveryMessage> faulty =
        sender.handle(messages.values().stream().distinct().toList(), Deadline.of(invocation));
    return BatchResponses.failing(
        batch.getRecords().stream()
            .map(SQSEvent.SQSMessage::getMessageId)
            .filter(id -> !messages.containsKey(id) || faulty.contains(messages.get(id)))
            .toList());
  }
}
