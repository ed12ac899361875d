package postrider.jobs;

import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.delivery.Transition;
import postrider.core.job.Job;
import postrider.core.job.Line;
import postrider.core.job.Progress;
import postrider.core.job.Tally;
import postrider.core.job.Task;
import postrider.runtime.Deadline;
import postrider.runtime.Parallel;
import postrider.service.Jobs;
import postrider.service.Transitions;
import postrider.store.delivery.HeldDeliveries;
import postrider.store.delivery.StoredDelivery;
import postrider.store.list.ListPage;

/**
 * Walks the held deliveries of all projects, and sees that each has its event and its drain job.
 */
@Singleton
record RenewStep(
    HeldDeliveries held,
    Transitions transitions,
    Jobs jobs,
    DeliveryPolicy policy,
    Parallel parallel)
    implements Step<Task.Renew> {
  @Override
  public Class<Task.Renew> kind() {
    return Task.Renew.class;
  }

  @Override
  public Progress run(Job job, Task.Renew task, String checkpoint, Deadline deadline) {
    ListPage<StoredDelivery> page = held.ofAllProjects(checkpoint, BUDGET);
    // Saving a delivery extends its event's life.
    transitions.performAll(
        page.items().stream()
            .filter(
                stored ->
                    stored.delivery().needsEventUntil(policy).isAfter(stored.eventKeptUntil()))
            .toList(),
        delivery -> Optional.of(Transition.quiet(delivery)));
    parallel.each(
        page.items().stream()
            .map(
                stored -> Map.entry(stored.delivery().project(), stored.delivery().id().endpoint()))
            .distinct()
            .toList(),
        endpoint ->
            jobs.keepDraining(endpoint.getKey(), List.of(endpoint.getValue()), Line.drain(0)));
    return Progress.to(page.nextCursor(), Tally.of(page.items().size()));
  }
}
