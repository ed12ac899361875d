package postrider.ingest;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestHandler;
import com.amazonaws.services.lambda.runtime.events.SQSBatchResponse;
import com.amazonaws.services.lambda.runtime.events.SQSEvent;
import io.micronaut.context.ApplicationContext;
import java.time.Clock;
import java.time.Instant;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.core.Refusal;
import postrider.core.Times;
import postrider.runtime.BatchResponses;
import postrider.runtime.Functions;
import postrider.runtime.Metrics;
import postrider.runtime.Parallel;
import postrider.runtime.json.Fields;
import postrider.store.erasure.ErasureMarkers;
import postrider.store.ingest.RejectedMessages;

/**
 * Lambda's entry point for the ingest queue. A message is a publish body with a {@code projectId}.
 */
public final class QueueHandler implements RequestHandler<SQSEvent, SQSBatchResponse> {
  private static final Logger LOG = LoggerFactory.getLogger(QueueHandler.class);

  /**
   * The receive count just before SQS itself would move the message to RejectedQueue, without
   * recording when it was sent.
   */
  private static final long LAST_RECEIVE = 990;

  private final Ingest ingest;
  private final RejectedMessages rejected;
  private final Parallel parallel;
  private final Metrics metrics;
  private final Clock clock;

  public QueueHandler() {
    this(Functions.start());
  }

  public QueueHandler(ApplicationContext beans) {
    this.ingest = beans.getBean(Ingest.class);
    this.rejected = beans.getBean(RejectedMessages.class);
    this.parallel = beans.getBean(Parallel.class);
    this.metrics = beans.getBean(Metrics.class);
    this.clock = beans.getBean(Clock.class);
  }

  @Override
  public SQSBatchResponse handleRequest(SQSEvent batch, Context invocation) {
    Queue<String> failed = new ConcurrentLinkedQueue<>();
    Queue<String> counts = new ConcurrentLinkedQueue<>();
    parallel.each(
        batch.getRecords(),
        message -> {
          try {
            publish(message, counts);
          } catch (RuntimeException e) {
            LOG.atError()
                .setCause(e)
                .addKeyValue("messageId", message.getMessageId())
                .log("Could not publish a message");
            failed.add(message.getMessageId());
            counts.add("IngestFaults");
          }
        });
    metrics.count(counts);
    return BatchResponses.failing(failed);
  }

  private void publish(SQSEvent.SQSMessage message, Queue<String> counts) {
    Instant sent =
        number(message, "SentTimestamp").map(Instant::ofEpochMilli).orElseGet(clock::instant);
    Instant firstSent = Times.earlier(RejectedMessages.firstSent(message).orElse(sent), sent);
    boolean erased = false;
    String code;
    String detail;
    try {
      Fields whole = Fields.of(message.getBody());
      Fields body = whole.without("projectId");
      ErasureMarkers.Found found = ingest.find(whole.text("projectId"), body, firstSent);
      erased = !found.erasures().isEmpty();
      // Except for erasures, a message that was moved back counts as new, because its endpoints may
      // have been created meanwhile.
      ingest.publish(found, body, message.getMessageId(), erased ? firstSent : sent);
      return;
    } catch (Refusal invalid) {
      code = invalid.code();
      detail = invalid.detail();
    } catch (RuntimeException fault) {
      if (number(message, "ApproximateReceiveCount").orElse(1L) < LAST_RECEIVE) {
        throw fault;
      }
      code = "unavailable";
      detail = "It could not be published for four days. Move it back as it is.";
    }
    if (!erased) {
      rejected.add(message.getMessageId(), message.getBody(), detail, firstSent);
      // The detail can quote the payload, so it stays with the message.
      LOG.atWarn()
          .addKeyValue("messageId", message.getMessageId())
          .addKeyValue("code", code)
          .log("rejected message");
      counts.add("Rejected");
    }
  }

  private static Optional<Long> number(SQSEvent.SQSMessage message, String attribute) {
    return Optional.ofNullable(message.getAttributes())
        .map(attributes -> attributes.get(attribute))
        .map(Long::parseLong);
  }
}
