package postrider.jobs;

import postrider.core.job.Job;
import postrider.core.job.Progress;
import postrider.core.job.Task;
import postrider.runtime.Deadline;

/** Runs the next step of one kind of task. */
interface Step<T extends Task> {
  /** About how many rows one step may write. With the pause between steps, this is a job's pace. */
  int BUDGET = 250;

  Class<T> kind();

  Progress run(Job job, T task, String checkpoint, Deadline deadline);
}
