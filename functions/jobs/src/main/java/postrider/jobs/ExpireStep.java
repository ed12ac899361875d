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
import postrider.core.admission.TenantLimits;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.DeliveryStatus;
import postrider.core.delivery.Route;
import postrider.core.event.Event;
import postrider.core.event.RoutableEvent;
import postrider.core.id.DeliveryId;
import postrider.core.id.ProjectId;
import postrider.core.job.Job;
import postrider.core.job.JobCounts;
import postrider.core.job.JobRateLimit;
import postrider.core.job.Progress;
import postrider.core.job.Task;
import postrider.runtime.Deadline;
import postrider.runtime.Parallel;
import postrider.runtime.settings.Settings;
import postrider.service.job.Jobs;
import postrider.service.routing.ContentEvaluator;
import postrider.service.routing.Quarantine;
import postrider.service.routing.Router;
import postrider.store.UnreadableRow;
import postrider.store.delivery.DeliveryStore;
import postrider.store.delivery.StoredDelivery;
import postrider.store.endpoint.EndpointCache;
import postrider.store.erasure.ExpiringEvents;
import postrider.store.erasure.ExpiringEvents.Found;
import postrider.store.event.EventStore;
import postrider.store.list.ListPage;

/**
 * Scans one minute's events that have their own retention, in rounds, until none has its data. One
 * round removes an event's data. The next purges the event, when no sender can still have that
 * data.
 */
