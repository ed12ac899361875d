package postrider.jobs;

import java.time.Duration;
import postrider.core.job.Job;
import postrider.core.job.JobRateLimit;
import postrider.core.job.Progress;
import postrider.core.job.Tally;

/**
 * The checkpoint of a job that walks its rows more than once. A sender that read just before the
 * job's cause can still write for as long as it runs, and an index shows that later yet.
 *
 * @param number from 1
 * @param changed whether this round has erased anything, which calls for another
 * @param place how far this round has come, in the task's own terms; empty at its start
 */
record Rounds(int number, boolean changed, String place) {
  static Rounds of(String checkpoint) {
    String[] parts = (checkpoint.isEmpty() ? "1 false " : checkpoint).split(" ", 3);
    return new Rounds(Integer.parseInt(parts[0]), Boolean.parseBoolean(parts[1]), parts[2]);
  }

  Rounds changing(boolean now) {
    return new Rounds(number, changed || now, place);
  }

  /** A step that has written little takes little of its project's line. */
  Progress to(String next, Tally tally, int written) {
    return new Progress(
        tally,
        number + " " + changed + " " + next,
        written > Step.BUDGET / 10 ? Progress.PACE : Duration.ZERO);
  }

  Progress end(Tally tally, Duration indexLag) {
    return new Progress(
        tally,
        number > 1 && !changed ? null : (number + 1) + " false ",
        Job.SETTLING.plus(indexLag),
        JobRateLimit.BULK_READING);
  }
}
