package postrider.jobs;

import jakarta.inject.Singleton;
import java.time.Duration;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.core.job.Job;
import postrider.core.job.JobCounts;
import postrider.core.job.Progress;
import postrider.core.job.Task;
import postrider.runtime.Deadline;
import postrider.service.job.Jobs;
import postrider.store.endpoint.EndpointStore;
import postrider.store.list.ListPage;
import postrider.store.project.ProjectStore;

/** Scans the projects, and starts a purge for each deleted endpoint. */
@Singleton
record UpgradeStep(ProjectStore projects, EndpointStore endpoints, Jobs jobs)
    implements Step<Task.Upgrade> {
  /** What a project's page, and each job that is started, takes from the budget. */
  private static final int COST = 5;

  private static final Duration TIME_FOR_PAGE = Duration.ofSeconds(20);

  @Override
  public Class<Task.Upgrade> kind() {
    return Task.Upgrade.class;
  }

  /** The checkpoint is the cursor that leads to a project, and the cursor of its endpoints. */
  @Override
  public Progress run(Job job, Task.Upgrade task, String checkpoint, Deadline deadline) {
    String position = checkpoint;
    int started = 0;
    for (int pages = 0;
        (pages + started) * COST < BUDGET && deadline.allows(TIME_FOR_PAGE);
        pages++) {
      String[] cursors = (position + " ").split(" ", -1);
      ListPage<ProjectId> next = projects.nextId(cursors[0]);
      position = next.nextCursor();
      for (ProjectId project : next.items()) {
        ListPage<EndpointId> page = endpoints.deleted(project, cursors[1], BUDGET / COST);
        page.items().forEach(endpoint -> jobs.restartEndpointPurge(project, endpoint));
        started += page.items().size();
        if (page.nextCursor() != null) {
          position = cursors[0] + " " + page.nextCursor();
        }
      }
      if (position == null) {
        break;
      }
    }
    return Progress.to(position, JobCounts.of(started));
  }
}
