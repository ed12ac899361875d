package postrider.kinds;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import postrider.api.Calls;
import postrider.client.Answer;
import postrider.core.json.Json;

/**
 * What an ordered endpoint's owner is told, and what is kept, while a failed delivery blocks it.
 */
class BlockedOrderTest extends WithOrderedEndpoint {

  private String healthAfter(String... published) {
    publish(published);
    rig.settle();
    return hook.read().object("health").text("state");
  }

  private List<Answer> recorded(String type) {
    return tenant.all("/events?type=" + type).stream()
        .map(one -> tenant.get("/events/" + one.text("id")).ok().object("data"))
        .toList();
  }

  private static void passDays(int days) {
    IntStream.range(0, days).forEach(day -> rig.advance(Duration.ofDays(1)));
  }

  @Test
  void anEndpointIsFailingUntilNoFailedDeliveryBlocksAnotherWhateverElseSucceeds() {
    block("a1", "a2");
    block("b1", "b2");
    assertThat(healthAfter("c1")).isEqualTo("failing");
    assertThat(hook.read().object("health").text("lastErrorCode")).isEqualTo("http_status");

    act(hook, "a1", "skip").ok();
    assertThat(healthAfter("c2")).isEqualTo("failing");
    refused.clear();
    act(hook, "b1", "retry").ok();

    assertThat(healthAfter()).isEqualTo("ok");
    assertThat(recorded("webhook_endpoint.failing")).hasSize(1);
    assertThat(recorded("webhook_endpoint.healthy")).hasSize(1);
    assertThat(rig.rows("DELIVERIES"))
        .noneMatch(row -> row.get("pk").s().matches(tenant.id() + "#.*lines"));
  }

  @Test
  void aFailedDeliveryCountsOnlyOnceAnotherWaitsForIt() {
    block("a1");
    assertThat(healthAfter("b1")).isEqualTo("ok");
    assertThat(healthAfter("a2")).isEqualTo("failing");
  }

  @Test
  @Tag("slow")
  void theGapThatAnExpiredDeliveryLeavesRecordsOneServiceEvent() {
    block("a1", "a2", "a3");
    String expired = hook.deliveryOf("a1").text("id");
    String next = hook.deliveryOf("a2").text("id");
    passDays(29);
    assertThat(recorded("webhook_delivery.expired")).isEmpty();
    passDays(4);

    assertThat(receiver.eventIds()).endsWith("a1", "a2", "a3");
    assertThat(recorded("webhook_delivery.expired"))
        .map(Answer::body)
        .containsExactly(
            Json.object()
                .put("type", "webhook_delivery.expired")
                .put("deliveryId", expired)
                .put("endpointId", hook.id())
                .put("nextDeliveryId", next)
                .toString());
    assertThat(healthAfter()).isEqualTo("ok");
  }

  @Test
  @Tag("slow")
  void theEventsOfADeadReceiverAreGivenUpAfterTwiceTheRetentionAndThenExpire() {
    refused.addAll(List.of("a2", "a3", "a4"));
    block("a1", "a2", "a3", "a4");
    String last = "/webhook-deliveries/" + hook.deliveryOf("a4").text("id");
    passDays(59);
    assertThat(tenant.get(last).text("status")).isEqualTo("pending");
    passDays(3);

    assertThat(tenant.get(last).text("lastErrorCode")).isEqualTo("skipped");
    assertThat(Calls.texts(recorded("webhook_delivery.failed"), "eventId")).contains("a4");
    assertThat(receiver.eventIds()).doesNotContain("a4");
    passDays(35);
    assertThat(hook.deliveries()).isEmpty();
    assertThat(rig.rows("EVENTS"))
        .filteredOn(row -> row.get("pk").s().equals(tenant.id() + "#a4"))
        .allMatch(row -> Long.parseLong(row.get("ttl").n()) < rig.clock.instant().getEpochSecond());
  }

  @Test
  void anEventThatWasSkippedForItsAgeCanStillBeSentByHand() {
    refused.addAll(List.of("a2", "a3"));
    block("a1", "a2", "a3", "a4");
    String skipped = hook.deliveryOf("a4").text("id");
    IntStream.range(0, 9).forEach(week -> rig.advance(Duration.ofDays(7)));
    pass(3);
    assertThat(tenant.get("/webhook-deliveries/" + skipped).text("lastErrorCode"))
        .isEqualTo("skipped");

    assertThat(hook.post("events/a4/send", "{}").status()).isEqualTo(404);
    hook.post("events/a4/send", Json.object().put("after", skipped)).ok();
    rig.settle();
    assertThat(receiver.eventIds()).contains("a4");
  }
}
