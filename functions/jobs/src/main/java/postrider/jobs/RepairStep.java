package postrider.jobs;

import static java.util.Objects.requireNonNullElse;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;
import postrider.core.Period;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.Route;
import postrider.core.delivery.Transition;
import postrider.core.event.Event;
import postrider.core.id.ProjectId;
import postrider.core.job.Job;
import postrider.core.job.JobCounts;
import postrider.core.job.Progress;
import postrider.core.job.Task;
import postrider.runtime.Deadline;
import postrider.runtime.Parallel;
import postrider.runtime.settings.Settings;
import postrider.service.delivery.Transitions;
import postrider.service.routing.Quarantine;
import postrider.service.routing.Router;
import postrider.store.UnreadableRow;
import postrider.store.delivery.StoredDelivery;
import postrider.store.endpoint.EndpointCache;
import postrider.store.event.EventStore;
import postrider.store.list.ListPage;
import postrider.store.project.ProjectStore;

/**
 * Scans each project's events of a period, and fans them out again. A project that cannot be read
 * is left to its own repair job, which waits until it can.
 */
@Singleton
record RepairStep(
    ProjectStore projects,
    EventStore events,
    EndpointCache endpoints,
    Transitions transitions,
    Quarantine quarantine,
    Parallel parallel,
    Settings settings,
    Clock clock)
    implements Step<Task.Repair> {
  /** What checking a project takes from the budget, even if it has no events. */
  private static final int COST_PER_PROJECT = 5;

  private static final Duration TIME_FOR_PAGE = Duration.ofSeconds(20);

  /**
   * How far the scan has come. Empty text means "none".
   *
   * @param projects the cursor of the projects that come after this one
   * @param below the key of the last finished event
   * @param after the last finished delivery of the next event
   */
  record Checkpoint(String projects, String project, String below, String after) {
    static Checkpoint parse(String checkpoint) {
      String[] parts = (checkpoint + "   ").split(" ", -1);
      return new Checkpoint(parts[0], parts[1], parts[2], parts[3]);
    }

    String checkpoint() {
      return projects + " " + project + " " + below + " " + after;
    }
  }

  /**
   * The result of one page of a project's events.
   *
   * @param below where the next page starts, or null if there is none
   * @param cost what it takes from the budget
   */
  private record Page(JobCounts counts, @Nullable String below, String after, int cost) {}

  @Override
  public Class<Task.Repair> kind() {
    return Task.Repair.class;
  }

  @Override
  public Progress run(Job job, Task.Repair task, String checkpoint, Deadline deadline) {
    IndexScan scan = IndexScan.of(job, checkpoint, settings.indexLag());
    Period period = scan.covering(task.period());
    Checkpoint position = Checkpoint.parse(scan.position());
    JobCounts counts = JobCounts.NONE;
    for (int left = BUDGET; left > 0 && deadline.allows(TIME_FOR_PAGE); left -= COST_PER_PROJECT) {
      if (position.project().isEmpty()) {
        position =
            job.project() == null
                ? nextProject(position)
                : new Checkpoint("", job.project().value(), "", "");
      }
      if (!position.project().isEmpty()) {
        var project = new ProjectId(position.project());
        Page page;
        try {
          page = repair(project, period, position, left, scan.mark());
        } catch (UnreadableRow e) {
          if (job.project() != null) {
            quarantine.alarm(project, e);
            return scan.to(position.checkpoint(), counts, Quarantine.RETRY_INTERVAL);
          }
          quarantine.add(project, period, e);
          page = new Page(JobCounts.skipping("project_set_aside"), null, "", 0);
        }
        counts = counts.plus(page.counts());
        left -= page.cost();
        position =
            page.below() == null
                ? new Checkpoint(position.projects(), "", "", "")
                : new Checkpoint(
                    position.projects(), position.project(), page.below(), page.after());
      }
      if (position.project().isEmpty() && position.projects().isEmpty()) {
        return scan.end(counts, period.until(), clock.instant());
      }
    }
    return scan.to(position.checkpoint(), counts, Progress.PACE);
  }

  private Checkpoint nextProject(Checkpoint position) {
    ListPage<ProjectId> next = projects.nextId(position.projects());
    return new Checkpoint(
        requireNonNullElse(next.nextCursor(), ""),
        next.items().stream().map(ProjectId::value).findAny().orElse(""),
        "",
        "");
  }

  private Page repair(
      ProjectId project, Period period, Checkpoint position, int budget, String mark) {
    Instant now = clock.instant();
    EndpointCache.Reading reading = endpoints.read(List.of(project));
    int width = UnreadableRow.reading(() -> reading.activeIn(project));
    int limit = Math.max(1, budget / Math.max(1, width));
    List<Event> page =
        UnreadableRow.reading(
            () -> events.acceptedIn(project, period, position.below(), limit, now));
    // An event that was accepted under a shorter retention has expired sooner, and so have its
    // deliveries.
    List<Event> served = page.stream().filter(event -> event.isServedAt(now)).toList();
    List<Route> routes =
        UnreadableRow.reading(
                () ->
                    parallel.map(
                        served,
                        event -> events.routable(project, event.header().id(), event.key())))
            .stream()
            .flatMap(Optional::stream)
            .map(Router.after(reading, position.after()))
            .toList();
    DeliveryBatch batch = DeliveryBatch.of(routes, budget);
    JobCounts counts = UnreadableRow.reading(() -> create(batch, mark));
    if (batch.finished() < routes.size()) {
      String below =
          batch.finished() == 0
              ? position.below()
              : routes.get(batch.finished() - 1).event().key().value();
      return new Page(counts, below, batch.after(), budget);
    }
    return new Page(
        counts,
        page.size() < limit ? null : page.get(limit - 1).key().value(),
        "",
        Math.max(page.size(), batch.size()));
  }

  private JobCounts create(DeliveryBatch batch, String mark) {
    Queue<JobCounts> counts = new ConcurrentLinkedQueue<>();
    transitions.writeAll(
        batch.routes().stream()
            .flatMap(route -> route.deliveries().map(id -> Map.entry(route.event(), id)))
            .toList(),
        one -> {
          Delivery fresh = Delivery.of(one.getKey(), one.getValue(), clock.instant());
          StoredDelivery stored = transitions.create(one.getKey(), fresh, mark);
          counts.add(mark.equals(stored.job()) ? JobCounts.of(1) : JobCounts.skipping("exists"));
          if (stored.delivery().isAbandonedAt(clock.instant())) {
            // Its manifest may be gone, for example after a restore. Any write adds the row to the
            // sweeper's index.
            var unused = transitions.perform(stored, Transition.to(stored.delivery()));
          }
          // Any other pending delivery has had a message, and the sweeper watches it.
          return Optional.of(stored.delivery()).filter(Delivery::isUntouched).map(Transition::to);
        });
    return JobCounts.sum(counts.stream());
  }
}
