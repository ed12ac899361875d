package postrider.jobs;

import java.time.Duration;
import java.util.function.BiFunction;
import postrider.core.job.JobCounts;
import postrider.core.job.Progress;
import postrider.runtime.Deadline;

/**
 * The result of one page, in a job that visits every project and so reads several in a step.
 *
 * @param cost what its rows take from the step's budget
 */
record Page(Progress progress, int cost) {
  /** What a page takes from the budget even if it has no rows. */
  private static final int BASE_COST = 5;

  private static final Duration TIME_FOR_PAGE = Duration.ofSeconds(20);

  /**
   * Reads pages until the last one, or until the budget or the time is used up.
   *
   * @param read is given a position, and what is left of the budget
   */
  static Progress fillStep(
      String start, Deadline deadline, BiFunction<String, Integer, Page> read) {
    Progress step = Progress.to(start, JobCounts.NONE);
    int left = Step.BUDGET;
    while (step.checkpoint() != null && left > 0 && deadline.allows(TIME_FOR_PAGE)) {
      Page page = read.apply(step.checkpoint(), left);
      Progress last = page.progress();
      step = new Progress(step.counts().plus(last.counts()), last.checkpoint(), last.pause());
      left -= BASE_COST + page.cost();
    }
    return step;
  }
}
