package postrider.outage;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.outage.JobCountsTest.EVERYTHING;

import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import postrider.client.Answer;
import postrider.dev.run.Invocation;
import postrider.testing.Hook;

/** A cancelled job reports what it did, and keeps no other job waiting. */
class CancelledJobTest extends Outage {
  private Answer cancel(Answer job) {
    return tenant.post("/jobs/" + job.text("id") + "/cancel", "").ok();
  }

  private Answer read(Answer job) {
    return tenant.get("/jobs/" + job.text("id")).ok();
  }

  private Answer replayOf(int events) {
    publish(events);
    rig.settle();
    return hook().post("replay", EVERYTHING);
  }

  @Test
  void aCancelledJobIsDoneOnlyOnceItsRunningStepIsCounted() {
    Answer job = replayOf(5);
    var reply = new Answer[1];
    justBefore(Outage::writesDelivery, () -> reply[0] = cancel(job));

    pass(1);

    assertThat(reply[0].text("status") + " " + reply[0].text("cancelled"))
        .isEqualTo("running true");
    assertThat(read(job).text("status") + " " + read(job).text("cancelled")).isEqualTo("done true");
    assertThat(read(job).number("processed")).isEqualTo(5);
    assertThat(receiver.requests()).hasSize(5);
  }

  @Test
  void aStepThatCrashedBeforeTheCancellationIsCounted() {
    Answer job = replayOf(5);
    rig.clock.advance(Duration.ofSeconds(1));
    rig.aws.loseReplies(Outage::writesDelivery);
    rig.deliver(rig.take("JOBS"), Invocation.start());
    rig.aws.reset();

    cancel(job);
    rig.advance(Duration.ofMinutes(7));

    assertThat(read(job).text("status")).isEqualTo("done");
    assertThat(read(job).number("processed")).isEqualTo(5);
    assertThat(receiver.requests()).hasSize(5);
  }

  @Test
  void aStepThatKeepsFailingIsGivenUpOnlyIfTheJobIsCancelled() {
    Answer job = replayOf(1);
    Answer wanted = hook().post("replay", EVERYTHING);
    rig.aws.fail(Outage::writesDelivery);
    pass(3);
    cancel(job);

    rig.advance(Duration.ofMinutes(7));
    assertThat(read(job).text("status")).isEqualTo("running");
    rig.advance(Duration.ofMinutes(9));
    assertThat(read(job).text("status")).isEqualTo("done");
    assertThat(read(wanted).text("status")).isEqualTo("running");
  }

  @Test
  void aStepThatNeverReturnsIsGivenUpIfTheJobIsCancelled() {
    Answer job = replayOf(1);
    rig.clock.advance(Duration.ofSeconds(3));
    cancel(job);
    // Dropping the messages acts as if each of the job's runs had timed out.
    rig.take("JOBS");
    rig.aws.reset();

    rig.advance(Duration.ofHours(7));
    assertThat(read(job).text("status") + " " + read(job).number("processed")).isEqualTo("done 0");
  }

  @Test
  void jobsBehindACancelledJobMoveUpAndNewOnesDoNotWait() {
    publish(1);
    rig.settle();
    Hook hook = hook();
    List<Answer> ahead =
        IntStream.range(0, 30).mapToObj(i -> hook.post("recover", EVERYTHING).ok()).toList();
    hook.post("replay", EVERYTHING).ok();

    ahead.forEach(this::cancel);
    hook().post("replay", EVERYTHING).ok();
    pass(3);

    assertThat(receiver.requests()).hasSize(2);
  }

  @Test
  void cancellingNeverGivesTwoJobsTheSameSlot() {
    Hook hook = hook();
    List<Answer> jobs =
        IntStream.range(0, 20).mapToObj(i -> hook.post("recover", EVERYTHING).ok()).toList();

    jobs.subList(4, 12).forEach(this::cancel);
    IntStream.range(0, 8).forEach(i -> hook.post("recover", EVERYTHING).ok());

    List<Long> slots =
        rig.rows("CONTROL").stream()
            .filter(row -> row.containsKey("checkpoint") && row.get("pk").s().endsWith(tenant.id()))
            .map(row -> Long.parseLong(row.get("dueAt").n()))
            .sorted()
            .skip(2)
            .toList();
    assertThat(IntStream.range(1, slots.size()).mapToObj(i -> slots.get(i) - slots.get(i - 1)))
        .hasSize(17)
        .allMatch(gap -> gap > 450 && gap < 550);
  }
}
