package postrider.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import postrider.core.Period;
import postrider.core.Times;
import postrider.core.job.Job;
import postrider.core.job.JobCounts;
import postrider.core.job.Task;

class IndexScanTest {
  private static final Instant NOW = Instant.parse("2026-09-26T12:00:00Z");
  private static final Duration LAG = Duration.ofSeconds(10);

  /** The index may not show a row from this time on when the job starts. */
  private static final Instant UNSETTLED = NOW.minus(LAG).minus(Times.SETTLING);

  private static final Period DAY = new Period(NOW.minus(Duration.ofDays(1)), NOW);
  private static final JobCounts COUNTS = new JobCounts(3, Map.of("filtered", 2L));
  private final Job job = Job.start(null, new Task.Repair(DAY), NOW, new Random(1));
  private final IndexScan first = at("");
  private final IndexScan second = at(first.end(JobCounts.NONE, NOW, NOW).checkpoint());

  @Test
  void aSecondScanStartsWhenTheIndexHasCaughtUp() {
    assertThat(first.end(COUNTS, NOW, NOW.plusSeconds(4)).pause()).hasSeconds(6);
    assertThat(first.end(COUNTS, NOW, NOW.plusSeconds(40)).pause()).isZero();
    assertThat(second.position()).isEmpty();
    assertThat(second.end(COUNTS, NOW, NOW).checkpoint()).isNull();
  }

  @Test
  void aPeriodThatHadSettledNeedsOneScan() {
    assertThat(first.end(COUNTS, UNSETTLED.minusMillis(1), NOW).checkpoint()).isNull();
    assertThat(first.end(COUNTS, UNSETTLED, NOW).checkpoint()).isNotNull();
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
    assertThat(first.to("next", COUNTS, Duration.ZERO).counts()).isEqualTo(COUNTS);
    assertThat(first.end(COUNTS, NOW, NOW).counts()).isEqualTo(COUNTS);
    assertThat(second.to("next", COUNTS, Duration.ZERO).counts()).isEqualTo(JobCounts.of(3));
    assertThat(second.end(COUNTS, NOW, NOW).counts()).isEqualTo(JobCounts.of(3));
  }

  @Test
  void eachScanKeepsAMarkOfItsOwnFromStepToStep() {
    for (IndexScan scan : List.of(first, second)) {
      IndexScan next = at(scan.to("a b", COUNTS, Duration.ZERO).checkpoint());
      assertThat(next.position()).isEqualTo("a b");
      assertThat(next.mark()).isEqualTo(scan.mark());
    }
    assertThat(first.mark()).isNotEqualTo(second.mark());
  }

  private IndexScan at(String checkpoint) {
    return IndexScan.of(job, checkpoint, LAG);
  }
}
