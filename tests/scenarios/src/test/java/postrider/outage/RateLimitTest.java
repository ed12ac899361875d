package postrider.outage;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.dev.run.Invocation;
import postrider.runtime.Parallel;
import postrider.testing.Hook;
import postrider.testing.MovedQueues;

class RateLimitTest extends Outage {
  @Test
  void concurrentSendersShareOneSecondsWorth() {
    Hook hook = hook("rateLimitPerSecond", 7);
    publish(40);
    rig.clock.advance(Duration.ofHours(1));
    rig.fanOut();

    rig.bean(Parallel.class)
        .each(
            Parallel.chunks(rig.take("FRESH"), 3), batch -> rig.deliver(batch, Invocation.start()));
    rig.settle();

    assertThat(receiver.requests()).hasSize(7);
    assertThat(hook.states()).hasSize(40).containsOnly("delivered 1", "pending 0");
    assertThat(rig.take("SLOW"))
        .as("half a second's worth; the rest wait in the table")
        .hasSizeLessThanOrEqualTo(4);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 10})
  void aBacklogIsReleasedAtBetweenHalfTheRateAndTheRate(int rate) {
    Hook hook = hook("rateLimitPerSecond", rate);
    int count = 6 * rate;
    publish(count);
    rig.settle();

    for (int seconds = 1; receiver.requests().size() < count; seconds++) {
      pass(1);
      assertThat(receiver.requests().size())
          .isBetween(seconds * rate / 2 + 1, (seconds + 1) * rate);
    }
    assertThat(hook.states()).containsOnly("delivered 1");
  }

  /** SQS delays by whole seconds, so a step that takes 0.6 s comes only every 1.6 s. */
  @ParameterizedTest
  @ValueSource(ints = {0, 200, 600, 900, 1500})
  @Tag("slow")
  void aBacklogIsReleasedAtFourFifthsOfTheRateHoweverLongAStepTakes(int millis) {
    hook("rateLimitPerSecond", 10);
    publish(200);
    rig.settle();
    Instant start = rig.clock.instant();
    int before = receiver.requests().size();

    for (int ticks = 0; ticks < 400 && receiver.requests().size() < 190; ticks++) {
      rig.clock.advance(Duration.ofMillis(100));
      for (var batch = rig.queues.receive(); !batch.isEmpty(); batch = rig.queues.receive()) {
        if (batch.get(0).body().contains("drain_")) {
          justBefore(Outage::writesDelivery, () -> passWithSendersAlone(millis));
        }
        rig.deliver(batch, Invocation.start());
        rig.aws.reset();
      }
    }

    double seconds = Duration.between(start, rig.clock.instant()).toMillis() / 1000.0;
    assertThat((receiver.requests().size() - before) / seconds).isBetween(8.0, 10.6);
  }

  private static void passWithSendersAlone(int millis) {
    for (int passed = 0; passed < millis; passed += 100) {
      rig.clock.advance(Duration.ofMillis(100));
      rig.settle();
    }
  }

  @Test
  void aSlowStepDoesNotAlsoPause() {
    hook("rateLimitPerSecond", 2);
    publish(6);
    rig.settle();
    rig.clock.advance(Duration.ofSeconds(1));

    justBefore(Outage::writesDelivery, () -> rig.clock.advance(Duration.ofMillis(1500)));
    rig.deliver(rig.take("JOBS"), Invocation.start());

    assertThat(rig.take("JOBS"))
        .extracting(MovedQueues.Queued::visibleAt)
        .containsExactly(rig.clock.instant());
  }

  @Test
  void theCallsForADeliveryDoNotGrowWithTheBacklog() {
    hook("rateLimitPerSecond", 2);
    publish(12);
    int behindFew = callsForSixDeliveries();
    publish(60);

    assertThat(callsForSixDeliveries()).isLessThanOrEqualTo(behindFew);
  }

  @Test
  void removingTheLimitReleasesTheBacklog() {
    Hook hook = hook("rateLimitPerSecond", 1);
    publish(12);
    rig.settle();

    hook.patch("{\"rateLimitPerSecond\":null}").ok();
    pass(1);
    assertThat(hook.states()).hasSize(12).containsOnly("delivered 1");
  }

  @Test
  void aResumeKeepsToTheLimit() {
    Hook hook = hook("rateLimitPerSecond", 2);
    hook.act("pause");
    List<String> ids = publish(6);
    rig.advance(Duration.ofHours(1));

    hook.act("resume");
    rig.settle();
    assertThat(receiver.eventIds()).containsExactlyInAnyOrderElementsOf(ids.subList(0, 2));
    pass(2);
    assertThat(receiver.eventIds()).containsExactlyInAnyOrderElementsOf(ids);
  }

  @Test
  void aSecondBurstStartsTheJobThatHadEnded() {
    Hook hook = hook("rateLimitPerSecond", 1);
    for (int burst = 1; burst <= 2; burst++) {
      publish(2);
      rig.settle();
      pass(2);
      assertThat(hook.states()).hasSize(2 * burst).containsOnly("delivered 1");
      rig.advance(Duration.ofMinutes(3));
      assertThat(rig.queues.messages()).isEmpty();
    }
  }

  @Test
  void aDeliveryThatWaitsPastTheRetentionFailsVisibly() {
    Hook hook = hook("rateLimitPerSecond", 1);
    publish(2);
    rig.fanOut();
    rig.deliver(rig.take("FRESH"), Invocation.start());

    rig.advance(Duration.ofDays(31));

    assertThat(hook.deliveries())
        .extracting(delivery -> delivery.optional("lastErrorCode"))
        .containsExactly("endpoint_unavailable");
  }

  private int callsForSixDeliveries() {
    rig.settle();
    pass(1);
    int before = receiver.requests().size();
    rig.aws.reset();
    pass(3);
    assertThat(receiver.requests()).hasSize(before + 6);
    return rig.aws.seen().size();
  }
}
