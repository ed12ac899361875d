package postrider.jobs;

import java.time.Duration;
import java.time.Instant;
import postrider.core.Period;
import postrider.core.Times;
import postrider.core.job.JobCounts;
import postrider.core.job.Progress;

/**
 * One scan of an index by a job. The first starts at once. The index may not yet show what happened
 * just before the job began, so a second scan follows when it has caught up.
 *
 * @param until the job looks for nothing that happened after this time
 * @param position how far this scan has come, in the task's own terms; empty at its start
 */
record IndexScan(StepContext context, Instant until, boolean second, String position) {
  private static final String SECOND = "again:";

  static IndexScan of(StepContext context, Instant until) {
    Stage stage = Stage.of(context.checkpoint(), SECOND);
    return new IndexScan(context, until, stage.prefix().equals(SECOND), stage.cursor());
  }

  /**
   * The mark that this scan leaves on the deliveries that it makes due, so that a repeated step
   * recognises its own work.
   */
  String mark() {
    return context.job().digits() + (second ? "+" : "");
  }

  /** Returns the part of a period of acceptance times that this scan must cover. */
  Period covering(Period period) {
    return second
        ? new Period(Times.later(period.since(), unsettledSince()), period.until())
        : period;
  }

  /** Turns a step's progress within this scan into the job's. A null position ends the scan. */
  Progress after(Progress step) {
    // The second scan counts no skipped items, because the first has counted them.
    JobCounts counts = second ? JobCounts.of(step.counts().processed()) : step.counts();
    if (step.checkpoint() != null) {
      return new Progress(counts, (second ? SECOND : "") + step.checkpoint(), step.pause());
    }
    if (second || until.isBefore(unsettledSince())) {
      return Progress.to(null, counts);
    }
    Instant now = context.now();
    Instant settled = context.job().createdAt().plus(context.indexLag());
    return new Progress(counts, SECOND, Duration.between(now, Times.later(now, settled)));
  }

  /** A row is written some time after its timestamp. */
  private Instant unsettledSince() {
    return context.job().createdAt().minus(context.indexLag()).minus(Times.SETTLING);
  }
}
