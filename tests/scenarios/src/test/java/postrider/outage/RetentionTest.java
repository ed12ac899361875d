package postrider.outage;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.testing.Hook;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.Tenant;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;

/** A change of the retention loses nothing, and sends nothing that it should not. */
class RetentionTest {
  @AutoClose final Rig rig = Rig.start();
  @AutoClose final Receiver receiver = Receiver.tls();
  final Tenant tenant = rig.tenant();
  final Hook hook = Hook.create(tenant, receiver);

  @Test
  @Tag("slow")
  void aBackloggedDeliveryKeepsItsEventWhenTheRetentionIsRaised() {
    backlogEvent("first");
    passDays(20);

    rig.redeploy(Rig.strict("RETENTION", "90d"));
    passDays(20);
    hook.act("resume");
    rig.settle();

    assertThat(hook.states()).containsExactly("delivered 1");
    assertThat(receiver.requests().get(0).body()).contains("first");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDeliveryWhoseEventIsGoneFailsVisiblyAndNeverSendsAnother(boolean idUsedAgain) {
    backlogEvent("first");
    String path = "/webhook-deliveries/" + tenant.delivery().text("id");
    rig.redeploy(Rig.strict("RETENTION", "90d"));
    // Moves the clock while nothing at all runs.
    rig.clock.advance(Duration.ofDays(40));
    deleteExpiredRows();
    if (idUsedAgain) {
      backlogEvent("second");
    }

    hook.act("resume");
    rig.settle();

    Answer delivery = tenant.get(path).ok();
    assertThat(delivery.text("status")).isEqualTo("failed");
    assertThat(delivery.text("lastErrorCode")).isEqualTo("event_expired");
    assertThat(delivery.number("attemptCount")).isZero();
    assertThat(delivery.optional("event")).isNull();
    assertThat(receiver.requests()).hasSize(idUsedAgain ? 1 : 0);
    assertThat(tenant.all("/events?type=webhook_delivery.failed")).hasSize(1);
    assertThat(tenant.retry(delivery).text("code")).isEqualTo("event_expired");
    Answer job = hook.post("recover", Json.object().put("since", Instant.EPOCH)).ok();
    assertThat(rig.finishJob(tenant.path("/jobs/" + job.text("id"))).object("skipped").body())
        .isEqualTo("{\"event_expired\":1}");
  }

  @Test
  void whatWasDeliveredUnderAShorterRetentionIsNotRepairedUnderALongerOne() {
    tenant.publish();
    rig.redeploy(Rig.strict("RETENTION", "1d"));
    rig.settle();
    passDays(5);

    rig.redeploy(Rig.strict());
    rig.repair(Instant.EPOCH);

    assertThat(receiver.requests()).hasSize(1);
  }

  @Test
  void aRetryLeavesTheLastErrorAloneUntilAnAttemptEnds() {
    receiver.answers(500);
    tenant.publish();
    rig.settle();
    hook.act("pause");
    passDays(32);
    assertThat(tenant.delivery().text("lastErrorCode")).isEqualTo("endpoint_unavailable");

    tenant.retry(tenant.delivery()).ok();
    assertThat(tenant.delivery().text("lastErrorCode")).isEqualTo("endpoint_unavailable");
    rig.settle();
    assertThat(tenant.delivery().text("lastErrorCode")).isEqualTo("endpoint_unavailable");

    hook.act("resume");
    rig.settle();
    assertThat(tenant.delivery().text("lastErrorCode")).isEqualTo("http_status");
  }

  private void backlogEvent(String payload) {
    hook.act("pause");
    tenant
        .post("/events", "{\"id\":\"e\",\"type\":\"t\",\"data\":{\"is\":\"" + payload + "\"}}")
        .ok();
    rig.settle();
  }

  private void passDays(int days) {
    for (int i = 0; i < 2 * days; i++) {
      rig.advance(Duration.ofHours(12));
      deleteExpiredRows();
    }
  }

  /** The emulator applies no TTL. */
  private void deleteExpiredRows() {
    for (String table : List.of("EVENTS", "DELIVERIES")) {
      for (Map<String, AttributeValue> row : rig.rows(table)) {
        if (row.containsKey("ttl")
            && Long.parseLong(row.get("ttl").n()) < rig.clock.instant().getEpochSecond()) {
          var key = new HashMap<>(row);
          key.keySet().retainAll(List.of("pk", "sk"));
          rig.dynamo.deleteItem(
              delete -> delete.tableName(rig.storage.output(table + "_TABLE")).key(key));
        }
      }
    }
  }
}
