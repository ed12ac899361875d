package postrider.kinds;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.api.Calls;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.testing.Hook;
import postrider.testing.Receiver;

class PullTest extends WithTenant {
  final Hook hook = Hook.pulled(tenant);
  final Hook puller = withToken(hook);

  Hook withToken(Hook own) {
    return new Hook(tenant.as(own.created().text("pullToken")), own.created());
  }

  static List<Answer> pull(Hook from, String body) {
    rig.settle();
    return from.post("pull", Calls.json(body)).ok().items();
  }

  static List<String> events(List<Answer> items) {
    return items.stream()
        .map(item -> item.object("headers").text("BusinessMode-Event-Id"))
        .toList();
  }

  static Answer ack(Hook to, List<Answer> items) {
    return to.post("ack", Json.object().put("deliveryIds", Calls.texts(items, "deliveryId")));
  }

  @Test
  void deliveriesComeOldestFirstAndSignedUntilTheyAreAcknowledged() {
    tenant.post("/events", event("a1", "{ 'n': 10.50, 's': 'é' }")).ok();
    publish("a2", "a3");
    List<Answer> first = pull(puller, "{'limit':2,'leaseSeconds':5}");
    assertThat(events(first)).containsExactly("a1", "a2");
    String signature =
        "BusinessMode-Signature: " + first.get(0).object("headers").text("BusinessMode-Signature");
    assertThat(new Receiver.Request("", List.of(signature), first.get(0).text("body")))
        .matches(
            request ->
                request.isSignedWith(hook.secret())
                    && request.body().endsWith(Calls.json("{ 'n': 10.50, 's': 'é' }}")));
    assertThat(events(pull(puller, ""))).containsExactly("a3");
    assertThat(act(hook, "a1", "retry").text("code")).isEqualTo("delivery_in_progress");

    for (int repeat = 0; repeat < 2; repeat++) {
      assertThat(ack(puller, first.subList(0, 1)).status()).isEqualTo(204);
    }
    rig.advance(Duration.ofSeconds(4));
    assertThat(pull(puller, "")).isEmpty();
    rig.advance(Duration.ofSeconds(2));
    assertThat(events(pull(puller, ""))).containsExactly("a2");
    assertThat(hook.states()).containsExactly("pending 0", "pending 1", "delivered 1");
    assertThat(tenant.attempts(hook.deliveryOf("a2")).get(0).text("errorDetail"))
        .contains("not acknowledged");
    assertThat(hook.read().body())
        .contains("\"kind\":\"pull\",\"url\":null")
        .doesNotContain("pullToken");
  }

  @Test
  void anUnacknowledgedDeliveryKeepsComingBackAndALateAcknowledgementCounts() {
    publish("a1");
    List<Answer> last = List.of();
    for (int i = 0; i < 5; i++) {
      last = pull(puller, "{'leaseSeconds':1}");
      pass(0);
    }
    ack(puller, last).ok();
    assertThat(hook.states()).containsExactly("delivered 6");
  }

  @Test
  void expiredLeasesMakeAnEndpointFailingAndAnAcknowledgementMakesItHealthy() {
    publish("a1");
    List<Answer> last = List.of();
    for (int i = 0; i < 3; i++) {
      assertThat(hook.read().object("health").text("state")).isEqualTo("ok");
      last = pull(puller, "{'leaseSeconds':160}");
      rig.advance(Duration.ofSeconds(161));
    }
    assertThat(hook.read().object("health").body()).contains("failing\"", "timeout");

    ack(puller, last).ok();
    assertThat(hook.read().object("health").text("state")).isEqualTo("ok");
    assertThat(Calls.texts(tenant.all("/events?service=true"), "type"))
        .containsExactly("webhook_endpoint.healthy", "webhook_endpoint.failing");
  }

  @Test
  void oneDeliveryThatIsNeverAcknowledgedDoesNotMakeHealthFlapForEver() {
    publish("poison");
    for (int round = 0; round < 5; round++) {
      for (int lapse = 0; lapse < 3; lapse++) {
        pull(puller, "{'leaseSeconds':160}");
        rig.advance(Duration.ofSeconds(161));
      }
      publish("a" + round);
      ack(puller, pull(puller, "{'leaseSeconds':160}").subList(1, 2)).ok();
      rig.advance(Duration.ofSeconds(161));
    }

    assertThat(tenant.all("/events?type=webhook_endpoint.failing")).hasSizeBetween(1, 2);
  }

  @Test
  void pullersThatRaceNeverGetTheSameDelivery() {
    publish(IntStream.range(0, 20).mapToObj(i -> "a" + i).toArray(String[]::new));
    rig.settle();
    var all = new ArrayList<String>();
    Calls.race(i -> puller.post("pull", "{\"limit\":3}").ok())
        .forEach(reply -> all.addAll(events(reply.items())));
    all.addAll(events(pull(puller, "{'limit':100}")));
    assertThat(all).hasSize(20).doesNotHaveDuplicates();
  }

