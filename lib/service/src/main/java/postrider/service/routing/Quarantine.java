package postrider.service.routing;

import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.core.Period;
import postrider.core.id.ProjectId;
import postrider.runtime.Metrics;
import postrider.service.job.Jobs;
import postrider.store.UnreadableRow;

/** Keeps a project with an unreadable row from delaying others, and loses none of its events. */
@Singleton
public record Quarantine(Jobs jobs, Metrics metrics) {
  /** How long a job waits before it reads the row again. */
  public static final Duration RETRY_INTERVAL = Duration.ofMinutes(4);

  private static final Logger LOG = LoggerFactory.getLogger(Quarantine.class);

  /** Leaves the period's events to the project's own repair, which waits until it can read them. */
  public void add(ProjectId project, Period period, UnreadableRow cause) {
    jobs.repairLater(project, period);
    alarm(project, cause);
  }

  public void alarm(ProjectId project, UnreadableRow cause) {
    LOG.atError().setCause(cause).addKeyValue("project", project).log("project set aside");
    metrics.count(List.of("ProjectsSetAside"));
  }
}
