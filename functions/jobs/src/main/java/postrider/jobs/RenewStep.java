package postrider.jobs;

import jakarta.inject.Singleton;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.delivery.Transition;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.core.job.Job;
import postrider.core.job.JobCounts;
import postrider.core.job.JobRateLimit;
import postrider.core.job.Progress;
import postrider.core.job.Task;
import postrider.runtime.Deadline;
import postrider.runtime.Parallel;
import postrider.service.delivery.Transitions;
import postrider.service.job.Jobs;
import postrider.store.backlog.Backlog;
import postrider.store.delivery.StoredDelivery;
import postrider.store.list.ListPage;

/**
 * Scans the backlogs of all projects. It makes sure that each delivery's event is kept long enough,
 * and that each backlog has its release job.
 */
@Singleton
record RenewStep(
    Backlog backlog, Transitions transitions, Jobs jobs, DeliveryPolicy policy, Parallel parallel)
    implements Step<Task.Renew> {
  @Override
  public Class<Task.Renew> kind() {
    return Task.Renew.class;
  }

  @Override
  public Progress run(Job job, Task.Renew task, String checkpoint, Deadline deadline) {
    ListPage<StoredDelivery> page = backlog.ofAllProjects(checkpoint, BUDGET);
    // Saving a delivery extends its event's life.
    transitions.performAll(
        page.items().stream()
            .filter(
                stored ->
                    stored.delivery().needsEventUntil(policy).isAfter(stored.eventKeptUntil()))
            .toList(),
        delivery -> Optional.of(Transition.quiet(delivery)));
    Map<ProjectId, List<EndpointId>> endpoints =
        page.items().stream()
            .map(StoredDelivery::delivery)
            .collect(
                Collectors.groupingBy(
                    Delivery::project,
                    LinkedHashMap::new,
                    Collectors.mapping(one -> one.id().endpoint(), Collectors.toList())));
    parallel.each(
        List.copyOf(endpoints.entrySet()),
        ofProject ->
            jobs.keepReleasing(
                ofProject.getKey(), ofProject.getValue(), JobRateLimit.backlogRelease(0)));
    return Progress.to(page.nextCursor(), JobCounts.of(page.items().size()));
  }
}
