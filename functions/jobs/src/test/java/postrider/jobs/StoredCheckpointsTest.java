package postrider.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Random;
import org.junit.jupiter.api.Test;
import postrider.core.Period;
import postrider.core.id.DeliveryId;
import postrider.core.id.EndpointId;
import postrider.core.id.EventId;
import postrider.core.id.EventKey;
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
    IndexScan first = indexScan(job, "end 0a 0b");
    IndexScan second = indexScan(job, "again:end 0a 0b");

    assertThat(first).isEqualTo(new IndexScan(first.context(), NOW, false, "end 0a 0b"));
    assertThat(second).isEqualTo(new IndexScan(second.context(), NOW, true, "end 0a 0b"));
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

    assertThat(Position.parse("", BacklogReleaseStep.Checkpoint.class).timeOr(NOW)).isEqualTo(NOW);
    assertThat(new BacklogReleaseStep.Checkpoint(at.toString(), "").timeOr(NOW)).isEqualTo(at);
    assertRead("", new BacklogReleaseStep.Checkpoint("", ""));
    assertStored("2100-02-01T13:30:35.064Z ", new BacklogReleaseStep.Checkpoint(at.toString(), ""));
    assertStored(
        "2100-02-01T13:30:35.064Z 0a", new BacklogReleaseStep.Checkpoint(at.toString(), "0a"));
  }

  @Test
  void aRepairKeepsEachPartInItsPlaceWhenOthersAreEmpty() {
    assertRead("", new RepairStep.Checkpoint("", "", "", ""));
    assertStored("0a   ", new RepairStep.Checkpoint("0a", "", "", ""));
    assertStored(" acme  0c", new RepairStep.Checkpoint("", "acme", "", "0c"));
    assertStored(" acme 0b ", new RepairStep.Checkpoint("", "acme", "0b", ""));
    assertStored("0a acme 0b 0c", new RepairStep.Checkpoint("0a", "acme", "0b", "0c"));
  }

  @Test
  void aDeferredFanOutKeepsItsCountAndItsLastDelivery() {
    assertRead("", new DeferredFanOutStep.Checkpoint(0, ""));
    assertStored("12 ", new DeferredFanOutStep.Checkpoint(12, ""));
    assertStored("0 0a", new DeferredFanOutStep.Checkpoint(0, "0a"));
  }

  @Test
  void anExpiryKeepsItsLastEventAndMayNameADeliveryOfTheNext() {
    assertRead("", new ExpireStep.Checkpoint("", ""));
    assertRead("0a", new ExpireStep.Checkpoint("0a", ""));
    assertStored(" 0b", new ExpireStep.Checkpoint("", "0b"));
    assertStored("0a 0b", new ExpireStep.Checkpoint("0a", "0b"));
    assertStored("3 true 0a 0b", new RepeatedScan(3, true, "0a 0b"));
    assertStored("2 false ", new RepeatedScan(2, false, ""));
  }

  @Test
  void anUpgradeKeepsItsProjectAndMayStopAmongItsEndpoints() {
    assertRead("", new UpgradeStep.Checkpoint("", ""));
    assertRead("0a", new UpgradeStep.Checkpoint("0a", ""));
    assertStored(" 0b", new UpgradeStep.Checkpoint("", "0b"));
    assertStored("0a 0b", new UpgradeStep.Checkpoint("0a", "0b"));
  }

  @Test
  void aRecoveryKeepsItsCursorAndTheDeliveriesThatItHasChosen() {
    EventKey event = EventKey.of(new EventId("e"), NOW, 4);
    var one = new DeliveryId(event, new EndpointId("0123456789abcdef"));
    var other = one.sentAgainBy("fedcba9876543210");
    var chosen =
        Position.parse("end " + one.digits() + " " + other.digits(), RecoverStep.Checkpoint.class);

    assertThat(chosen.cursor()).isEqualTo("end");
    assertThat(chosen.ids()).containsExactly(one, other);
    assertRead("0a", new RecoverStep.Checkpoint("0a", ""));
    assertThat(Position.parse("", RecoverStep.Checkpoint.class).ids()).isEmpty();
  }

  @Test
  void aStageIsKnownByItsPrefixAndTheFirstHasNone() {
    assertThat(Stage.of("0a", "options:", "captured:")).isEqualTo(new Stage("", "0a"));
    assertThat(Stage.of("options:", "options:", "captured:")).isEqualTo(new Stage("options:", ""));
    assertThat(Stage.of("captured:0a", "options:", "captured:"))
        .isEqualTo(new Stage("captured:", "0a"));
  }

  private static <P extends Record & Position> void assertStored(String text, P position) {
    assertRead(text, position);
    assertThat(position.text()).isEqualTo(text);
  }

  @SuppressWarnings("unchecked")
  private static <P extends Record & Position> void assertRead(String text, P position) {
    assertThat(Position.parse(text, (Class<P>) position.getClass())).isEqualTo(position);
  }

  private static IndexScan indexScan(Job job, String checkpoint) {
    Clock clock = Clock.fixed(NOW, ZoneOffset.UTC);
    return IndexScan.of(
        new StepContext(job, checkpoint, () -> Duration.ZERO, Duration.ZERO, clock), NOW);
  }
}
