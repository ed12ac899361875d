package postrider.fanout;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestHandler;
import com.amazonaws.services.lambda.runtime.events.DynamodbEvent;
import com.amazonaws.services.lambda.runtime.events.StreamsEventResponse;
import io.micronaut.context.ApplicationContext;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.core.Period;
import postrider.core.event.RoutableEvent;
import postrider.core.id.ProjectId;
import postrider.runtime.Deadline;
import postrider.runtime.Functions;
import postrider.service.routing.FanOutGaps;
import postrider.service.routing.Quarantine;
import postrider.store.UnreadableRow;
import postrider.store.event.EventStream;

/** Lambda's entry point for the events table's stream. */
public final class FanOutHandler implements RequestHandler<DynamodbEvent, StreamsEventResponse> {
  private static final Logger LOG = LoggerFactory.getLogger(FanOutHandler.class);

  private final EventStream stream;
  private final FanOutDispatcher dispatcher;
  private final Quarantine quarantine;
  private final FanOutGaps gaps;

  public FanOutHandler() {
    this(Functions.start());
  }

  public FanOutHandler(ApplicationContext beans) {
    this.stream = beans.getBean(EventStream.class);
    this.dispatcher = beans.getBean(FanOutDispatcher.class);
    this.quarantine = beans.getBean(Quarantine.class);
    this.gaps = beans.getBean(FanOutGaps.class);
  }

  /**
   * Lambda starts again at the lowest sequence number reported, so only the first unfinished record
   * is reported.
   */
  @Override
  public StreamsEventResponse handleRequest(DynamodbEvent batch, Context invocation) {
    var routables = new ArrayList<RoutableEvent>();
    var sequenceNumbers = new ArrayList<String>();
    for (var record : batch.getRecords()) {
      try {
        read(record)
            .ifPresent(
                routable -> {
                  routables.add(routable);
                  sequenceNumbers.add(record.getDynamodb().getSequenceNumber());
                });
      } catch (RuntimeException e) {
        LOG.error("Could not read a stream record", e);
        sequenceNumbers.add(record.getDynamodb().getSequenceNumber());
        break;
      }
    }
    int finished = dispatcher.run(routables, Deadline.of(invocation));
    if (finished > 0) {
      saveCheckpoint(routables.get(0));
    }
    return new StreamsEventResponse(
        sequenceNumbers.stream()
            .skip(finished)
            .limit(1)
            .map(StreamsEventResponse.BatchItemFailure::new)
            .toList());
  }

  /**
   * A failure here does not fail the batch, because an old checkpoint at worst causes a needless
   * repair.
   */
  private void saveCheckpoint(RoutableEvent finished) {
    try {
      gaps.reached(finished.event().key().acceptedAt());
    } catch (RuntimeException e) {
      LOG.warn("Could not save the fan-out checkpoint", e);
    }
  }

  private Optional<RoutableEvent> read(DynamodbEvent.DynamodbStreamRecord record) {
    try {
      return stream.newEvent(record);
    } catch (UnreadableRow e) {
      Map.Entry<ProjectId, Instant> origin = EventStream.origin(record);
      quarantine.add(origin.getKey(), Period.at(origin.getValue()), e);
      return Optional.empty();
    }
  }
}
