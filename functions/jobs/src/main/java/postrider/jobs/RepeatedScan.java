package postrider.jobs;

import java.time.Duration;
import postrider.core.Times;
import postrider.core.job.JobCounts;
import postrider.core.job.JobRateLimit;
import postrider.core.job.Progress;

/**
 * The checkpoint of a job that scans its rows more than once. A sender that read just before the
 * erasure or deletion can still write until it ends, and an index shows that write later still.
 *
 * @param number the round, counted from 1
 * @param changed whether this round has erased anything, in which case another follows
 * @param position how far this round has come, in the task's own terms; empty at its start
 */
record RepeatedScan(int number, boolean changed, String position) {
  static RepeatedScan of(String checkpoint) {
    String[] parts = (checkpoint.isEmpty() ? "1 false " : checkpoint).split(" ", 3);
    return new RepeatedScan(Integer.parseInt(parts[0]), Boolean.parseBoolean(parts[1]), parts[2]);
  }

  RepeatedScan changing(boolean now) {
    return new RepeatedScan(number, changed || now, position);
  }

  /** A step that has written little takes little of its project's job rate limit. */
  Progress to(String next, JobCounts counts, int written) {
    return new Progress(
        counts,
        number + " " + changed + " " + next,
        written > Step.BUDGET / 10 ? Progress.PACE : Duration.ZERO);
  }

  Progress end(JobCounts counts, Duration indexLag) {
    return new Progress(
        counts,
        number > 1 && !changed ? null : (number + 1) + " false ",
        Times.SETTLING.plus(indexLag),
        JobRateLimit.BULK_READING);
  }
}