  @Test
  void aPullTokenWorksForItsOwnEndpointUntilItIsReplacedOrTheEndpointIsDeleted() {
    Hook sibling = Hook.pulled(tenant);
    Hook stranger = Hook.pulled(rig.tenant());
    String token = hook.created().text("pullToken");
    assertThat(new Hook(puller.tenant(), sibling.created()).post("pull", "").status())
        .isEqualTo(404);
    assertThat(new Hook(stranger.tenant().as(token), stranger.created()).post("pull", "").status())
        .isEqualTo(404);
    assertThat(rig.everything()).doesNotContain(token.substring(21, 61));
    assertThat(
            new Hook(
                    tenant.as(token.substring(0, 21) + "0".repeat(40) + token.substring(61)),
                    hook.created())
                .post("pull", "")
                .status())
        .isEqualTo(401);

    Hook next =
        new Hook(tenant.as(hook.act("replace-pull-token").text("pullToken")), hook.created());
    assertThat(List.of(puller.post("pull", "").status(), next.post("pull", "").status()))
        .containsExactly(401, 200);
    publish("a1");
    rig.settle();
    hook.delete().ok();
    pass(1);
    assertThat(next.post("pull", "").status()).isEqualTo(401);
    assertThat(hook.deliveryOf("a1").text("lastErrorCode")).isEqualTo("endpoint_deleted");
  }

  @Test
  void aBadAcknowledgementIsRefusedWhole() {
    Hook sibling = Hook.pulled(tenant);
    publish("a1", "a2");
    String pulled = pull(puller, "{'limit':1}").get(0).text("deliveryId");
    Map.of(
            "dlv_x",
            "no delivery's id",
            sibling.deliveryOf("a1").text("id"),
            "another endpoint's",
            hook.deliveryOf("a2").text("id"),
            "never been pulled")
        .forEach(
            (id, cause) ->
                assertThat(
                        Calls.assertStoresNothing(
                                rig,
                                () ->
                                    puller.post(
                                        "ack",
                                        Json.object().put("deliveryIds", List.of(pulled, id))))
                            .text("detail"))
                    .contains(cause));
    assertThat(Hook.create(tenant, receiver).post("pull", "").text("code"))
        .isEqualTo("not_a_pull_endpoint");
  }

  @Test
  void aPauseAndARateLimitApplyToPullsAndAnErasedEventIsNeverHandedOut() {
    publish("a1", "a2", "a3", "a4");
    hook.act("pause");
    assertThat(pull(puller, "")).isEmpty();
    hook.act("resume");
    hook.patch("{\"rateLimitPerSecond\":2}").ok();
    pass(2);
    tenant.call("DELETE", "/events/a1").ok();
    assertThat(events(puller.post("pull", "").items())).containsExactly("a2", "a3");
    assertThat(pull(puller, "")).isEmpty();
    assertThat(hook.deliveryOf("a1").text("lastErrorCode")).isEqualTo("event_erased");
  }

  @Test
  void whatIsNeverPulledFailsVisiblyAfterTheRetentionAndCanBeRetried() {
    publish("a1");
    rig.settle();
    for (Duration step : List.of(Duration.ofDays(30), Duration.ofHours(2), Duration.ofHours(2))) {
      rig.advance(step);
    }
    Answer failed = tenant.delivery();
    assertThat(failed.text("lastErrorCode")).isEqualTo("endpoint_unavailable");
    tenant.retry(failed).ok();
    assertThat(events(pull(puller, ""))).containsExactly("a1");
  }

  @Test
  void aReplyOfLargeEventsEndsBeforeItWouldBeTooLarge() {
    IntStream.range(0, 8)
        .forEach(
            i ->
                tenant.post("/events", event("a" + i, "{'a':'" + "x".repeat(250_000) + "'}")).ok());
    assertThat(List.of(pull(puller, "").size(), pull(puller, "").size())).containsExactly(5, 3);
  }

  @Test
  void anOrderedEndpointHandsOutOnlyTheHeadOfEachResource() {
    Hook ordered = withToken(Hook.pulled(tenant, "ordering", "resource"));
    publish("a1", "a2", "b1");
    assertThat(events(pull(ordered, "{'leaseSeconds':1}"))).containsExactly("a1", "b1");
    pass(0);
    List<Answer> again = pull(ordered, "");
    assertThat(events(again)).containsExactly("a1", "b1");
    ack(ordered, again).ok();
    assertThat(events(pull(ordered, ""))).containsExactly("a2");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'url':'https://a.test'",
        "'headers':{'A':'b'}",
        "'circuitBreaker':true",
        "'captureResponseBody':true",
        "'tls':{}"
      })
  void optionsThatOnlyApplyToHttpRequestsAreRefused(String field) {
    Calls.assertProblem(
        create("'kind':'PULL'," + field), 400, "invalid_request", field.split(":", -1)[0]);
    Calls.assertProblem(
        hook.patch(Calls.json("{" + field + "}")), 400, "invalid_request", "kind pull");
  }
}
