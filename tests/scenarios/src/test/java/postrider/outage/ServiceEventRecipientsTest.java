package postrider.outage;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import postrider.testing.Hook;
import postrider.testing.Receiver;

/**
 * The work that one event causes is linear in the endpoints, even if each fails and subscribes to
 * failures.
 */
class ServiceEventRecipientsTest extends Outage {
  @Test
  void aFailureGoesToItsOwnEndpointAndFiveOthersOfWhichAMonitorComesFirst() throws IOException {
    Instant start = rig.clock.instant();
    receiver.answers(500);
    hook("eventTypes", List.of("webhook_delivery.retry_requested"));
    List<Hook> failing =
        IntStream.range(0, 7)
            .mapToObj(i -> hook("eventTypes", List.of("*", "webhook_delivery.*")))
            .toList();
    try (var alerts = Receiver.tls()) {
      Hook.create(tenant, alerts, "eventTypes", List.of("webhook_delivery.*"));

      publish(1);
      rig.settle();
      rig.advance(Duration.ofSeconds(15));

      assertThat(alerts.requests()).hasSize(7);
      assertThat(failing)
          .map(ServiceEventRecipientsTest::failuresToldTo)
          .containsExactly(7L, 7L, 7L, 7L, 1L, 1L, 1L);
      failing.get(0).delete().ok();
      failing.get(1).act("disable");
      assertThat(rig.repair(start).number("processed")).isZero();
    }
  }

  private static long failuresToldTo(Hook hook) {
    return hook.deliveries().stream()
        .filter(one -> one.text("eventType").equals("webhook_delivery.failed"))
        .count();
  }
}
