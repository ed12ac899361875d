package postrider.fanout;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestHandler;
import com.amazonaws.services.lambda.runtime.events.DynamodbEvent;
import com.amazonaws.services.lambda.runtime.events.StreamsEventResponse;
import io.micronaut.context.ApplicationContext;
import java.util.ArrayList;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.core.event.Event;
import postrider.runtime.Deadline;
import postrider.runtime.Functions;
import postrider.store.event.EventStream;

/** Lambda's entry point for the events table's stream. */
public final class FanOutHandler implements RequestHandler<DynamodbEvent, StreamsEventResponse> {
  private static final Logger LOG = LoggerFactory.getLogger(FanOutHandler.class);

  private final EventStream stream;
  private final FanOut fanOut;

  public FanOutHandler() {
    this(Functions.start());
  }

  public FanOutHandler(ApplicationContext beans) {
    this.stream = beans.getBean(EventStream.class);
    this.fanOut = beans.getBean(FanOut.class);
  }

  /** Lambda starts again at the lowest sequence number reported, so only the first is named. */
  @Override
  public StreamsEventResponse handleRequest(DynamodbEvent batch, Context invocation) {
    var events = new ArrayList<Event>();
    var sequenceNumbers = new ArrayList<String>();
    for (var record : batch.getRecords()) {
      try {
        stream
            .newEvent(record)
            .ifPresent(
                event -> {
                  events.add(event);
                  sequenceNumbers.add(record.getDynamodb().getSequenceNumber());
                });
      } catch (RuntimeException e) {
        LOG.error("Could not read a stream record", e);
        sequenceNumbers.add(record.getDynamodb().getSequenceNumber());
        break;
      }
    }
    int finished = fanOut.run(events, false, Deadline.of(invocation));
    return new StreamsEventResponse(
        sequenceNumbers.stream()
            .skip(finished)
            .limit(1)
            .map(StreamsEventResponse.BatchItemFailure::new)
            .toList());
  }
}
