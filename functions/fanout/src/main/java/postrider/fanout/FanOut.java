package postrider.fanout;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.core.delivery.Delivery;
import postrider.core.endpoint.Endpoint;
import postrider.core.event.Event;
import postrider.core.project.ProjectId;
import postrider.runtime.Deadline;
import postrider.runtime.Parallel;
import postrider.store.delivery.DeliveryStore;
import postrider.store.endpoint.EndpointCache;
import postrider.store.queue.DeliveryMessage;
import postrider.store.queue.DeliveryQueue;

/**
 * Gives each event one delivery for each eligible endpoint. Running it again creates nothing twice.
 */
@Singleton
public final class FanOut {
  private static final Logger LOG = LoggerFactory.getLogger(FanOut.class);

  /**
   * Deliveries that are written side by side and then queued, between two looks at the deadline.
   */
  private static final int CHUNK = 100;

  private static final Duration TIME_FOR_CHUNK = Duration.ofSeconds(10);

  /** One delivery to see to, of the event at this index. */
  private record Task(int event, Supplier<Delivery> delivery) {}

  private final EndpointCache endpoints;
  private final DeliveryStore deliveries;
  private final DeliveryQueue queue;
  private final Parallel parallel;
  private final Clock clock;

  FanOut(
      EndpointCache endpoints,
      DeliveryStore deliveries,
      DeliveryQueue queue,
      Parallel parallel,
      Clock clock) {
    this.endpoints = endpoints;
    this.deliveries = deliveries;
    this.queue = queue;
    this.parallel = parallel;
    this.clock = clock;
  }

  /**
   * Returns how many events, from the first on, are finished.
   *
   * @param slow whether to use the slow queue, so as not to delay fresh events
   */
  public int run(List<Event> events, boolean slow, Deadline deadline) {
    Function<ProjectId, List<Endpoint>> current =
        endpoints.current(events.stream().map(Event::project).toList());
    var waiting = new ArrayList<Task>();
    for (int i = 0; i < events.size(); i++) {
      try {
        waiting.addAll(tasks(i, events.get(i), current.apply(events.get(i).project())));
      } catch (RuntimeException e) {
        LOG.atError()
            .setCause(e)
            .addKeyValue("project", events.get(i).project())
            .log("Could not find an event's endpoints");
        return Math.min(i, perform(waiting, slow, deadline));
      }
      if (waiting.size() >= CHUNK || i == events.size() - 1) {
        int unfinished = perform(waiting, slow, deadline);
        if (unfinished <= i) {
          return unfinished;
        }
        waiting.clear();
      }
    }
    return events.size();
  }

  /**
   * A big fan-out looks first at what exists and starts with the rest, so each run gets further.
   */
  private List<Task> tasks(int index, Event event, List<Endpoint> all) {
    var missing =
        all.stream()
            .filter(endpoint -> endpoint.receives(event.heading()))
            .map(Endpoint::id)
            .collect(Collectors.toCollection(LinkedHashSet::new));
    List<Delivery> existing = missing.size() > CHUNK ? deliveries.of(event) : List.of();
    existing.forEach(delivery -> missing.remove(delivery.id().endpoint()));
    return Stream.concat(
            missing.stream()
                .map(
                    endpoint ->
                        new Task(
                            index,
                            () ->
                                deliveries.create(
                                    event, Delivery.of(event, endpoint, clock.instant())))),
            existing.stream()
                .filter(Delivery::isUntouched)
                .map(delivery -> new Task(index, () -> delivery)))
        .toList();
  }

  /** Returns the first event that is left unfinished, or a number beyond all of them. */
  private int perform(List<Task> tasks, boolean slow, Deadline deadline) {
    for (List<Task> chunk : Parallel.chunks(tasks, CHUNK)) {
      if (!deadline.allows(TIME_FOR_CHUNK)) {
        return chunk.get(0).event();
      }
      List<Optional<Delivery>> written = parallel.map(chunk, FanOut::write);
      // Any other pending delivery has had a message, and has the sweeper's attention.
      Function<Optional<Delivery>, Optional<DeliveryMessage>> message =
          delivery ->
              delivery.filter(Delivery::isUntouched).map(fresh -> DeliveryMessage.of(fresh, slow));
      List<DeliveryMessage> unsent =
          queue.send(written.stream().map(message).flatMap(Optional::stream).toList());
      for (int i = 0; i < chunk.size(); i++) {
        if (written.get(i).isEmpty()
            || message.apply(written.get(i)).filter(unsent::contains).isPresent()) {
          return chunk.get(i).event();
        }
      }
    }
    return Integer.MAX_VALUE;
  }

  private static Optional<Delivery> write(Task task) {
    try {
      return Optional.of(task.delivery().get());
    } catch (RuntimeException e) {
      LOG.error("Could not create a delivery", e);
      return Optional.empty();
    }
  }
}
