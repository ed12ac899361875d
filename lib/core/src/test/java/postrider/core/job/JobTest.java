package postrider.core.job;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.core.Refusals.assertRefused;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import postrider.core.Period;
import postrider.core.Refusal;
import postrider.core.event.Event;
import postrider.core.event.EventHeader;
import postrider.core.event.EventType;
import postrider.core.id.EndpointId;
import postrider.core.id.EventId;
import postrider.core.id.ProjectId;

class JobTest {
  private static final Instant NOW = Instant.parse("2026-09-26T12:00:00Z");
  private static final ProjectId PROJECT = new ProjectId("p");
  private static final EndpointId ENDPOINT = new EndpointId("0123456789abcdef");
  private static final Progress STEP = Progress.to("next", JobCounts.of(5));
  private final Job job = start(new Task.Recover(ENDPOINT, Period.at(NOW)));

  @Test
  void stepsAddUpTheirCountsUntilOneEndsTheJob() {
    Job running = job.after(Progress.to("next", new JobCounts(2, Map.of("a", 1L))), job.dueAt());
    Job done =
        running.after(
            Progress.to(null, new JobCounts(3, Map.of("a", 2L, "b", 1L))), NOW.plusSeconds(9));

    assertThat(running.checkpoint()).isEqualTo("next");
    assertThat(running.dueAt()).isEqualTo(job.dueAt().plus(Progress.PACE));
    assertThat(done.isDone()).isTrue();
    assertThat(done.dueAt()).as("when it ended").isEqualTo(NOW.plusSeconds(9));
    assertThat(done.counts()).isEqualTo(new JobCounts(5, Map.of("a", 3L, "b", 1L)));
  }

  @Test
  void everyStepMakesEarlierMessagesStaleEvenIfTheClockIsBehind() {
    var noPause = new Progress(JobCounts.NONE, "next", Duration.ZERO);

    assertThat(job.after(noPause, job.dueAt()).dueAt()).isAfter(job.dueAt());
    assertThat(job.after(noPause, NOW.minusSeconds(5)).dueAt()).isAfter(job.dueAt());
  }

  @Test
  void aJobThatIsCancelledBetweenStepsEndsAtOnce() {
    Job cancelled = job.cancelledAt(NOW);

    assertThat(cancelled.isDone()).isTrue();
    assertThat(cancelled.cancelled()).isTrue();
  }

  @Test
  void aJobThatIsCancelledInAStepCountsThatStepAndThenEnds() {
    Job cancelled = job.cancelledAt(job.dueAt());
    Job ended = cancelled.after(STEP, job.dueAt());

    assertThat(cancelled.isDone()).isFalse();
    assertThat(cancelled.dueAt()).as("its message stays valid").isEqualTo(job.dueAt());
    assertThat(ended.isDone()).isTrue();
    assertThat(ended.counts().processed()).isEqualTo(5);
  }

  @Test
  void anErasureCannotBeCancelledAndForgetsItsResourceOnlyWhenDone() {
    Job erasure = start(new Task.PurgeResource("a-person"));

    assertRefused(Refusal.Kind.CONFLICT, "cannot be cancelled", () -> erasure.cancelledAt(NOW));
    assertThat(erasure.toString()).doesNotContain("a-person");
    assertThat(erasure.after(STEP, NOW).task()).isEqualTo(erasure.task());
    assertThat(erasure.after(Progress.to(null, JobCounts.NONE), NOW).task())
        .isEqualTo(new Task.PurgeResource(""));
  }

  @Test
  void aRepeatedStreamBatchNamesTheSameDeferredFanOut() {
    String id = Job.deferredFanOut(PROJECT, List.of(event("a"), event("b")), NOW).id();

    assertThat(
            Job.deferredFanOut(PROJECT, List.of(event("a"), event("b")), NOW.plusSeconds(9)).id())
        .isEqualTo(id);
    assertThat(Job.deferredFanOut(PROJECT, List.of(event("a")), NOW).id()).isNotEqualTo(id);
  }

  @Test
  void oneExpiryServesAProjectsMinuteAndRetentionAndWaitsForItsLastEvent() {
    Duration hour = Duration.ofHours(1);
    Job expiry = Job.expire(PROJECT, hour, NOW);

    assertThat(Job.expire(PROJECT, hour, NOW.plusMillis(59_999)).id()).isEqualTo(expiry.id());
    assertThat(
            List.of(
                expiry,
                Job.expire(PROJECT, hour, NOW.plusSeconds(60)),
                Job.expire(PROJECT, hour.plusSeconds(1), NOW),
                Job.expire(new ProjectId("other"), hour, NOW)))
        .map(Job::id)
        .doesNotHaveDuplicates();
    assertThat(expiry.dueAt()).isAfter(NOW.plusMillis(59_999).plus(hour));
  }

  @Test
  void noInternalJobHasAnIdThatTheApiAccepts() {
    assertThat(Job.isId(job.id())).isTrue();
    assertThat(
            List.of(
                Job.backlogRelease(PROJECT, ENDPOINT, NOW),
                Job.purgeEndpoint(PROJECT, ENDPOINT, NOW),
                Job.purgeEvent(event("a"), NOW),
                Job.expire(PROJECT, Duration.ofHours(1), NOW),
                Job.repairOf(PROJECT, Period.at(NOW), NOW),
                Job.deferredFanOut(PROJECT, List.of(event("a")), NOW)))
        .map(Job::id)
        .doesNotHaveDuplicates()
        .noneMatch(Job::isId);
  }

  private static Job start(Task task) {
    return Job.start(PROJECT, task, NOW, new Random(1));
  }

  private static Event event(String id) {
    var header = new EventHeader(new EventId(id), new EventType("t"), 1, NOW, null);
    return Event.accepted(PROJECT, header, NOW, 4, Duration.ofDays(30));
  }
}
