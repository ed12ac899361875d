package postrider.jobs;

import postrider.core.job.Progress;
import postrider.core.job.Task;

/**
 * Runs the next step of one kind of task. A step reads a page from its checkpoint, acts on it, and
 * returns its counts and where to go on. {@link JobRunner} finds it by its task's type, and does
 * the rest.
 *
 * <p>The parts that steps share are {@link Position} for the text of a checkpoint, {@link Page} to
 * fill a step from small pages, and {@link IndexScan} or {@link RepeatedScan} to scan more than
 * once.
 */
interface Step<T extends Task> {
  /** About how many rows one step may write. With the pause between steps, this is a job's pace. */
  int BUDGET = 250;

  Progress run(T task, StepContext context);
}
