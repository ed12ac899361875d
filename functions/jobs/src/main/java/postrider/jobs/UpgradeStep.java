package postrider.jobs;

import jakarta.inject.Singleton;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.core.job.Job;
import postrider.core.job.JobCounts;
import postrider.core.job.JobRateLimit;
import postrider.core.job.Progress;
import postrider.core.job.Task;
import postrider.service.job.Jobs;
import postrider.store.endpoint.EndpointStore;
import postrider.store.list.ListPage;
import postrider.store.project.ProjectStore;

/** Scans the projects, and starts a purge for each deleted endpoint. */
@Singleton
record UpgradeStep(ProjectStore projects, EndpointStore endpoints, Jobs jobs)
    implements Step<Task.Upgrade> {
  /** What each job that is started takes from the budget. */
  private static final int COST = 5;

  /** The cursor that leads to a project, and the cursor of its endpoints. */
  record Checkpoint(String project, String endpoints) implements Position {}

  @Override
  public Progress run(Task.Upgrade task, StepContext context) {
    return Page.fillStep(
        context.checkpoint(), context.deadline(), (position, budget) -> page(position, context));
  }

  private Page page(String position, StepContext context) {
    var at = Position.parse(position, Checkpoint.class);
    ListPage<ProjectId> found = projects.nextId(at.project());
    String next = found.nextCursor();
    int started = 0;
    for (ProjectId project : found.items()) {
      ListPage<EndpointId> page = endpoints.deleted(project, at.endpoints(), BUDGET / COST);
      for (EndpointId id : page.items()) {
        jobs.restart(Job.purgeEndpoint(project, id, context.now()), JobRateLimit.BULK_READING);
      }
      started += page.items().size();
      if (page.nextCursor() != null) {
        next = new Checkpoint(at.project(), page.nextCursor()).text();
      }
    }
    return new Page(Progress.to(next, JobCounts.of(started)), started * COST);
  }
}
