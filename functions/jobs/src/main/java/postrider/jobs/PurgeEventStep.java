package postrider.jobs;

import jakarta.inject.Singleton;
import postrider.core.job.JobCounts;
import postrider.core.job.Progress;
import postrider.core.job.Task;

/** Purges one erased event. */
@Singleton
record PurgeEventStep(EventPurger purger) implements Step<Task.PurgeEvent> {

  @Override
  public Progress run(Task.PurgeEvent task, StepContext context) {
    RepeatedScan scan = RepeatedScan.of(context.checkpoint());
    int written = purger.purge(context.project(), task.event(), BUDGET);
    return written < BUDGET
        ? scan.end(JobCounts.NONE, context.indexLag())
        : scan.to("", JobCounts.NONE, written);
  }
}
