package postrider.outage;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.testing.Hook;
import postrider.testing.Receiver;
import software.amazon.awssdk.services.dynamodb.model.TransactWriteItemsRequest;

class BreakerTest extends Outage {
  final Hook hook = hook("circuitBreaker", true);

  @BeforeEach
  void breakTheReceiver() {
    receiver.answers(500);
  }

  @Test
  void failuresMustBeManyAndSpanADay() {
    failTwice();
    failTwice();
    rig.clock.advance(Duration.ofHours(23));
    failTwice();
    assertThat(hook.hold()).isNull();

    rig.clock.advance(Duration.ofHours(1));
    failTwice();
    assertThat(hook.hold()).isEqualTo("suspended");
    assertThat(hook.states()).containsExactly("pending 1", "failed 2", "failed 2", "failed 2");
    assertThat(rig.admin.all("/webhook-endpoints?hold=suspended"))
        .extracting(endpoint -> endpoint.text("id"))
        .containsExactly(hook.id());
  }

  @Test
  void twoFailuresADayApartAreTooFew() {
    publish(1);
    rig.settle();
    rig.advance(Duration.ofDays(2));

    assertThat(hook.states()).containsExactly("failed 2");
    assertThat(hook.hold()).isNull();
  }

  @Test
  void aSuccessEndsTheStreak() {
    failTwice();
    rig.clock.advance(Duration.ofDays(1));
    receiver.answers(204, 500);
    publish(1);
    rig.settle();
    failTwice();
    failTwice();

    assertThat(hook.hold()).isNull();
  }

  @Test
  void anEndpointWithoutTheBreakerIsNeverSuspended() {
    Hook plain = hook();
    suspend();

    assertThat(plain.hold()).isNull();
  }

  @Test
  void theNewestBackloggedDeliveryIsProbedHourlyAndASuccessReleasesAll() {
    suspend();
    String newest = publish(2).get(1);
    rig.settle();
    int before = receiver.requests().size();
    rig.advance(Duration.ofMinutes(58));
    assertThat(receiver.requests()).hasSize(before);

    for (int i = 0; i < 3; i++) {
      rig.advance(Duration.ofMinutes(i == 0 ? 3 : 61));
    }
    assertThat(receiver.eventIds().stream().skip(before)).containsExactly(newest, newest, newest);
    assertThat(hook.states())
        .as("a probe never fails its delivery")
        .startsWith("pending 3", "pending 0", "pending 1");
    assertThat(tenant.attempts(hook.deliveries().get(0)))
        .extracting(attempt -> attempt.number("statusCode"))
        .containsExactly(500, 500, 500);

    receiver.answers(204);
    rig.advance(Duration.ofMinutes(61));
    assertThat(hook.hold()).isNull();
    assertThat(hook.states()).startsWith("delivered 4", "delivered 1", "delivered 2");
    assertThat(events("webhook_endpoint.recovered")).hasSize(1);
  }

  @Test
  void aPauseEndsTheProbesAndOutranksOneThatSucceeds() {
    suspend();
    publish(1);
    rig.settle();
    receiver.does(
        ((Receiver.Behaviour) (request, socket) -> hook.act("pause"))
            .then(Receiver.Behaviour.status(204)));
    rig.advance(Duration.ofMinutes(61));
    rig.advance(Duration.ofHours(5));

    assertThat(hook.hold()).isEqualTo("paused");
    assertThat(hook.states()).startsWith("delivered 1", "pending 1");
  }

  @Test
  void aResumeByHandStartsTheCountAnew() {
    suspend();
    hook.act("resume");
    failTwice();

    assertThat(hook.hold()).isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"circuitBreaker\":false}", "{\"url\":\"https://mended.test/hook\"}"})
  void anAttemptFromBeforeAChangeDoesNotTripTheBreaker(String change) {
    failTwice();
    failTwice();
    rig.clock.advance(Duration.ofDays(1));
    receiver.does(
        ((Receiver.Behaviour) (request, socket) -> hook.patch(change).ok())
            .then(Receiver.Behaviour.status(500)));
    publish(1);
    rig.settle();

    assertThat(hook.states()).startsWith("pending 1");
    assertThat(hook.hold()).isNull();
  }

  @Test
  void aSuspensionThatCouldNotBeWrittenFollowsAtTheNextFailure() {
    failTwice();
    rig.clock.advance(Duration.ofDays(1));
    rig.aws.fail(request -> request instanceof TransactWriteItemsRequest);
    publish(1);
    rig.settle();
    rig.aws.reset();
    assertThat(hook.hold()).isNull();

    rig.advance(Duration.ofSeconds(12));
    assertThat(hook.hold()).isEqualTo("suspended");
  }

  @Test
  void alertsReachOnlyTheEndpointsThatAskAndCauseNoOthers() throws IOException {
    try (var alerts = Receiver.tls().answers(500);
        var everything = Receiver.tls()) {
      Hook watcher =
          Hook.create(
              tenant, alerts, "eventTypes", List.of("webhook_endpoint.*", "webhook_delivery.*"));
      Hook.create(tenant, everything, "eventTypes", List.of("*"));
      suspend();
      receiver.answers(204);
      rig.advance(Duration.ofMinutes(61));
      tenant.retry(hook.deliveries().get(1)).ok();
      rig.settle();
      rig.advance(Duration.ofMinutes(1));

      assertThat(watcher.deliveries())
          .extracting(delivery -> delivery.text("eventType"))
          .containsExactlyInAnyOrder(
              "webhook_delivery.retry_requested",
              "webhook_endpoint.recovered",
              "webhook_endpoint.healthy",
              "webhook_endpoint.failing",
              "webhook_endpoint.suspended",
              "webhook_delivery.failed");
      assertThat(watcher.states()).containsOnly("failed 2");
      assertThat(everything.requests())
          .extracting(request -> request.header("BusinessMode-Event-Type"))
          .containsOnly("invoice.paid");
      assertThat(hook.deliveries()).hasSize(2);
      assertThat(events("webhook_endpoint.suspended").get(0).object("resource").text("id"))
          .isEqualTo(hook.id());
    }
  }

  /** Publishes one event, and lets both its attempts fail. */
  private void failTwice() {
    publish(1);
    rig.settle();
    rig.advance(Duration.ofSeconds(12));
  }

  /** Leaves one failed delivery, and a backlogged one that has had one attempt. */
  private void suspend() {
    failTwice();
    rig.clock.advance(Duration.ofDays(1));
    failTwice();
    assertThat(hook.hold()).isEqualTo("suspended");
  }
}
