package postrider.outage;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.api.Calls.assertProblem;

import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import postrider.api.Calls;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.Tenant;

/** Sending one event to one endpoint by hand. */
class SendingTest {
  @AutoClose static final Rig rig = Rig.start();
  @AutoClose final Receiver receiver = Receiver.tls();
  final Tenant tenant = rig.tenant();
  final String event = tenant.publish().text("id");
  final String endpoint = "/webhook-endpoints/" + tenant.endpoint(receiver.url()).text("id");

  private Answer send(Tenant caller, String after) {
    return caller.post(endpoint + "/events/" + event + "/send", Json.object().put("after", after));
  }

  @Test
  void eachSendHappensOnceWhoeverAsksAgain() {
    var colleague = new Tenant(Calls.link(tenant, "editor"), tenant.id());
    String last = null;
    for (int requests = 1; requests <= 3; requests++) {
      Answer made = send(tenant, last);
      assertThat(made.status()).isEqualTo(201);
      assertProblem(send(colleague, last), 409, "already_sent", made.text("id"));
      rig.settle();
      assertProblem(send(tenant, last), 409, "already_sent", made.text("id"));
      rig.advance(Duration.ofMinutes(5));

      assertThat(receiver.requests()).hasSize(requests);
      last = made.text("id");
    }
    assertThat(Calls.texts(tenant.deliveries(), "status"))
        .containsExactly("delivered", "delivered", "delivered");
  }

  @Test
  void anEventThatFanOutHasQueuedIsNotSentTwice() {
    String queued = tenant.publish().text("id");
    rig.fanOut();
    tenant.call("POST", endpoint + "/events/" + queued + "/send").ok();
    rig.advance(Duration.ofMinutes(5));

    assertThat(receiver.requests()).hasSize(1);
  }

  @Test
  void aSentEventArrivesThoughItsMessageIsLost() {
    String id = send(tenant, null).ok().text("id");
    assertThat(rig.take("SLOW")).anyMatch(message -> message.body().contains(id));
    rig.advance(Duration.ofMinutes(10));

    assertThat(receiver.requests()).hasSize(1);
  }

  @Test
  void onlyADeliveredDeliveryOfTheSameEventAndEndpointIsFollowed() {
    receiver.answers(500);
    String pending = send(tenant, null).ok().text("id");
    String other = tenant.publish().text("id");
    rig.settle();

    assertProblem(send(tenant, pending), 409, "not_delivered", "Retry");
    assertProblem(send(tenant, "dlv_1"), 400, "invalid_request", "'after'");
    assertProblem(
        tenant.post(endpoint + "/events/" + other + "/send", Json.object().put("after", pending)),
        400,
        "invalid_request",
        "this event");
  }

  @Test
  void nothingGoesPastAFilterAnErasureOrADisabling() {
    tenant.call("PATCH", endpoint, "{\"eventTypes\":[\"order.*\"]}").ok();
    assertProblem(send(tenant, null), 409, "filtered", "event types");
    tenant.call("DELETE", "/events/" + event).ok();
    assertProblem(send(tenant, null), 409, "event_erased", "erased");
    tenant.call("POST", endpoint + "/disable").ok();
    assertProblem(send(tenant, null), 409, "endpoint_disabled", "disabled");

    assertThat(tenant.deliveries()).isEmpty();
  }
}
