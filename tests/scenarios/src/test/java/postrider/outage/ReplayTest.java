package postrider.outage;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.testing.Hook;

class ReplayTest extends Outage {
  @Test
  void aNewEndpointGetsThePastEventsOfTheRangeThatPassBothFilters() {
    event("early", "invoice.paid");
    Instant since = event("first", "invoice.paid");
    event("narrowed", "invoice.sent");
    event("unwanted", "order.placed");
    Instant until = event("late", "invoice.paid");
    rig.settle();
    Hook hook = hook("eventTypes", List.of("invoice.*"));

    Answer job =
        hook.post(
            "replay",
            Json.object()
                .put("since", since)
                .put("until", until)
                .put("eventTypes", List.of("invoice.paid", "order.*")));
    assertThat(finish(job).number("processed")).isEqualTo(1);
    assertThat(receiver.eventIds()).containsExactly("first");

    finish(hook.post("replay", everything()));
    assertThat(receiver.eventIds()).containsExactlyInAnyOrder("early", "first", "narrowed", "late");
  }

  @Test
  void includeDeliveredSendsTheSameBytesUnderANewIdAndLeavesFailedOnesAlone() {
    Hook hook = hook();
    receiver.answers(204, 500, 500, 204);
    event("delivered", "invoice.paid");
    rig.settle();
    event("failed", "invoice.paid");
    rig.settle();
    rig.advance(Duration.ofSeconds(12));

    finish(hook.post("replay", everything().put("includeDelivered", true)));

    assertThat(receiver.eventIds()).containsExactly("delivered", "failed", "failed", "delivered");
    var requests = receiver.requests();
    assertThat(requests.get(3).body()).isEqualTo(requests.get(0).body());
    String again = requests.get(3).header("BusinessMode-Delivery-Id");
    assertThat(again).isNotEqualTo(requests.get(0).header("BusinessMode-Delivery-Id"));
    assertThat(tenant.get("/webhook-deliveries/" + again).text("status")).isEqualTo("delivered");
    assertThat(tenant.all("/webhook-deliveries?eventId=delivered&endpointId=" + hook.id()))
        .hasSize(2);
    assertThat(events("webhook_delivery.retry_requested")).isEmpty();
  }

  @Test
  void eventIdsSendsThoseEventsEachTimeItIsAsked() {
    event("before", "invoice.paid");
    Hook hook = hook();
    event("had", "invoice.paid");
    event("other", "invoice.paid");
    rig.settle();

    for (int i = 0; i < 2; i++) {
      finish(hook.post("replay", Json.object().put("eventIds", List.of("before", "had", "had"))));
    }
    assertThat(receiver.eventIds())
        .containsExactlyInAnyOrder("other", "had", "had", "had", "before", "before");
  }

  @Test
  void aStepThatIsDoneAgainSendsNothingTwice() {
    event("before", "invoice.paid");
    Hook hook = hook();
    event("had", "invoice.paid");
    rig.settle();
    Answer job = hook.post("replay", everything().put("includeDelivered", true));

    crashJobAtEveryCall();
    finish(job);
    rig.advance(Duration.ofMinutes(1));
    assertThat(receiver.eventIds()).containsExactlyInAnyOrder("before", "had", "had");
  }

  @Test
  void aReplayReachesBackNoFurtherThanTheRetention() {
    event("expired", "invoice.paid");
    rig.advance(Duration.ofDays(2));
    event("served", "invoice.paid");
    rig.advance(Duration.ofDays(29));
    Hook hook = hook();

    finish(hook.post("replay", everything()));
    assertThat(receiver.eventIds()).containsExactly("served");
    assertThat(hook.post("replay", "{\"eventIds\":[\"expired\"]}").text("detail"))
        .contains("expired");
  }

  @Test
  void disablingEndsAReplayAndRefusesTheNext() {
    event("before", "invoice.paid");
    Hook hook = hook();
    Answer job = hook.post("replay", everything());
    hook.act("disable");

    assertThat(finish(job).number("processed")).isZero();
    assertThat(hook.post("replay", everything()).status()).isEqualTo(409);
  }

  @Test
  void aBadRequestNamesItsCause() {
    Hook hook = hook("eventTypes", List.of("invoice.*"));
    event("order", "order.placed");
    Map.of(
            "{}", "'since' is required",
            "{\"since\":\"2999-01-01T00:00:00Z\"}", "in the future",
            "{\"since\":\"2020-01-01T00:00:00Z\",\"eventTypes\":[]}", "'eventTypes'",
            "{\"eventIds\":[]}", "1 to 100",
            "{\"eventIds\":[\"order\"],\"includeDelivered\":false}", "other fields",
            "{\"eventIds\":[\"unknown\"]}", "no event of this project",
            "{\"eventIds\":[\"order\"]}", "leave out")
        .forEach(
            (body, cause) -> {
              Answer refusal = hook.post("replay", body);
              assertThat(refusal.status()).as(body).isEqualTo(400);
              assertThat(refusal.text("detail")).contains(cause);
            });
    assertThat(rig.take("JOBS")).isEmpty();
  }

  private static Json everything() {
    return Json.object().put("since", Instant.EPOCH);
  }

  /** Returns the time at which the event was accepted. */
  private Instant event(String id, String type) {
    tenant.post("/events", "{\"id\":\"%s\",\"type\":\"%s\",\"data\":{}}".formatted(id, type)).ok();
    return rig.clock.instant();
  }
}
