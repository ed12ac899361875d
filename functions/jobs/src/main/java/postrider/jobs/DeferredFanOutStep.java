package postrider.jobs;

import static java.util.Objects.requireNonNull;

import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import postrider.core.admission.TenantLimits;
import postrider.core.delivery.Route;
import postrider.core.delivery.Source;
import postrider.core.id.ProjectId;
import postrider.core.job.Job;
import postrider.core.job.JobCounts;
import postrider.core.job.JobRateLimit;
import postrider.core.job.Progress;
import postrider.core.job.Task;
import postrider.runtime.Deadline;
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

  @Override
  public Class<Task.DeferredFanOut> kind() {
    return Task.DeferredFanOut.class;
  }

  /**
   * The checkpoint holds the number of finished events, and the last queued delivery of the next
   * event.
   */
  @Override
  public Progress run(Job job, Task.DeferredFanOut task, String checkpoint, Deadline deadline) {
    ProjectId project = requireNonNull(job.project());
    String[] position = (checkpoint.isEmpty() ? "0 " : checkpoint).split(" ", -1);
    int done = Integer.parseInt(position[0]);
    List<Task.DeferredFanOut.Entry> rest = task.events().subList(done, task.events().size());
    var routes = new ArrayList<Route>();
    int read = 0;
    try {
      var router = Router.after(endpoints.read(List.of(project)), position[1]);
      // Reading an event reads its payload, so this reads few more events than the batch needs.
      for (int count = 1;
          read < rest.size()
              && DeliveryBatch.of(routes, limits.maxPerStep()).size() < limits.maxPerStep()
              && routes.stream().allMatch(route -> route.stoppedAt() == null);
          count *= 2) {
        List<Task.DeferredFanOut.Entry> next =
            rest.subList(read, Math.min(rest.size(), read + count));
        UnreadableRow.reading(
                () -> parallel.map(next, one -> events.routable(project, one.id(), one.key())))
            .forEach(routable -> routable.map(router).ifPresent(routes::add));
        read += next.size();
      }
    } catch (UnreadableRow e) {
      quarantine.alarm(project, e);
      return new Progress(JobCounts.NONE, checkpoint, Quarantine.RETRY_INTERVAL);
    }
    DeliveryBatch batch = DeliveryBatch.of(routes, limits.maxPerStep());
    JobRateLimit rateLimit = JobRateLimit.deferredFanOut(limits, batch.size());
    if (!fanOut.queue(batch.routes(), Source.SLOW).isEmpty()) {
      return Progress.to(checkpoint, JobCounts.NONE).in(rateLimit);
    }
    int finished =
        batch.finished() == routes.size()
            ? read
            : rest.stream()
                .map(Task.DeferredFanOut.Entry::key)
                .toList()
                .indexOf(routes.get(batch.finished()).event().key());
    return Progress.to(
            finished == rest.size() ? null : (done + finished) + " " + batch.after(),
            JobCounts.of(batch.size()))
        .in(rateLimit);
  }
}
