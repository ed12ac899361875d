package postrider.sweeper.job;

import static java.util.Objects.requireNonNull;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.State;
import postrider.core.endpoint.Endpoint;
import postrider.core.event.Event;
import postrider.core.job.Job;
import postrider.core.job.Progress;
import postrider.core.job.Task;
import postrider.core.project.ProjectId;
import postrider.runtime.Deadline;
import postrider.runtime.Parallel;
import postrider.store.delivery.DeliveryStore;
import postrider.store.endpoint.EndpointStore;
import postrider.store.event.EventStore;
import postrider.store.event.StoredEvent;
import postrider.store.queue.DeliveryMessage;

/** Walks past events, and delivers to one endpoint those that it wants and has not had. */
@Singleton
final class ReplayStep implements Step<Task.Replay> {
  private final EndpointStore endpoints;
  private final EventStore events;
  private final DeliveryStore deliveries;
  private final Dispatch dispatch;
  private final Parallel parallel;
  private final Clock clock;

  ReplayStep(
      EndpointStore endpoints,
      EventStore events,
      DeliveryStore deliveries,
      Dispatch dispatch,
      Parallel parallel,
      Clock clock) {
    this.endpoints = endpoints;
    this.events = events;
    this.deliveries = deliveries;
    this.dispatch = dispatch;
    this.parallel = parallel;
    this.clock = clock;
  }

  @Override
  public Class<Task.Replay> kind() {
    return Task.Replay.class;
  }

  @Override
  public Progress run(Job job, Task.Replay task, String checkpoint, Deadline deadline) {
    ProjectId project = requireNonNull(job.project());
    Optional<Endpoint> endpoint =
        endpoints.find(project, task.endpoint()).filter(found -> found.disabledAt() == null);
    if (endpoint.isEmpty()) {
      return Progress.to(null, 0);
    }
    List<Event> page =
        task.period() != null
            ? events.acceptedIn(project, task.period(), checkpoint, BUDGET, clock.instant())
            : parallel
                .map(task.eventIds(), id -> events.find(project, id).map(StoredEvent::event))
                .stream()
                .flatMap(Optional::stream)
                .toList();
    List<Event> wanted =
        page.stream()
            .filter(
                event ->
                    event.isServedAt(clock.instant())
                        && endpoint.get().wants(event.heading())
                        && (task.types() == null || task.types().matches(event.heading().type())))
            .toList();
    int sent =
        dispatch.send(
            wanted,
            event ->
                Optional.of(deliver(job, task, event))
                    .filter(Delivery::isUntouched)
                    .map(delivery -> DeliveryMessage.of(delivery, true)));
    return Progress.to(page.size() < BUDGET ? null : page.get(BUDGET - 1).key().value(), sent);
  }

  private Delivery deliver(Job job, Task.Replay task, Event event) {
    Instant now = clock.instant();
    Delivery first = deliveries.create(event, Delivery.of(event, task.endpoint(), now));
    // One that was delivered after the job began may be this job's own, from an earlier run of the
    // step.
    boolean again =
        task.includeDelivered()
            && first.state() instanceof State.Delivered delivered
            && !delivered.at().isAfter(job.createdAt());
    return again
        ? deliveries.create(event, Delivery.of(event, first.id().sentAgainBy(job.digits()), now))
        : first;
  }
}
