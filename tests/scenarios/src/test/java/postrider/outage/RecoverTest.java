package postrider.outage;

import static org.assertj.core.api.Assertions.assertThat;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.fromS;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.testing.Hook;

class RecoverTest extends Outage {
  final Hook hook = hook();

  @Test
  void aRecoveryRetriesTheEndpointsDeliveriesThatWereAliveInTheRange() {
    Hook other = hook();
    fail(1);
    rig.clock.advance(Duration.ofSeconds(1));
    fail(1);
    fail(1);
    Answer second = hook.deliveries().get(1);

    Answer job =
        hook.post(
            "recover",
            Json.object()
                .put("since", second.text("failedAt"))
                .put("until", hook.deliveries().get(0).text("createdAt")));
    assertThat(job.text("status")).isEqualTo("running");
    Answer done = finish(job);

    assertThat(done.number("processed")).isEqualTo(1);
    assertThat(hook.states()).containsExactly("failed 2", "delivered 3", "failed 2");
    assertThat(other.states()).containsOnly("failed 2");
    assertThat(done.object("skipped").body()).isEqualTo("{\"outside_period\":2}");
    assertThat(events("webhook_delivery.retry_requested")).isEmpty();
    assertThat(rig.tenant().get("/jobs/" + job.text("id")).status()).isEqualTo(404);
  }

  @Test
  void aRecoveryFindsDeliveriesByWhenTheirEventsWerePublishedThoughTheyFailedLater() {
    Instant since = rig.clock.instant();
    fail(2);

    finish(
        hook.post("recover", Json.object().put("since", since).put("until", since.plusSeconds(1))));

    assertThat(hook.states()).containsExactly("delivered 3", "delivered 3");
  }

  @Test
  void aCheckpointWorksWhicheverListItWasWrittenFor() {
    fail(3);
    String job = recoverAll().text("id");
    // Format 1 stored a cursor, whose checksum covers the filter as Java printed it then.
    String position = hook.deliveries().get(0).text("id").substring(4);
    String checkpoint = "1" + "0".repeat(12) + position;
    rig.dynamo.updateItem(
        update ->
            update
                .tableName(rig.storage.output("CONTROL_TABLE"))
                .key(Map.of("pk", fromS("project#" + tenant.id()), "sk", fromS("job#" + job)))
                .updateExpression("SET checkpoint = :c")
                .expressionAttributeValues(Map.of(":c", fromS(checkpoint))));

    pass(3);

    assertThat(hook.states()).containsExactly("failed 2", "delivered 3", "delivered 3");
  }

  @Test
  void acrossCrashesEachDeliveryIsTriedOnceEvenIfItFailsAgain() {
    fail(4);
    receiver.answers(500);
    Answer job = recoverAll();

    crashTwoSteps(job);
    finish(job);
    rig.advance(Duration.ofMinutes(1));
    assertThat(hook.states()).hasSize(4).containsOnly("failed 3");
  }

  @Test
  void aRecoveryWorksOnADisabledEndpointAndRespectsAPause() {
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
  void aRecoveryLeavesExpiredDeliveriesAlone() {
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
