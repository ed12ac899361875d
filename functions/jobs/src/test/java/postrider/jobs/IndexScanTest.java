package postrider.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import postrider.core.Period;
import postrider.core.Times;
import postrider.core.job.Job;
import postrider.core.job.JobCounts;
import postrider.core.job.Progress;
import postrider.core.job.Task;

class IndexScanTest {
  private static final Instant NOW = Instant.parse("2026-09-26T12:00:00Z");
  private static final Duration LAG = Duration.ofSeconds(10);

  /** The index may not show a row from this time on when the job starts. */
  private static final Instant UNSETTLED = NOW.minus(LAG).minus(Times.SETTLING);

  private static final Period DAY = new Period(NOW.minus(Duration.ofDays(1)), NOW);
  private static final JobCounts COUNTS = new JobCounts(3, Map.of("filtered", 2L));
  private static final Progress END = Progress.to(null, COUNTS);
  private final Job job = Job.start(null, new Task.Repair(DAY), NOW, new Random(1));
  private final IndexScan first = at("", NOW, NOW);
  private final IndexScan second = at(first.after(END).checkpoint(), NOW, NOW);

  @Test
  void aSecondScanStartsWhenTheIndexHasCaughtUp() {
    assertThat(at("", NOW, NOW.plusSeconds(4)).after(END).pause()).hasSeconds(6);
    assertThat(at("", NOW, NOW.plusSeconds(40)).after(END).pause()).isZero();
    assertThat(second.position()).isEmpty();
    assertThat(second.after(END).checkpoint()).isNull();
  }

  @Test
  void aPeriodThatHadSettledNeedsOneScan() {
    assertThat(at("", UNSETTLED.minusMillis(1), NOW).after(END).checkpoint()).isNull();
    assertThat(at("", UNSETTLED, NOW).after(END).checkpoint()).isNotNull();
  }

  @Test
  void theSecondScanCoversOnlyWhatTheFirstMayHaveMissed() {
    var recent = new Period(NOW.minusSeconds(1), NOW);

    assertThat(first.covering(DAY)).isEqualTo(DAY);
    assertThat(second.covering(DAY)).isEqualTo(new Period(UNSETTLED, NOW));
    assertThat(second.covering(recent)).isEqualTo(recent);
  }

  @Test
  void onlyTheFirstScanCountsSkippedItems() {
    assertThat(first.after(Progress.to("next", COUNTS)).counts()).isEqualTo(COUNTS);
    assertThat(first.after(END).counts()).isEqualTo(COUNTS);
    assertThat(second.after(Progress.to("next", COUNTS)).counts()).isEqualTo(JobCounts.of(3));
    assertThat(second.after(END).counts()).isEqualTo(JobCounts.of(3));
  }

  @Test
  void eachScanKeepsAMarkOfItsOwnFromStepToStep() {
    for (IndexScan scan : List.of(first, second)) {
      IndexScan next = at(scan.after(Progress.to("a b", COUNTS)).checkpoint(), NOW, NOW);
      assertThat(next.position()).isEqualTo("a b");
      assertThat(next.mark()).isEqualTo(scan.mark());
    }
    assertThat(first.mark()).isNotEqualTo(second.mark());
  }

  private IndexScan at(String checkpoint, Instant until, Instant now) {
    Clock clock = Clock.fixed(now, ZoneOffset.UTC);
    return IndexScan.of(new StepContext(job, checkpoint, () -> Duration.ZERO, LAG, clock), until);
  }
}
