package postrider.jobs;

import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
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
    Parallel parallel)
    implements Step<Task.Replay> {
  private static final Duration TIME_FOR_PAGE = Duration.ofSeconds(30);

  /** An event, and whether the endpoint's filters and the replay's own let it through. */
  private record Checked(Event event, boolean wanted) {}

  /** The position is the last finished event's key. A replay of ids counts the finished ones. */
  @Override
  public Progress run(Task.Replay task, StepContext context) {
    ProjectId project = context.project();
    Optional<Endpoint> endpoint =
        endpoints.find(project, task.endpoint()).filter(found -> found.disabledAt() == null);
    if (endpoint.isEmpty()) {
      return Progress.DONE;
    }
    Period period = task.period();
    // A replay of ids reads no index, so it needs no second scan.
    IndexScan scan = IndexScan.of(context, period == null ? Instant.EPOCH : period.until());
    int from = period == null && !scan.position().isEmpty() ? Integer.parseInt(scan.position()) : 0;
    List<EventId> ids = task.eventIds().stream().skip(from).toList();
    List<Event> read =
        period == null
            ? parallel.map(ids, id -> events.find(project, id)).stream()
                .flatMap(found -> found.map(StoredEvent::event).stream())
                .toList()
            : events.acceptedIn(
                project, scan.covering(period), scan.position(), BUDGET, context.now());
    List<Checked> page = check(task, endpoint.get(), read, context.deadline());
    JobCounts counts = replay(task, scan, page);
    if (page.size() == read.size() && read.size() < BUDGET) {
      return scan.after(Progress.to(null, counts));
    }
    Event last = page.get(page.size() - 1).event();
    String count = Integer.toString(from + 1 + ids.indexOf(last.header().id()));
    String next = period == null ? count : last.key().value();
    return scan.after(Progress.to(next, counts));
  }

  private JobCounts replay(Task.Replay task, IndexScan scan, List<Checked> page) {
    List<Event> wanted = page.stream().filter(Checked::wanted).map(Checked::event).toList();
    Map<EventKey, ErrorCode> unsendable = unsendableAmong(scan.context().project(), wanted);
    Queue<JobCounts> counts = new ConcurrentLinkedQueue<>();
    var sendable = new ArrayList<Event>();
    for (Checked one : page) {
      Event event = one.event();
      ErrorCode cause =
          event.header().erased() ? ErrorCode.EVENT_ERASED : unsendable.get(event.key());
      cause = event.isServedAt(scan.context().now()) ? cause : ErrorCode.EVENT_EXPIRED;
      if (one.wanted() && cause == null) {
        sendable.add(event);
      } else if (one.wanted() || task.period() == null || !event.header().type().isService()) {
        // An unwanted service event is not counted as skipped, because nobody published it and so
        // nobody misses it.
        counts.add(JobCounts.skipping(cause == null ? "filtered" : cause.code()));
      }
    }
    transitions.writeAll(
        sendable,
        event -> {
          StoredDelivery stored = deliver(scan, task, event);
          Delivery delivery = stored.delivery();
          boolean own = scan.mark().equals(stored.job());
          counts.add(own ? JobCounts.of(1) : JobCounts.skipping(delivery.status().code()));
          return Optional.of(delivery).filter(one -> own && one.isUntouched()).map(Transition::to);
        });
    return JobCounts.sum(counts.stream());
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

  /** Checks the events in order, until the content filter's budget is used up. */
  private List<Checked> check(
      Task.Replay task, Endpoint endpoint, List<Event> read, Deadline deadline) {
    var checked = new ArrayList<Checked>();
    long steps = 0;
    for (Event event : read) {
      boolean wanted = endpoint.wants(event.header());
      Optional<String> filter = endpoint.filterFor(event.header());
      if (wanted && filter.isPresent() && !event.header().erased()) {
        if (steps > 0 && (steps >= ContentEvaluator.MAX_STEPS || !deadline.allows(TIME_FOR_PAGE))) {
          break;
        }
        Optional<ContentEvaluator> evaluator =
            events
                .routable(event.project(), event.header().id(), event.key())
                .map(found -> new ContentEvaluator(found.envelope()));
        wanted = evaluator.filter(own -> own.passes(filter)).isPresent();
        steps += evaluator.map(ContentEvaluator::steps).orElse(1L);
      }
      boolean asked = task.types() == null || task.types().matches(event.header().type());
      checked.add(new Checked(event, wanted && asked));
    }
    return checked;
  }

  private StoredDelivery deliver(IndexScan scan, Task.Replay task, Event event) {
    Job job = scan.context().job();
    Instant now = scan.context().now();
    Delivery fresh = Delivery.of(event, new DeliveryId(event.key(), task.endpoint()), now);
    StoredDelivery first = transitions.create(event, fresh, scan.mark());
    // A delivery that succeeded after the job began may be this job's own.
    boolean again =
        task.includeDelivered()
            && first.delivery().state() instanceof State.Delivered delivered
            && !delivered.at().isAfter(job.createdAt());
    DeliveryId second = fresh.id().sentAgainBy(job.digits());
    return again ? transitions.create(event, Delivery.of(event, second, now), scan.mark()) : first;
  }
}
