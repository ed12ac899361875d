package postrider.jobs;

import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.delivery.Transition;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.core.job.JobCounts;
import postrider.core.job.JobRateLimit;
import postrider.core.job.Progress;
import postrider.core.job.Task;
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
  public Progress run(Task.Renew task, StepContext context) {
    ListPage<StoredDelivery> page = backlog.ofAllProjects(context.checkpoint(), BUDGET);
    var outliving = new ArrayList<StoredDelivery>();
    var endpoints = new LinkedHashMap<ProjectId, List<EndpointId>>();
    for (StoredDelivery stored : page.items()) {
      Delivery one = stored.delivery();
      if (one.needsEventUntil(policy).isAfter(stored.eventKeptUntil())) {
        outliving.add(stored);
      }
      endpoints.computeIfAbsent(one.project(), first -> new ArrayList<>()).add(one.id().endpoint());
    }
    // Saving a delivery extends its event's life.
    transitions.performAll(outliving, delivery -> Optional.of(Transition.quiet(delivery)));
    parallel.each(
        List.copyOf(endpoints.entrySet()),
        own -> jobs.keepReleasing(own.getKey(), own.getValue(), JobRateLimit.backlogRelease(0)));
    return Progress.to(page.nextCursor(), JobCounts.of(page.items().size()));
  }
}
