package postrider.jobs;

import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import postrider.core.admission.TenantLimits;
import postrider.core.delivery.Route;
import postrider.core.delivery.Source;
import postrider.core.id.EventKey;
import postrider.core.id.ProjectId;
import postrider.core.job.JobCounts;
import postrider.core.job.JobRateLimit;
import postrider.core.job.Progress;
import postrider.core.job.Task;
import postrider.core.job.Task.DeferredFanOut.Entry;
import postrider.runtime.Parallel;
import postrider.service.routing.FanOut;
import postrider.service.routing.Quarantine;
import postrider.service.routing.Router;
import postrider.store.UnreadableRow;
import postrider.store.endpoint.EndpointCache;
import postrider.store.event.EventStore;

/** Queues the first attempts of bursts, and of events with many endpoints, one batch at a time. */
@Singleton
record DeferredFanOutStep(
    EventStore events,
    EndpointCache endpoints,
    FanOut fanOut,
    Quarantine quarantine,
    TenantLimits limits,
    Parallel parallel)
    implements Step<Task.DeferredFanOut> {

  /**
   * Where the next step goes on.
   *
   * @param finished how many events are finished
   * @param after the last queued delivery of the next event
   */
  record Checkpoint(int finished, String after) implements Position {}

  @Override
  public Progress run(Task.DeferredFanOut task, StepContext context) {
    ProjectId project = context.project();
    var at = Position.parse(context.checkpoint(), Checkpoint.class);
    List<Entry> rest = task.events().subList(at.finished(), task.events().size());
    var routes = new ArrayList<Route>();
    int read = 0;
    try {
      var router = Router.after(endpoints.read(List.of(project)), at.after());
      // Reading an event reads its payload, so this reads few more events than the batch needs.
      for (int count = 1;
          read < rest.size()
              && DeliveryBatch.of(routes, limits.maxPerStep()).size() < limits.maxPerStep()
              && routes.stream().allMatch(route -> route.stoppedAt() == null);
          count *= 2) {
        List<Entry> next = rest.subList(read, Math.min(rest.size(), read + count));
        UnreadableRow.reading(
                () -> parallel.map(next, one -> events.routable(project, one.id(), one.key())))
            .forEach(routable -> routable.map(router).ifPresent(routes::add));
        read += next.size();
      }
    } catch (UnreadableRow e) {
      quarantine.alarm(project, e);
      return new Progress(JobCounts.NONE, context.checkpoint(), Quarantine.RETRY_INTERVAL);
    }
    DeliveryBatch batch = DeliveryBatch.of(routes, limits.maxPerStep());
    JobRateLimit rateLimit = JobRateLimit.deferredFanOut(limits, batch.size());
    if (!fanOut.queue(batch.routes(), Source.SLOW).isEmpty()) {
      return Progress.to(context.checkpoint(), JobCounts.NONE).in(rateLimit);
    }
    List<EventKey> keys = rest.stream().map(Entry::key).toList();
    int finished =
        batch.finished() == routes.size()
            ? read
            : keys.indexOf(routes.get(batch.finished()).event().key());
    String next = new Checkpoint(at.finished() + finished, batch.after()).text();
    return Progress.to(finished == rest.size() ? null : next, JobCounts.of(batch.size()))
        .in(rateLimit);
  }
}
