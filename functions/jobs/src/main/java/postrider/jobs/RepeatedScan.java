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
record RepeatedScan(int number, boolean changed, String position) implements Position {
  static RepeatedScan of(String checkpoint) {
    return Position.parse(checkpoint.isEmpty() ? "1" : checkpoint, RepeatedScan.class);
  }

  RepeatedScan changing(boolean now) {
    return new RepeatedScan(number, changed || now, position);
  }

  /** A step that has written little takes little of its project's job rate limit. */
  Progress to(String next, JobCounts counts, int written) {
    return new Progress(
        counts,
        new RepeatedScan(number, changed, next).text(),
        written > Step.BUDGET / 10 ? Progress.PACE : Duration.ZERO);
  }

  Progress end(JobCounts counts, Duration indexLag) {
    return new Progress(
        counts,
        number > 1 && !changed ? null : new RepeatedScan(number + 1, false, "").text(),
        Times.SETTLING.plus(indexLag),
        JobRateLimit.BULK_READING);
  }
}
