package postrider.jobs;

import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import postrider.core.Times;
import postrider.core.job.JobCounts;
import postrider.core.job.Progress;
import postrider.core.job.Task;
import postrider.store.erasure.ProjectPurger;

/**
 * Deletes a project's rows, until it has found none for at least a function's timeout plus the
 * index lag.
 */
@Singleton
record PurgeProjectStep(ProjectPurger purger) implements Step<Task.PurgeProject> {
  private static final Duration MAX_FUNCTION_RUN = Duration.ofSeconds(60);

  /**
   * The checkpoint is the time when a row was last found. A function that had read that row may
   * still write until it times out.
   */
  @Override
  public Progress run(Task.PurgeProject task, StepContext context) {
    String checkpoint = context.checkpoint();
    Instant start = context.now();
    int deleted = purger.deleteSome(task.project(), context.job().id(), BUDGET);
    if (deleted > 0 || checkpoint.isEmpty()) {
      return Progress.to(context.now().toString(), JobCounts.of(deleted));
    }
    Duration quietPeriod =
        Collections.max(List.of(Times.SETTLING, MAX_FUNCTION_RUN.plus(context.indexLag())));
    Instant settled = Instant.parse(checkpoint).plus(quietPeriod);
    if (start.isBefore(settled)) {
      return new Progress(JobCounts.NONE, checkpoint, Duration.between(start, settled));
    }
    purger.finish(task.project(), context.job().id());
    return Progress.DONE;
  }
}