@Singleton
record ExpireStep(
    ExpiringEvents expiring,
    EventStore events,
    DeliveryStore deliveries,
    EndpointCache endpoints,
    EventPurger purger,
    Jobs jobs,
    Quarantine quarantine,
    TenantLimits limits,
    Parallel parallel,
    Settings settings,
    Clock clock)
    implements Step<Task.Expire> {
  /**
   * The units of work that fill a step, and take one second of its job rate limit. Reading one
   * delivery is one unit.
   */
  private static final int WORK_PER_STEP = 2000;

  /** The work of reading an event and removing its data. */
  private static final int WORK_PER_EVENT = 4;

  /** How many endpoints the router checks for one unit of work. */
  private static final int ENDPOINTS_PER_UNIT = 50;

  /** The work of content filters that use up the router's budget. */
  private static final int WORK_OF_FILTER_BUDGET = WORK_PER_STEP / 5;

  private static final int MAX_AT_ONCE = 25;

  /** An event, and those of its deliveries that have a row. */
  private record Read(Event event, boolean isLeftToPurge, List<StoredDelivery> deliveries) {}

  /** An event, and those of its deliveries that have a row. All of these have finished. */
  private record Idle(RoutableEvent routable, Set<DeliveryId> finished) {}

  @Override
  public Class<Task.Expire> kind() {
    return Task.Expire.class;
  }

  /** The position holds the last finished event, and the last routed delivery of the next event. */
  @Override
  public Progress run(Job job, Task.Expire task, String checkpoint, Deadline deadline) {
    ProjectId project = requireNonNull(job.project());
    RepeatedScan scan = RepeatedScan.of(checkpoint);
    try {
      return UnreadableRow.reading(() -> page(project, task, scan));
    } catch (UnreadableRow e) {
      quarantine.alarm(project, e);
      return new Progress(
          JobCounts.NONE,
          checkpoint,
          Quarantine.RETRY_INTERVAL,
          rateLimitOf(scan.number(), WORK_PER_EVENT));
    }
  }

  private Progress page(ProjectId project, Task.Expire task, RepeatedScan before) {
    String[] position = (before.position() + " ").split(" ", -1);
    EndpointCache.Reading reading = endpoints.read(List.of(project));
    int width = Math.max(1, reading.activeIn(project));
    Router router = Router.after(reading, position[1]);
    ListPage<Found> page = expiring.of(project, task, before.number(), position[0], BUDGET / 2);
    // This many events roughly fill a step if each went to every endpoint.
    int atOnce = Math.max(1, Math.min(MAX_AT_ONCE, WORK_PER_STEP / width));
    List<Found> left = page.items();
    RepeatedScan scan = before;
    String reached = before.position();
    long work = 0;
    while (!left.isEmpty() && work < WORK_PER_STEP) {
      List<Read> some = parallel.map(left.subList(0, Math.min(atOnce, left.size())), this::read);
      work += some.stream().mapToInt(one -> WORK_PER_EVENT + one.deliveries().size()).sum();
      int budgetPerEvent = BUDGET / some.size();
      List<Integer> written =
          parallel.map(
              some.stream().filter(Read::isLeftToPurge).toList(),
              one -> purge(one, budgetPerEvent));
      work += written.stream().mapToLong(rows -> rows).sum() * WORK_PER_STEP / BUDGET;
      if (written.contains(budgetPerEvent)) {
        break;
      }
      List<Read> open = some.stream().filter(one -> !one.isLeftToPurge()).toList();
      scan = scan.changing(!open.isEmpty());
      List<Idle> idle = parallel.map(open, this::idle).stream().flatMap(Optional::stream).toList();
      long spent = router.spent(project);
      Optional<Route> stopped = removeData(project, idle, router, scan.number());
      work += (long) idle.size() * width / ENDPOINTS_PER_UNIT;
      work += (router.spent(project) - spent) * WORK_OF_FILTER_BUDGET / ContentEvaluator.MAX_STEPS;
      if (stopped.isPresent()) {
        reached =
            lastBefore(stopped.get().event(), page, position[0]) + " " + stopped.get().stoppedAt();
        break;
      }
      reached = some.get(some.size() - 1).event().key().value();
      left = left.subList(some.size(), left.size());
    }
    String next = left.isEmpty() ? page.nextCursor() : reached;
    return next == null
        ? scan.end(JobCounts.NONE, waitBetweenRounds(task)).in(rateLimitOf(scan.number() + 1, work))
        : scan.to(next, JobCounts.NONE, 0).in(rateLimitOf(scan.number(), work));
  }

  private static JobRateLimit rateLimitOf(int round, long work) {
    return JobRateLimit.expire(round, Duration.ofSeconds(work).dividedBy(WORK_PER_STEP));
  }

  private Read read(Found found) {
    Event event = found.event();
    return new Read(event, found.isLeftToPurge(), deliveries.of(event.project(), event.key()));
  }

  private int purge(Read read, int budget) {
    return purger.purge(read.event().project(), read.event().key(), read.deliveries(), budget);
  }

  /**
   * Removes the data of the events whose deliveries have all finished. Only the router can tell,
   * because a delivery may have no row yet. Returns the route at which content filters used up the
   * step's budget, if they did.
   */
  private Optional<Route> removeData(ProjectId project, List<Idle> idle, Router router, int round) {
    var done = new ArrayList<Event>();
    var unsent = new ArrayList<Route>();
    Optional<Route> stopped = Optional.empty();
    for (Idle one : idle) {
      Event event = one.routable().event();
      if (event.header().erased()) {
        // The index lags, or this step has run before. This round's mark lets the next round find
        // the event.
        done.add(event);
        continue;
      }
      Route route = router.apply(one.routable());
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

  /** Returns empty if the event has a pending delivery, or is gone. */
  private Optional<Idle> idle(Read read) {
    Event event = read.event();
    List<Delivery> stored = read.deliveries().stream().map(StoredDelivery::delivery).toList();
    if (stored.stream().anyMatch(one -> one.status() == DeliveryStatus.PENDING)) {
      return Optional.empty();
    }
    return events
        .routable(event.project(), event.header().id(), event.key())
        .map(
            routable ->
                new Idle(routable, stored.stream().map(Delivery::id).collect(Collectors.toSet())));
  }

  /**
   * Fans out events whose fan-out is late, was lost, or overlapped a change of an endpoint. Just
   * waiting could keep their data for the whole default retention.
   */
  private void fanOut(ProjectId project, List<Route> unsent) {
    if (!unsent.isEmpty() && !jobs.store().hasDeferredFanOut(project)) {
      jobs.deferredFanOut(
          project,
          unsent.stream().map(Route::event).toList(),
          JobRateLimit.deferredFanOut(
              limits, unsent.stream().mapToInt(route -> route.endpoints().size()).sum()));
    }
  }

  private static String lastBefore(Event event, ListPage<Found> page, String start) {
    var keys = page.items().stream().map(one -> one.event().key()).toList();
    int index = keys.indexOf(event.key());
    return index == 0 ? start : keys.get(index - 1).value();
  }

  /** The wait grows, so that an endpoint that is paused for a month costs under 80 rounds. */
  private Duration waitBetweenRounds(Task.Expire task) {
    return Collections.max(
        List.of(settings.indexLag(), Duration.between(task.due(), clock.instant()).dividedBy(10)));
  }
}
