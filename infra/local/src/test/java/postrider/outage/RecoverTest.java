package postrider.outage;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import postrider.core.json.Json;
import postrider.local.client.Answer;

class RecoverTest extends Outage {
  final Hook hook = hook();

  @Test
  void itRetriesThisEndpointsDeliveriesThatFailedInTheRange() {
    Hook other = hook();
    fail(1);
    fail(1);
    fail(1);
    List<String> failedAt =
        hook.deliveries().stream().map(delivery -> delivery.text("failedAt")).toList();

    Answer job =
        hook.post(
            "recover", Json.object().put("since", failedAt.get(1)).put("until", failedAt.get(0)));
    assertThat(job.text("status")).isEqualTo("running");
    assertThat(finish(job).number("processed")).isEqualTo(1);

    assertThat(hook.states()).containsExactly("failed 2", "delivered 3", "failed 2");
    assertThat(other.states()).containsOnly("failed 2");
    assertThat(events("webhook_delivery.retry_requested")).isEmpty();
    assertThat(rig.tenant().get("/jobs/" + job.text("id")).status()).isEqualTo(404);
  }

  @Test
  void acrossCrashesEachIsTriedOnceEvenIfItFailsAgain() {
    fail(4);
    receiver.answers(500);
    Answer job = recoverAll();

    crashJobEverLater();
    finish(job);
    rig.advance(Duration.ofMinutes(1));
    assertThat(hook.states()).hasSize(4).containsOnly("failed 3");
  }

  @Test
  void itWorksOnADisabledEndpointAndRespectsAHold() {
    fail(2);
    hook.act("disable");
    hook.act("pause");
    finish(recoverAll());
    assertThat(hook.states()).containsOnly("pending 2");

    hook.act("resume");
    rig.settle();
    assertThat(hook.states()).containsOnly("delivered 3");
  }

  @Test
  void itLeavesAloneWhatHasExpired() {
    fail(1);
    rig.clock.advance(Duration.ofDays(31));

    assertThat(finish(recoverAll()).number("processed")).isZero();
    assertThat(receiver.requests()).hasSize(2);
  }

  private Answer recoverAll() {
    return hook.post("recover", Json.object().put("since", Instant.EPOCH));
  }

  private void fail(int count) {
    receiver.answers(500);
    publish(count);
    rig.settle();
    rig.advance(Duration.ofSeconds(12));
    receiver.answers(204);
  }
}
