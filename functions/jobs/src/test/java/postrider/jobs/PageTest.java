package postrider.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import org.junit.jupiter.api.Test;
import postrider.core.job.JobCounts;
import postrider.core.job.Progress;
import postrider.runtime.Deadline;

class PageTest {
  private static final Deadline PLENTY = () -> Duration.ofMinutes(1);

  @Test
  void aStepReadsPagesUntilItsBudgetIsUsedUp() {
    var budgets = new ArrayList<Integer>();

    Progress step =
        Page.fillStep(
            "",
            PLENTY,
            (at, budget) -> {
              budgets.add(budget);
              return new Page(Progress.to(at + "x", JobCounts.of(2)), 95);
            });

    assertThat(budgets).containsExactly(250, 150, 50);
    assertThat(step).isEqualTo(Progress.to("xxx", JobCounts.of(6)));
  }

  @Test
  void theLastPageEndsTheScan() {
    Progress step =
        Page.fillStep(
            "",
            PLENTY,
            (at, budget) -> new Page(Progress.to(at.isEmpty() ? "x" : null, JobCounts.of(1)), 0));

    assertThat(step).isEqualTo(Progress.to(null, JobCounts.of(2)));
  }

  @Test
  void aStepWaitsAsLongAsItsLastPageAsks() {
    var waiting = new Progress(JobCounts.NONE, "x", Duration.ofMinutes(4));

    assertThat(Page.fillStep("", PLENTY, (at, budget) -> new Page(waiting, budget)))
        .isEqualTo(waiting);
  }

  @Test
  void aStepWithTooLittleTimeStaysWhereItIs() {
    Progress step =
        Page.fillStep(
            "x", () -> Duration.ofSeconds(19), (at, budget) -> new Page(Progress.DONE, 0));

    assertThat(step).isEqualTo(Progress.to("x", JobCounts.NONE));
  }
}
