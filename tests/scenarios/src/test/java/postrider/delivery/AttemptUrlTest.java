package postrider.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import postrider.core.json.Json;
import postrider.testing.Receiver;

/** An attempt records the URL that it was sent to. */
class AttemptUrlTest extends Scenario {
  @Test
  void eachAttemptKeepsTheUrlThatItUsed() {
    String second = receiver.url("127.0.0.1", "/second?token=" + "t".repeat(1500));
    receiver.answers(500);
    tenant.publish();
    rig.settle();
    for (String url : List.of(second, receiver.url(), receiver.url("127.0.0.1", "/third"))) {
      moveTo(url);
      tenant.retry(tenant.delivery()).ok();
      rig.settle();
    }
    moveTo(receiver.url("127.0.0.1", "/unused"));

    assertThat(tenant.attempts(tenant.delivery()))
        .map(attempt -> attempt.text("url"))
        .containsExactly(
            receiver.url("127.0.0.1", "/third"), receiver.url(), second, receiver.url());
    assertThat(row("DELIVERIES").toString())
        .as("a URL can hold a token")
        .doesNotContain("127.0.0.1");
  }

  @Test
  void aChangeDuringAnAttemptDoesNotCount() {
    receiver.does(
        ((Receiver.Behaviour) (request, socket) -> moveTo(receiver.url("127.0.0.1", "/later")))
            .then(Receiver.Behaviour.status(204)));
    tenant.publish();
    rig.settle();

    assertThat(tenant.attempts(tenant.delivery()).get(0).text("url")).isEqualTo(receiver.url());
  }

  private void moveTo(String url) {
    hook.patch(Json.object().put("url", url)).ok();
  }
}
