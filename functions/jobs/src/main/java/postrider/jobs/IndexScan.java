package postrider.jobs;

import java.time.Duration;
import java.time.Instant;
import postrider.core.Period;
import postrider.core.Times;
import postrider.core.job.Job;
import postrider.core.job.JobCounts;
import postrider.core.job.Progress;

/**
 * One scan of an index by a job. The first starts at once. The index may not yet show what happened
 * just before the job began, so a second scan follows when it has caught up.
 *
 * @param position how far this scan has come, in the task's own terms; empty at its start
 */
record IndexScan(Job job, Duration indexLag, boolean second, String position) {
  private static final String SECOND = "again:";

  static IndexScan of(Job job, String checkpoint, Duration indexLag) {
    boolean second = checkpoint.startsWith(SECOND);
    return new IndexScan(job, indexLag, second, checkpoint.substring(second ? SECOND.length() : 0));
  }

  /**
   * The scan leaves this mark on the deliveries that it makes due, so that a repeated step
   * recognises its own work.
   */
  String mark() {
    return job.digits() + (second ? "+" : "");
  }

  /** Returns the part of a period of acceptance times that this scan must cover. */
  Period covering(Period period) {
    return second
        ? new Period(Times.later(period.since(), unsettledSince()), period.until())
        : period;
  }

  Progress to(String next, JobCounts counts, Duration pause) {
    return new Progress(counted(counts), second ? SECOND + next : next, pause);
  }

  /** Ends this scan. The job looks for nothing that happened after {@code until}. */
  Progress end(JobCounts counts, Instant until, Instant now) {
    if (second || until.isBefore(unsettledSince())) {
      return Progress.to(null, counted(counts));
    }
    Instant settled = job.createdAt().plus(indexLag);
    return new Progress(counts, SECOND, Duration.between(now, Times.later(now, settled)));
  }

  /** The second scan counts no skipped items, because the first has counted them. */
  private JobCounts counted(JobCounts counts) {
    return second ? JobCounts.of(counts.processed()) : counts;
  }

  /** A row is written some time after its timestamp. */
  private Instant unsettledSince() {
    return job.createdAt().minus(indexLag).minus(Times.SETTLING);
  }
}
