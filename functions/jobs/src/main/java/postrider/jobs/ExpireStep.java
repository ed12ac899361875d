package postrider.jobs;

import static java.util.Objects.requireNonNull;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.DeliveryId;
import postrider.core.delivery.DeliveryStatus;
import postrider.core.delivery.Route;
import postrider.core.endpoint.Shares;
import postrider.core.event.Arrival;
import postrider.core.event.Event;
import postrider.core.job.Job;
import postrider.core.job.Line;
import postrider.core.job.Progress;
import postrider.core.job.Tally;
import postrider.core.job.Task;
import postrider.core.project.ProjectId;
import postrider.runtime.Deadline;
import postrider.runtime.Parallel;
import postrider.runtime.settings.Settings;
import postrider.service.Jobs;
import postrider.service.Router;
import postrider.service.SetAside;
import postrider.store.UnreadableRow;
import postrider.store.delivery.DeliveryStore;
import postrider.store.delivery.StoredDelivery;
import postrider.store.endpoint.EndpointCache;
import postrider.store.event.EventStore;
import postrider.store.event.ExpiringEvents;
import postrider.store.event.ExpiringEvents.Found;
import postrider.store.list.ListPage;

/**
 * Walks one minute's events that have a retention of their own, in rounds, until none has its data.
 * The round after the one that removes an event's data scrubs it, when no sender can still have it.
 */
@Singleton
record ExpireStep(
    ExpiringEvents expiring,
    EventStore events,
    DeliveryStore deliveries,
    EndpointCache endpoints,
    Scrubber scrubber,
    Jobs jobs,
    SetAside setAside,
    Shares shares,
    Parallel parallel,
    Settings settings,
    Clock clock)
    implements Step<Task.Expire> {
  /** So a project's steps see to about 2,000 deliveries a second. */
  private static final int DELIVERIES_IN_TURN = 50;

  /** An event, and those of its deliveries that have a row, all finished. */
  private record Idle(Arrival arrival, Set<DeliveryId> finished) {}

  @Override
  public Class<Task.Expire> kind() {
    return Task.Expire.class;
  }

  /** The place is the last event that is done, and the last delivery decided of the one after. */
  @Override
  public Progress run(Job job, Task.Expire task, String checkpoint, Deadline deadline) {
    ProjectId project = requireNonNull(job.project());
    try {
      return UnreadableRow.reading(() -> page(project, task, Rounds.of(checkpoint)));
    } catch (UnreadableRow e) {
      setAside.alarm(project, e);
      return new Progress(Tally.NONE, checkpoint, SetAside.PATIENCE);
    }
  }

  private Progress page(ProjectId project, Task.Expire task, Rounds before) {
    String[] place = (before.place() + " ").split(" ", -1);
    EndpointCache.Reading reading = endpoints.read(List.of(project));
    int width = Math.max(1, reading.activeIn(project));
    ListPage<Found> page =
        expiring.of(project, task, before.number(), place[0], Math.max(1, BUDGET / (2 * width)));
    if (!scrub(page.items().stream().filter(Found::isLeftToScrub).map(Found::event).toList())) {
      return before.to(before.place(), Tally.NONE, BUDGET);
    }
    List<Event> open =
        page.items().stream().filter(one -> !one.isLeftToScrub()).map(Found::event).toList();
    Rounds rounds = before.changing(!open.isEmpty());
    Optional<Route> stopped =
        removeData(project, open, Router.after(reading, place[1]), rounds.number());
    if (stopped.isPresent()) {
      String below = lastBefore(stopped.get().event(), open, place[0]);
      return rounds.to(below + " " + stopped.get().stoppedAt(), Tally.NONE, BUDGET);
    }
    String next = page.nextCursor();
    return (next == null ? rounds.end(Tally.NONE, rest(task)) : rounds.to(next, Tally.NONE, 0))
        .in(
            Line.BULK_READING.times(
                1 + Math.min(BUDGET, page.items().size() * width) / DELIVERIES_IN_TURN));
  }

  /** False if more is left of them than one step may remove. */
  private boolean scrub(List<Event> erased) {
    int share = BUDGET / Math.max(1, erased.size());
    return !parallel
        .map(erased, event -> scrubber.scrub(event.project(), event.key(), share))
        .contains(share);
  }

  /**
   * Takes it from those whose deliveries have finished. A delivery may have no row yet, so only the
   * router can tell. Returns the route at which content filters have used up the step, if they
   * have.
   */
  private Optional<Route> removeData(
      ProjectId project, List<Event> open, Router router, int round) {
    var done = new ArrayList<Event>();
    var unsent = new ArrayList<Route>();
    Optional<Route> stopped = Optional.empty();
    for (Idle one : parallel.map(open, this::idle).stream().flatMap(Optional::stream).toList()) {
      Event event = one.arrival().event();
      if (event.heading().erased()) {
        // The index lags, or this step was done before. With this round's mark, the next finds it.
        done.add(event);
        continue;
      }
      Route route = router.apply(one.arrival());
      if (event.takesDeliveriesAt(clock.instant())
          && !route.deliveries().allMatch(one.finished()::contains)) {
        unsent.add(route);
      } else if (route.stoppedAt() == null) {
        done.add(event);
      } else {
        stopped = Optional.of(route);
        break;
      }
    }
    parallel.each(done, event -> expiring.removeData(event, round));
    fanOut(project, unsent);
    return stopped;
  }

  /** Empty if it has a pending delivery, or is gone. */
  private Optional<Idle> idle(Event event) {
    List<Delivery> own =
        deliveries.of(event.project(), event.key()).stream().map(StoredDelivery::delivery).toList();
    if (own.stream().anyMatch(one -> one.status() == DeliveryStatus.PENDING)) {
      return Optional.empty();
    }
    return events
        .arrival(event.project(), event.heading().id(), event.key())
        .map(
            arrival ->
                new Idle(arrival, own.stream().map(Delivery::id).collect(Collectors.toSet())));
  }

  /**
   * Fan-out is late, has lost them, or overlapped a change of an endpoint. Only to wait could keep
   * their data for the whole of the usual retention.
   */
  private void fanOut(ProjectId project, List<Route> unsent) {
    if (!unsent.isEmpty() && !jobs.store().isSpreading(project)) {
      jobs.spread(
          project,
          unsent.stream().map(Route::event).toList(),
          Line.spread(shares, unsent.stream().mapToInt(route -> route.endpoints().size()).sum()));
    }
  }

  private static String lastBefore(Event event, List<Event> page, String start) {
    int index = page.stream().map(Event::key).toList().indexOf(event.key());
    return index == 0 ? start : page.get(index - 1).key().value();
  }

  /** It grows, so that a month's pause of an endpoint costs under 80 rounds. */
  private Duration rest(Task.Expire task) {
    return Collections.max(
        List.of(settings.indexLag(), Duration.between(task.due(), clock.instant()).dividedBy(10)));
  }
}
