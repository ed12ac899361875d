package postrider.core.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import postrider.core.Period;
import postrider.core.Times;
import postrider.core.id.EndpointId;
import postrider.core.id.EventId;

class TaskTest {
  private static final Instant NOW = Instant.parse("2026-09-26T12:00:00Z");
  private static final EndpointId ENDPOINT = new EndpointId("0123456789abcdef");
  private static final Period ASKED = new Period(Instant.EPOCH, NOW);
  private static final Period KEPT = new Period(NOW.minus(Duration.ofDays(30)), NOW);
  private static final Duration POLL = Duration.ofSeconds(1);

  @Test
  void repairsAndReplaysAreCutToWhatIsKept() {
    var byIds = new Task.Replay(ENDPOINT, null, null, List.of(new EventId("e")), true);

    assertThat(new Task.Repair(ASKED).keptFrom(KEPT.since())).isEqualTo(new Task.Repair(KEPT));
    assertThat(new Task.Replay(ENDPOINT, ASKED, null, List.of(), true).keptFrom(KEPT.since()))
        .isEqualTo(new Task.Replay(ENDPOINT, KEPT, null, List.of(), true));
    assertThat(byIds.keptFrom(KEPT.since())).isEqualTo(byIds);
  }

  @Test
  void aRecoveryThatIsCutRemembersWhatWasAsked() {
    assertThat(new Task.Recover(ENDPOINT, ASKED).keptFrom(KEPT.since()))
        .isEqualTo(new Task.Recover(ENDPOINT, KEPT, ASKED));
  }

  @Test
  void anIdleBacklogReleasePollsUntilTheLastSenderThatReliesOnItHasEnded() {
    Duration lastRelied = Times.SETTLING.minusMillis(1);
    Progress idle = Task.BacklogRelease.idle(lastRelied.plus(Times.SETTLING), POLL);

    assertThat(Task.BacklogRelease.outlastsSender(lastRelied)).isTrue();
    assertThat(Task.BacklogRelease.outlastsSender(Times.SETTLING)).isFalse();
    assertThat(idle.checkpoint()).isNotNull();
    assertThat(idle.pause()).isEqualTo(POLL);
  }

  @Test
  void itThenChecksAtDoublingIntervalsAndEndsAfterADay() {
    assertThat(Task.BacklogRelease.idle(Duration.ofSeconds(151), POLL).pause()).hasMinutes(20);
    assertThat(Task.BacklogRelease.idle(Duration.ofHours(3), POLL).pause()).hasHours(3);
    assertThat(Task.BacklogRelease.idle(Duration.ofDays(1), POLL).checkpoint()).isNotNull();
    assertThat(Task.BacklogRelease.idle(Duration.ofDays(1).plusMillis(1), POLL).checkpoint())
        .isNull();
  }
}
