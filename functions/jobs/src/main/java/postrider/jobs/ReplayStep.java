package postrider.jobs;

import static java.util.Objects.requireNonNull;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import postrider.core.ErrorCode;
import postrider.core.Period;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.State;
import postrider.core.delivery.Transition;
import postrider.core.endpoint.Endpoint;
import postrider.core.event.Event;
import postrider.core.id.DeliveryId;
import postrider.core.id.EventId;
import postrider.core.id.EventKey;
import postrider.core.id.ProjectId;
import postrider.core.job.Job;
import postrider.core.job.JobCounts;
import postrider.core.job.Progress;
import postrider.core.job.Task;
import postrider.runtime.Deadline;
import postrider.runtime.Parallel;
import postrider.runtime.settings.Settings;
import postrider.service.delivery.Transitions;
import postrider.service.routing.ContentEvaluator;
import postrider.store.delivery.StoredDelivery;
import postrider.store.endpoint.EndpointStore;
import postrider.store.erasure.ErasedEvents;
import postrider.store.erasure.ErasureMarkers;
import postrider.store.event.EventStore;
import postrider.store.event.StoredEvent;

/** Scans past events, and delivers to one endpoint those that it wants and has not had. */
@Singleton
record ReplayStep(
    EndpointStore endpoints,
    EventStore events,
    ErasureMarkers erasures,
    ErasedEvents erased,
    Transitions transitions,
    Parallel parallel,
    Settings settings,
    Clock clock)
    implements Step<Task.Replay> {
  private static final Duration TIME_FOR_PAGE = Duration.ofSeconds(30);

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
      return Progress.to(null, JobCounts.NONE);
    }
    IndexScan scan = IndexScan.of(job, checkpoint, settings.indexLag());
    Period period = task.period();
    int from = period == null && !scan.position().isEmpty() ? Integer.parseInt(scan.position()) : 0;
    List<Event> read =
        period != null
            ? events.acceptedIn(
                project, scan.covering(period), scan.position(), BUDGET, clock.instant())
            : parallel
                .map(
                    task.eventIds().stream().skip(from).toList(),
                    id -> events.find(project, id).map(StoredEvent::event))
                .stream()
                .flatMap(Optional::stream)
                .toList();
    var leftOut = new HashSet<EventKey>();
    List<Event> page = read.subList(0, applyFilter(endpoint.get(), read, leftOut, deadline));
    Predicate<Event> isWanted =
        event ->
            endpoint.get().wants(event.header())
                && (task.types() == null || task.types().matches(event.header().type()))
                && !leftOut.contains(event.key());
    Map<EventKey, ErrorCode> unsendable =
        unsendableAmong(project, page.stream().filter(isWanted).toList());
    Queue<JobCounts> perEvent = new ConcurrentLinkedQueue<>();
    transitions.writeAll(
        page,
        event -> {
          boolean wanted = isWanted.test(event);
          // An unwanted service event is not counted as skipped, because nobody published it and so
          // nobody misses it.
          if (!wanted && period != null && event.header().type().isService()) {
            return Optional.empty();
          }
          if (!event.isServedAt(clock.instant())) {
            perEvent.add(JobCounts.skipping(ErrorCode.EVENT_EXPIRED.code()));
            return Optional.empty();
          }
          ErrorCode cause =
              event.header().erased() ? ErrorCode.EVENT_ERASED : unsendable.get(event.key());
          if (cause != null) {
            perEvent.add(JobCounts.skipping(cause.code()));
            return Optional.empty();
          }
          if (!wanted) {
            perEvent.add(JobCounts.skipping("filtered"));
            return Optional.empty();
          }
          StoredDelivery stored = deliver(scan, task, event);
          boolean own = scan.mark().equals(stored.job());
          perEvent.add(
              own ? JobCounts.of(1) : JobCounts.skipping(stored.delivery().status().code()));
          return Optional.of(stored.delivery())
              .filter(delivery -> own && delivery.isUntouched())
              .map(Transition::to);
        });
    JobCounts counts = JobCounts.sum(perEvent.stream());
    if (page.size() == read.size() && read.size() < BUDGET) {
      return period == null
          ? Progress.to(null, counts)
          : scan.end(counts, period.until(), clock.instant());
    }
    Event last = page.get(page.size() - 1);
    return period == null
        ? Progress.to(
            Integer.toString(
                from
                    + 1
                    + task.eventIds()
                        .subList(from, task.eventIds().size())
                        .indexOf(last.header().id())),
            counts)
        : scan.to(last.key().value(), counts, Progress.PACE);
  }

  /**
   * Only an event's own row tells whether an erasure covers it, so this reads every event that
   * could be covered.
   */
  private Map<EventKey, ErrorCode> unsendableAmong(ProjectId project, List<Event> page) {
    var ids = new LinkedHashMap<EventKey, EventId>();
    page.stream()
        .filter(event -> event.header().resource() != null)
        .forEach(event -> ids.put(event.key(), event.header().id()));
    return !ids.isEmpty() && erasures.hasAny(project) ? erased.unsendable(project, ids) : Map.of();
  }

  /**
   * Adds the events that fail the content filter to {@code leftOut}, until the filter's budget is
   * used up. Returns how many events it checked.
   */
  private int applyFilter(
      Endpoint endpoint, List<Event> page, Set<EventKey> leftOut, Deadline deadline) {
    long steps = 0;
    for (int i = 0; i < page.size(); i++) {
      Event event = page.get(i);
      Optional<String> filter = endpoint.filterFor(event.header());
      if (filter.isPresent() && !event.header().erased() && endpoint.wants(event.header())) {
        if (steps > 0 && (steps >= ContentEvaluator.MAX_STEPS || !deadline.allows(TIME_FOR_PAGE))) {
          return i;
        }
        Optional<ContentEvaluator> evaluator =
            events
                .routable(event.project(), event.header().id(), event.key())
                .map(found -> new ContentEvaluator(found.envelope()));
        if (evaluator.filter(own -> own.passes(filter)).isEmpty()) {
          leftOut.add(event.key());
        }
        steps += evaluator.map(ContentEvaluator::steps).orElse(1L);
      }
    }
    return page.size();
  }

  private StoredDelivery deliver(IndexScan scan, Task.Replay task, Event event) {
    Instant now = clock.instant();
    Delivery fresh = Delivery.of(event, new DeliveryId(event.key(), task.endpoint()), now);
    StoredDelivery first = transitions.create(event, fresh, scan.mark());
    // A delivery that succeeded after the job began may be this job's own.
    boolean again =
        task.includeDelivered()
            && first.delivery().state() instanceof State.Delivered delivered
            && !delivered.at().isAfter(scan.job().createdAt());
    return again
        ? transitions.create(
            event,
            Delivery.of(event, fresh.id().sentAgainBy(scan.job().digits()), now),
            scan.mark())
        : first;
  }
}
