package postrider.alerts;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestHandler;
import com.amazonaws.services.lambda.runtime.events.DynamodbEvent;
import com.amazonaws.services.lambda.runtime.events.StreamsEventResponse;
import io.micronaut.context.ApplicationContext;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.runtime.BatchResponses;
import postrider.runtime.Functions;
import postrider.store.event.EventStream;

/**
 * Lambda's entry point for the service events in the stream, which it passes to the operator's bus
 * and mails to projects. It reads the stream separately from fan-out, so a broken bus delays no
 * delivery.
 */
public final class AlertHandler implements RequestHandler<DynamodbEvent, StreamsEventResponse> {
  private static final Logger LOG = LoggerFactory.getLogger(AlertHandler.class);

  private final EventStream stream;
  private final List<AlertSink> sinks;

  public AlertHandler() {
    this(Functions.start());
  }

  public AlertHandler(ApplicationContext beans) {
    this.stream = beans.getBean(EventStream.class);
    this.sinks = List.copyOf(beans.getBeansOfType(AlertSink.class));
  }

  /** Returns false if no sink is configured. The stack then has no alert function. */
  public boolean isNeeded() {
    return !sinks.isEmpty();
  }

  @Override
  public StreamsEventResponse handleRequest(DynamodbEvent batch, Context invocation) {
    // The schedule sends an empty batch.
    if (batch.getRecords().isEmpty()) {
      sinks.forEach(AlertSink::sendPostponed);
    }
    for (var record : batch.getRecords()) {
      try {
        stream.newAlert(record).ifPresent(alert -> sinks.forEach(sink -> sink.put(alert)));
      } catch (RuntimeException e) {
        LOG.error("Could not pass on an alert", e);
        return BatchResponses.unfinished(List.of(record));
      }
    }
    return new StreamsEventResponse(List.of());
  }
}
