package postrider.outage;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.testing.Hook;

class JobListTest extends Outage {
  @Test
  void theJobsThatWereAskedForAreListedAndACancelledOneDoesNoMore() {
    publish(1);
    rig.settle();
    Hook hook = hook();
    Json always = Json.object().put("since", Instant.EPOCH);
    Answer done = finish(hook.post("recover", always));
    hook.act("pause");
    String replay = hook.post("replay", always).text("id");

    Answer cancelled = tenant.post("/jobs/" + replay + "/cancel", "").ok();
    rig.advance(Duration.ofMinutes(2));

    assertThat(cancelled.text("status") + " " + cancelled.text("cancelled")).isEqualTo("done true");
    assertThat(hook.deliveries()).isEmpty();
    assertThat(tenant.post("/jobs/" + done.text("id") + "/cancel", "").body())
        .isEqualTo(done.body());
    assertThat(tenant.all("/jobs?limit=1"))
        .map(Answer::body)
        .containsExactly(cancelled.body(), done.body());
  }

  @Test
  void aRunningStepDoesNotBringACancelledJobBack() {
    publish(1);
    rig.settle();
    String job =
        "/jobs/" + hook().post("replay", Json.object().put("since", Instant.EPOCH)).text("id");
    justBefore(Outage::writesDelivery, () -> tenant.post(job + "/cancel", "").ok());
    pass(2);
    assertThat(tenant.get(job).text("cancelled")).isEqualTo("true");
  }
}
