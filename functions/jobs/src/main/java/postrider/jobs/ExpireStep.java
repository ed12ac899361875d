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
import postrider.core.delivery.DeliveryStatus;
import postrider.core.delivery.Route;
import postrider.core.event.Event;
import postrider.core.event.RoutableEvent;
import postrider.core.id.DeliveryId;
import postrider.core.id.EventKey;
import postrider.core.id.ProjectId;
import postrider.core.job.JobCounts;
import postrider.core.job.JobRateLimit;
import postrider.core.job.Progress;
import postrider.core.job.Task;
import postrider.runtime.Parallel;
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
import postrider.store.job.JobStore;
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
    JobStore jobStore,
    Quarantine quarantine,
    Parallel parallel,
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

  /** The last finished event of this round, and the last routed delivery of the next event. */
  record Checkpoint(String event, String after) implements Position {}

  @Override
  public Progress run(Task.Expire task, StepContext context) {
    RepeatedScan scan = RepeatedScan.of(context.checkpoint());
    try {
      return UnreadableRow.reading(() -> page(task, context, scan));
    } catch (UnreadableRow e) {
      quarantine.alarm(context.project(), e);
      return new Progress(JobCounts.NONE, context.checkpoint(), Quarantine.RETRY_INTERVAL)
          .in(rateLimitOf(scan.number(), WORK_PER_EVENT));
    }
  }

  private Progress page(Task.Expire task, StepContext context, RepeatedScan before) {
    ProjectId project = context.project();
    var at = Position.parse(before.position(), Checkpoint.class);
    EndpointCache.Reading reading = endpoints.read(List.of(project));
    int width = Math.max(1, reading.activeIn(project));
    Router router = Router.after(reading, at.after());
    ListPage<Found> page = expiring.of(project, task, before.number(), at.event(), BUDGET / 2);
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
      List<Read> erased = some.stream().filter(Read::isLeftToPurge).toList();
      List<Integer> written =
          parallel.map(
              erased,
              one -> purger.purge(project, one.event().key(), one.deliveries(), budgetPerEvent));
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
        List<EventKey> keys = page.items().stream().map(one -> one.event().key()).toList();
        int index = keys.indexOf(stopped.get().event().key());
        String last = index == 0 ? at.event() : keys.get(index - 1).value();
        reached = new Checkpoint(last, requireNonNull(stopped.get().stoppedAt())).text();
        break;
      }
      reached = some.get(some.size() - 1).event().key().value();
      left = left.subList(some.size(), left.size());
    }
    String next = left.isEmpty() ? page.nextCursor() : reached;
    // The wait grows, so that an endpoint that is paused for a month costs under 80 rounds.
    Duration overdue = Duration.between(task.due(), clock.instant());
    Duration wait = Collections.max(List.of(context.indexLag(), overdue.dividedBy(10)));
    return next == null
        ? scan.end(JobCounts.NONE, wait).in(rateLimitOf(scan.number() + 1, work))
        : scan.to(next, JobCounts.NONE, 0).in(rateLimitOf(scan.number(), work));
  }

  private static JobRateLimit rateLimitOf(int round, long work) {
    return JobRateLimit.expire(round, Duration.ofSeconds(work).dividedBy(WORK_PER_STEP));
  }

  private Read read(Found found) {
    Event event = found.event();
    return new Read(event, found.isLeftToPurge(), deliveries.of(event.project(), event.key()));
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
    // Their fan-out is late, was lost, or overlapped a change of an endpoint. Just waiting could
    // keep their data for the whole default retention.
    if (!unsent.isEmpty() && !jobStore.hasDeferredFanOut(project)) {
      jobs.deferredFanOut(unsent);
    }
    return stopped;
  }

  /** Returns empty if the event has a pending delivery, or is gone. */
  private Optional<Idle> idle(Read read) {
    Event event = read.event();
    List<Delivery> stored = read.deliveries().stream().map(StoredDelivery::delivery).toList();
    if (stored.stream().anyMatch(one -> one.status() == DeliveryStatus.PENDING)) {
      return Optional.empty();
    }
    Set<DeliveryId> finished = stored.stream().map(Delivery::id).collect(Collectors.toSet());
    return events
        .routable(event.project(), event.header().id(), event.key())
        .map(routable -> new Idle(routable, finished));
  }
}
