package postrider.jobs;

import static java.util.Objects.requireNonNull;

import jakarta.inject.Singleton;
import postrider.core.job.Job;
import postrider.core.job.JobCounts;
import postrider.core.job.Progress;
import postrider.core.job.Task;
import postrider.runtime.Deadline;
import postrider.runtime.settings.Settings;

/** Purges one erased event. */
@Singleton
record PurgeEventStep(EventPurger purger, Settings settings) implements Step<Task.PurgeEvent> {
  @Override
  public Class<Task.PurgeEvent> kind() {
    return Task.PurgeEvent.class;
  }

  @Override
  public Progress run(Job job, Task.PurgeEvent task, String checkpoint, Deadline deadline) {
    RepeatedScan scan = RepeatedScan.of(checkpoint);
    int written = purger.purge(requireNonNull(job.project()), task.event(), BUDGET);
    return written < BUDGET
        ? scan.end(JobCounts.NONE, settings.indexLag())
        : scan.to("", JobCounts.NONE, written);
  }
}
