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
import postrider.runtime.BatchResponses;
import postrider.runtime.Deadline;
import postrider.runtime.Faults;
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

  @Override
  public StreamsEventResponse handleRequest(DynamodbEvent batch, Context invocation) {
    var routables = new ArrayList<RoutableEvent>();
    var records = new ArrayList<DynamodbEvent.DynamodbStreamRecord>();
    for (var record : batch.getRecords()) {
      try {
        Optional<RoutableEvent> routable = read(record);
        if (routable.isPresent()) {
          routables.add(routable.get());
          records.add(record);
        }
      } catch (RuntimeException e) {
        LOG.error("Could not read a stream record", e);
        records.add(record);
        break;
      }
    }
    int finished = dispatcher.run(routables, Deadline.of(invocation));
    if (finished > 0) {
      // An old checkpoint at worst causes a needless repair, so this does not fail the batch.
      Instant reached = routables.get(0).event().key().acceptedAt();
      Faults.logged("Could not save the fan-out checkpoint", () -> gaps.reached(reached));
    }
    return BatchResponses.unfinished(records.subList(finished, records.size()));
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
