package postrider.jobs;

import static java.util.Objects.requireNonNullElse;

import jakarta.inject.Singleton;
import java.time.Clock;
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
import postrider.core.job.JobCounts;
import postrider.core.job.Progress;
import postrider.core.job.Task;
import postrider.runtime.Parallel;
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
    Clock clock)
    implements Step<Task.Repair> {

  /**
   * How far the scan has come. Empty text means "none".
   *
   * @param projects the cursor of the projects that come after this one
   * @param below the key of the last finished event
   * @param after the last finished delivery of the next event
   */
  record Checkpoint(String projects, String project, String below, String after)
      implements Position {
    String within(String nextBelow, String nextAfter) {
      return new Checkpoint(projects, project, nextBelow, nextAfter).text();
    }

    /** Returns null after the last project. */
    @Nullable String afterProject() {
      return projects.isEmpty() ? null : new Checkpoint(projects, "", "", "").text();
    }
  }

  @Override
  public Progress run(Task.Repair task, StepContext context) {
    IndexScan scan = IndexScan.of(context, task.period().until());
    return scan.after(
        Page.fillStep(
            scan.position(),
            context.deadline(),
            (position, budget) -> page(scan, scan.covering(task.period()), position, budget)));
  }

  private Page page(IndexScan scan, Period period, String position, int budget) {
    ProjectId only = scan.context().job().project();
    Checkpoint at = inProject(Position.parse(position, Checkpoint.class), only);
    if (at.project().isEmpty()) {
      return new Page(Progress.to(at.afterProject(), JobCounts.NONE), 0);
    }
    var project = new ProjectId(at.project());
    try {
      return UnreadableRow.reading(() -> repair(project, period, at, budget, scan.mark()));
    } catch (UnreadableRow e) {
      if (only != null) {
        quarantine.alarm(project, e);
        return new Page(new Progress(JobCounts.NONE, at.text(), Quarantine.RETRY_INTERVAL), budget);
      }
      quarantine.add(project, period, e);
      return new Page(Progress.to(at.afterProject(), JobCounts.skipping("project_set_aside")), 0);
    }
  }

  /** Moves a position that is between two projects to the start of the next, if there is one. */
  private Checkpoint inProject(Checkpoint at, @Nullable ProjectId only) {
    if (!at.project().isEmpty()) {
      return at;
    }
    ListPage<ProjectId> next =
        only == null ? projects.nextId(at.projects()) : new ListPage<>(List.of(only), null);
    String project = next.items().stream().map(ProjectId::value).findAny().orElse("");
    return new Checkpoint(requireNonNullElse(next.nextCursor(), ""), project, "", "");
  }

  private Page repair(ProjectId project, Period period, Checkpoint at, int budget, String mark) {
    Instant now = clock.instant();
    EndpointCache.Reading reading = endpoints.read(List.of(project));
    int limit = Math.max(1, budget / Math.max(1, reading.activeIn(project)));
    List<Event> page = events.acceptedIn(project, period, at.below(), limit, now);
    // An event that was accepted under a shorter retention may have expired already, together with
    // its deliveries.
    List<Event> served = page.stream().filter(event -> event.isServedAt(now)).toList();
    List<Route> routes =
        parallel.map(served, one -> events.routable(project, one.header().id(), one.key())).stream()
            .flatMap(Optional::stream)
            .map(Router.after(reading, at.after()))
            .toList();
    DeliveryBatch batch = DeliveryBatch.of(routes, budget);
    JobCounts counts = create(batch, mark);
    if (batch.finished() < routes.size()) {
      String below =
          batch.finished() == 0
              ? at.below()
              : routes.get(batch.finished() - 1).event().key().value();
      return new Page(Progress.to(at.within(below, batch.after()), counts), budget);
    }
    String next =
        page.size() < limit ? at.afterProject() : at.within(page.get(limit - 1).key().value(), "");
    return new Page(Progress.to(next, counts), Math.max(page.size(), batch.size()));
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
