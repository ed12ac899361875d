package postrider.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.Random;
import org.junit.jupiter.api.Test;
import postrider.core.Period;
import postrider.core.job.Job;
import postrider.core.job.Task;

/**
 * A job can be in any step during an upgrade. These checkpoints have the forms that 0.2.0 wrote.
 */
class StoredCheckpointsTest {
  private static final Instant NOW = Instant.parse("2026-09-26T12:00:00Z");

  @Test
  void anIndexScanGoesOnInTheSameScanWithTheSameMark() {
    Job job = Job.start(null, new Task.Repair(Period.at(NOW)), NOW, new Random(1));
    IndexScan first = IndexScan.of(job, "end 0a 0b", Duration.ZERO);
    IndexScan second = IndexScan.of(job, "again:end 0a 0b", Duration.ZERO);

    assertThat(first).isEqualTo(new IndexScan(job, Duration.ZERO, false, "end 0a 0b"));
    assertThat(second).isEqualTo(new IndexScan(job, Duration.ZERO, true, "end 0a 0b"));
    assertThat(first.mark()).isEqualTo(job.digits());
    assertThat(second.mark()).isEqualTo(job.digits() + "+");
  }

  @Test
  void aRepeatedScanGoesOnInTheSameRound() {
    assertThat(RepeatedScan.of("")).isEqualTo(new RepeatedScan(1, false, ""));
    assertThat(RepeatedScan.of("2 false ")).isEqualTo(new RepeatedScan(2, false, ""));
    assertThat(RepeatedScan.of("12 true 0a")).isEqualTo(new RepeatedScan(12, true, "0a"));
  }

  @Test
  void aBacklogReleaseKeepsItsTimeAndPosition() {
    Instant at = Instant.parse("2100-02-01T13:30:35.064Z");

    assertThat(BacklogReleaseStep.Checkpoint.of("", NOW))
        .isEqualTo(new BacklogReleaseStep.Checkpoint(NOW, ""));
    assertThat(BacklogReleaseStep.Checkpoint.of("2100-02-01T13:30:35.064Z ", NOW))
        .isEqualTo(new BacklogReleaseStep.Checkpoint(at, ""));
    assertThat(BacklogReleaseStep.Checkpoint.of("2100-02-01T13:30:35.064Z 0a", NOW))
        .isEqualTo(new BacklogReleaseStep.Checkpoint(at, "0a"));
  }

  @Test
  void aRepairKeepsEachPartInItsPlaceWhenOthersAreEmpty() {
    assertThat(RepairStep.Checkpoint.parse(""))
        .isEqualTo(new RepairStep.Checkpoint("", "", "", ""));
    assertThat(RepairStep.Checkpoint.parse("0a   "))
        .isEqualTo(new RepairStep.Checkpoint("0a", "", "", ""));
    assertThat(RepairStep.Checkpoint.parse(" acme  0c"))
        .isEqualTo(new RepairStep.Checkpoint("", "acme", "", "0c"));
    assertThat(RepairStep.Checkpoint.parse("0a acme 0b 0c"))
        .isEqualTo(new RepairStep.Checkpoint("0a", "acme", "0b", "0c"));
  }

  @Test
  void whatIsWrittenTodayIsReadBack() {
    var release = new BacklogReleaseStep.Checkpoint(NOW, "0a");
    var repair = new RepairStep.Checkpoint("", "acme", "0b", "");

    assertThat(BacklogReleaseStep.Checkpoint.of(release.toString(), Instant.EPOCH))
        .isEqualTo(release);
    assertThat(RepairStep.Checkpoint.parse(repair.checkpoint())).isEqualTo(repair);
  }
}
