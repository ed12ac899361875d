package postrider.options;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.api.Calls.assertProblem;
import static postrider.api.Calls.assertStoresNothing;
import static postrider.api.Calls.json;
import static postrider.api.Calls.race;
import static postrider.api.Calls.texts;

import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.outage.Outage;
import postrider.testing.Hook;

/** Aliases, metadata, muting, and rotation with no second call. */
class LabelsTest extends Outage {
  @Test
  void anAliasWorksWhereverTheIdDoesUntilItIsChanged() {
    Hook hook = hook("alias", "billing.eu", "metadata", Json.object().put("team", "é"));
    hook();
    publish(1);
    rig.settle();
    assertThat(tenant.get("/webhook-endpoints/billing.eu").body())
        .isEqualTo(hook.read().body())
        .contains(json("'metadata':{'team':'é'}"));
    assertThat(texts(tenant.all("/webhook-deliveries?endpointId=billing.eu"), "endpointId"))
        .containsExactly(hook.id());
    assertThat(tenant.get("/webhook-endpoints/billing.eu/stats").number("delivered")).isOne();
    assertThat(rig.tenant().get("/webhook-endpoints/billing.eu").status()).isEqualTo(404);

    tenant.call("PATCH", "/webhook-endpoints/billing.eu", json("{'alias':'other'}")).ok();
    assertThat(tenant.get("/webhook-endpoints/billing.eu").status()).isEqualTo(404);
    assertThat(tenant.post("/webhook-endpoints/other/pause", "").object("metadata").text("team"))
        .isEqualTo("é");
  }

  @Test
  void anAliasBelongsToOneEndpointAtATime() {
    Json body = Json.object().put("name", "N").put("url", receiver.url()).put("alias", "one");
    List<Answer> raced = race(i -> tenant.withNewKey().post("/webhook-endpoints", body));
    assertThat(raced).map(Answer::status).containsOnly(201, 409).containsOnlyOnce(201);
    Hook second = hook();
    assertProblem(
        assertStoresNothing(rig, () -> second.patch(json("{'alias':'one'}"))),
        409,
        "alias_taken",
        "'alias'");
    assertProblem(
        second.patch(Json.object().put("alias", second.id())), 400, "invalid_request", "'alias'");

    tenant.call("DELETE", "/webhook-endpoints/one").ok();
    assertThat(second.patch(json("{'alias':'one'}")).text("alias")).isEqualTo("one");
  }

  @Test
  void mutingDependsOnWhenAnEventWasAcceptedAndAReplayFillsTheGap() {
    Hook hook = hook();
    List<String> before = publish(1);
    assertThat(hook.patch(json("{'muted':true}")).text("muted")).isEqualTo("true");
    List<String> meanwhile = publish(1);
    String test = hook.act("test").text("id");
    hook.patch(json("{'muted':false}")).ok();
    List<String> after = publish(1);
    rig.settle();
    assertThat(receiver.eventIds()).containsExactlyInAnyOrder(before.get(0), test, after.get(0));

    assertThat(
            finish(hook.post("replay", Json.object().put("since", Instant.EPOCH)))
                .number("processed"))
        .isOne();
    assertThat(receiver.eventIds()).hasSize(4).endsWith(meanwhile.get(0));
  }

  @Test
  void aGivenSecretTakesOverAtItsTimeAndStaysThroughOtherChanges() {
    Hook hook = hook();
    String next = "whsec_" + "A".repeat(43);
    Answer staged =
        hook.withKey("k")
            .post(
                "rotate-secret",
                Json.object().put("signingSecret", next).put("activateAfterSeconds", 60))
            .ok();
    assertThat(staged.text("signingSecret")).isEqualTo(next);
    hook.patch(json("{'name':'N'}")).ok();
    publish(1);
    rig.settle();

    rig.clock.advanceTo(Instant.parse(staged.text("stagedSecretActivatesAt")));
    hook.act("pause");
    Answer active = hook.act("resume");
    publish(1);
    rig.settle();
    hook.patch(json("{'name':'M'}")).ok();
    publish(1);
    rig.settle();

    assertThat(receiver.requests())
        .map(request -> request.isSignedWith(next))
        .containsExactly(false, true, true);
    assertThat(active.text("secretPrefix")).isEqualTo(staged.text("stagedSecretPrefix"));
    assertThat(active.optional("stagedSecretPrefix")).isNull();
    assertThat(hook.withKey("k").post("rotate-secret", "").status()).isEqualTo(409);
    assertProblem(
        hook.withKey("l").post("rotate-secret", json("{'signingSecret':'short'}")),
        400,
        "invalid_request",
        "'signingSecret'");
  }
}
