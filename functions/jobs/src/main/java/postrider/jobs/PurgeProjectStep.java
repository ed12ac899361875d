package postrider.jobs;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import postrider.core.Times;
import postrider.core.job.Job;
import postrider.core.job.JobCounts;
import postrider.core.job.Progress;
import postrider.core.job.Task;
import postrider.runtime.Deadline;
import postrider.runtime.settings.Settings;
import postrider.store.erasure.ProjectPurger;

/**
 * Deletes a project's rows, until it has found none for a function's timeout plus the index lag.
 */
@Singleton
final class PurgeProjectStep implements Step<Task.PurgeProject> {
  private static final Duration MAX_FUNCTION_RUN = Duration.ofSeconds(60);

  private final ProjectPurger purger;
  private final Duration quietPeriod;
  private final Clock clock;

  PurgeProjectStep(ProjectPurger purger, Settings settings, Clock clock) {
    this.quietPeriod =
        Collections.max(List.of(Times.SETTLING, MAX_FUNCTION_RUN.plus(settings.indexLag())));
    this.purger = purger;
    this.clock = clock;
  }

  @Override
  public Class<Task.PurgeProject> kind() {
    return Task.PurgeProject.class;
  }

  /**
   * The checkpoint is when a row was last found. A function that had read it may write until it
   * times out.
   */
  @Override
  public Progress run(Job job, Task.PurgeProject task, String checkpoint, Deadline deadline) {
    Instant start = clock.instant();
    int deleted = purger.deleteSome(task.project(), job.id(), BUDGET);
    if (deleted > 0 || checkpoint.isEmpty()) {
      return Progress.to(clock.instant().toString(), JobCounts.of(deleted));
    }
    Instant settled = Instant.parse(checkpoint).plus(quietPeriod);
    if (start.isBefore(settled)) {
      return new Progress(JobCounts.NONE, checkpoint, Duration.between(start, settled));
    }
    purger.finish(task.project(), job.id());
    return Progress.to(null, JobCounts.NONE);
  }
}
