package postrider.outage;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.outage.EventErasureTest.PERSON;
import static postrider.outage.EventErasureTest.about;
import static postrider.outage.JobCountsTest.EVERYTHING;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.testing.Damage;
import postrider.testing.Hook;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.GetItemRequest;

/** A recovery retries, and counts, only what can be sent. */
class RecoveryCountsTest extends Outage {
  private List<String> failTwo() {
    receiver.answers(500);
    List<String> ids = publish(2);
    rig.settle();
    rig.advance(Duration.ofSeconds(15));
    receiver.answers(204);
    return ids;
  }

  @Test
  void anEventThatWasErasedAfterItsDeliveryFailedIsLeftAlone() {
    Hook hook = hook();
    tenant.call("DELETE", "/events/" + failTwo().get(0)).ok();

    Answer job = finish(hook.post("recover", EVERYTHING));

    assertThat(job.number("processed")).isOne();
    assertThat(job.object("skipped").body()).isEqualTo("{\"event_erased\":1}");
    assertThat(events("webhook_delivery.failed")).as("it does not fail again").hasSize(2);
  }

  @Test
  void theDeliveriesOfAnEndpointThatIsDeletedMeanwhileAreLeftAlone() {
    Hook hook = hook();
    failTwo();
    Answer job = hook.post("recover", EVERYTHING);

    hook.delete().ok();

    assertThat(finish(job).number("processed")).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"recover", "replay"})
  void anEventThatAnErasureCoversAndHasYetToReachIsLeftAlone(String kind) {
    Hook hook = hook("eventTypes", List.of("a"));
    receiver.answers(500);
    tenant.post("/events", about("covered", PERSON)).ok();
    tenant.post("/events", about("other", "bob")).ok();
    rig.settle();
    rig.advance(Duration.ofSeconds(15));
    receiver.answers(204);
    tenant.post("/erasures", Json.object().put("resourceId", PERSON)).ok();
    rig.take("JOBS");

    Answer job = finish((kind.equals("replay") ? hook() : hook).post(kind, EVERYTHING));

    assertThat(tenant.get("/events/covered").body()).as("not reached").contains(PERSON);
    assertThat(job.number("processed")).isOne();
    assertThat(job.object("skipped").number("event_erased")).isOne();
  }

  @Test
  void theEventsAreReadInBatches() {
    Hook hook = hook();
    failTwo();
    rig.aws.reset();

    assertThat(finish(hook.post("recover", EVERYTHING)).number("processed")).isEqualTo(2);

    assertThat(rig.aws.seen(GetItemRequest.class))
        .map(GetItemRequest::tableName)
        .isNotEmpty()
        .doesNotContain(rig.storage.output("EVENTS_TABLE"));
  }

  @Test
  void aDamagedEventHoldsUpNoOther() {
    Hook hook = hook();
    String damaged = tenant.id() + "#" + failTwo().get(0);
    Runnable fix = Damage.damage(rig, "EVENTS", damaged, "", "v", AttributeValue.fromN("99"));
    int before = receiver.requests().size();

    finish(hook.post("recover", EVERYTHING));

    assertThat(receiver.requests()).hasSize(before + 1);
    fix.run();
  }
}
