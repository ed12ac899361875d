package postrider.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import postrider.core.Times;
import postrider.core.job.JobCounts;
import postrider.core.job.Progress;

class RepeatedScanTest {
  private static final Duration LAG = Duration.ofSeconds(10);
  private final RepeatedScan first = RepeatedScan.of("");

  @Test
  void aSecondRoundAlwaysFollowsOnceSendersHaveEndedAndTheIndexHasCaughtUp() {
    Progress end = first.end(JobCounts.NONE, LAG);

    assertThat(RepeatedScan.of(end.checkpoint())).isEqualTo(new RepeatedScan(2, false, ""));
    assertThat(end.pause()).isEqualTo(Times.SETTLING.plus(LAG));
  }

  @Test
  void aLaterRoundThatChangesNothingIsTheLast() {
    assertThat(new RepeatedScan(2, false, "last").end(JobCounts.NONE, LAG).checkpoint()).isNull();
  }

  @Test
  void aChangeInAnyStepOfARoundCausesAnotherRound() {
    Progress step = new RepeatedScan(2, false, "").changing(true).to("a b", JobCounts.NONE, 1);
    RepeatedScan next = RepeatedScan.of(step.checkpoint()).changing(false);

    assertThat(next.position()).isEqualTo("a b");
    assertThat(RepeatedScan.of(next.end(JobCounts.NONE, LAG).checkpoint()))
        .isEqualTo(new RepeatedScan(3, false, ""));
  }

  @Test
  void onlyAStepThatWroteMuchIsFollowedByAPause() {
    assertThat(first.to("next", JobCounts.NONE, 25).pause()).isZero();
    assertThat(first.to("next", JobCounts.NONE, 26).pause()).isEqualTo(Progress.PACE);
  }
}
