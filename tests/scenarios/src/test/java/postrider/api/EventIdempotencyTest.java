package postrider.api;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.api.Calls.EVENT;
import static postrider.api.Calls.FULL_EVENT;
import static postrider.api.Calls.assertProblem;
import static postrider.api.Calls.assertStoresNothing;
import static postrider.api.Calls.json;
import static postrider.api.Calls.race;

import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import postrider.client.Answer;
import postrider.testing.Rig;
import postrider.testing.Tenant;

/** An event's id, given or taken from the Idempotency-Key, makes a repeat harmless. */
class EventIdempotencyTest {
  @AutoClose static final Rig rig = Rig.start();
  final Tenant tenant = rig.tenant();

  @Test
  void theIdempotencyKeyIsTheDefaultId() {
    assertThat(tenant.with("Idempotency-Key", "order:7").publish().text("id")).isEqualTo("order:7");
    assertThat(List.of("pay_1-invoice.paid", "k".repeat(255)))
        .allMatch(key -> tenant.with("Idempotency-Key", key).publish().text("id").equals(key));
    assertThat(tenant.with("Idempotency-Key", "a.b").post("/events", FULL_EVENT).text("id"))
        .isEqualTo("e1");
  }

  @Test
  void aKeyThatIsNoIdStillMakesOneEvent() {
    List<String> keys = List.of("a/b", "a=b", "A/b", "..", "!,~".repeat(85));

    for (String key : keys) {
      Tenant keyed = tenant.with("Idempotency-Key", key);
      Answer first = keyed.publish();
      assertThat(keyed.publish().body()).isEqualTo(first.body());
      tenant.get("/events/" + first.text("id")).ok();
      assertProblem(
          keyed.post("/events", EVENT.replace("paid", "sent")), 409, "event_id_conflict", "'id'");
    }

    assertThat(tenant.all("/events")).hasSameSizeAs(keys);
  }

  @Test
  void theIdThatFollowsFromAKeyIsTheSameInEveryRelease() {
    // printf %s 'pay/1=invoice.paid' | sha256sum | cut -c-40
    assertThat(tenant.with("Idempotency-Key", "pay/1=invoice.paid").publish().text("id"))
        .isEqualTo("idk_976a525663db4b8f0b63cea3187e190069a76c64");
  }

  @Test
  void aBadKeyIsRefusedUnlessAnIdTakesItsPlace() {
    for (String key : List.of("", "a b", "k".repeat(256))) {
      assertProblem(
          assertStoresNothing(
              rig,
              () ->
                  tenant
                      .with("Idempotency-Key", key)
                      .post("/events", "{\"type\":\"t\",\"data\":{}}")),
          400,
          "invalid_request",
          "'Idempotency-Key' must be sent as a header of 1 to 255");
      assertThat(tenant.with("Idempotency-Key", key).post("/events", FULL_EVENT).status())
          .isEqualTo(202);
    }
  }

  @Test
  void anIdIsCaseSensitiveAndPerProject() {
    tenant.post("/events", FULL_EVENT).ok();

    assertThat(tenant.get("/events/E1").status()).isEqualTo(404);
    assertThat(tenant.post("/events", Tenant.event("E1", "t")).status()).isEqualTo(202);
    assertThat(rig.tenant().post("/events", FULL_EVENT.replace("a.b", "c")).text("type"))
        .isEqualTo("c");
  }

  @Test
  void aRepeatGetsTheOriginalEventWhateverItsTime() {
    Answer first = tenant.post("/events", FULL_EVENT);

    assertThat(
            assertStoresNothing(
                rig, () -> tenant.post("/events", FULL_EVENT.replace("2020", "2021"))))
        .hasToString(first.toString());
  }

  @ParameterizedTest
  @CsvSource({"a.b, a.c", ":2, :3", "invoice, order", "7, 8", ":1}, :1.0}", ":1}, : 1}"})
  void anIdWithOtherContentIsAConflict(String original, String other) {
    tenant.post("/events", FULL_EVENT).ok();

    assertProblem(
        assertStoresNothing(rig, () -> tenant.post("/events", FULL_EVENT.replace(original, other))),
        409,
        "event_id_conflict",
        "e1");
  }

  @Test
  void racingCallsWithOneIdMakeOneEventAndOneDelivery() {
    tenant.endpoint("https://receiver.test/");

    List<Answer> answers =
        race(i -> tenant.post("/events", json("{'id':'raced','type':'t" + i % 2 + "','data':{}}")));
    rig.fanOutAndReconcile();

    List<Answer> accepted = answers.stream().filter(answer -> answer.status() == 202).toList();
    assertThat(answers).extracting(Answer::status).containsOnly(202, 409);
    assertThat(accepted).hasSize(4).extracting(Answer::body).containsOnly(accepted.get(0).body());
    assertThat(tenant.all("/events")).hasSize(1);
    assertThat(tenant.delivery().text("eventType")).isEqualTo(accepted.get(0).text("type"));
  }
}
