package postrider.kinds;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import postrider.api.Calls;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.testing.Hook;
import software.amazon.awssdk.services.dynamodb.model.QueryRequest;

/** Why an event did not go to an endpoint, and which calls would be accepted. */
class ReasonsTest extends WithTenant {
  private static final String LONG_LIST = "{'n':[" + "1,".repeat(100_000) + "1],'last':true}";

  /** The filter matches that long list, after about a second. */
  private Hook expensive(int variant) {
    String branches = "{'n':[-%d]},".formatted(variant + 1).repeat(90);
    return hook("filter", raw("{'data':{'$or':[" + branches + "{'last':[true]}]}}"));
  }

  private Hook hook(Object... options) {
    return Hook.create(tenant, receiver, options);
  }

  private Answer routing(Hook hook, String event) {
    return tenant.all("/events/" + event + "/routing?endpointId=" + hook.id()).get(0);
  }

  /** Also sends the event, to check that the answer was right. */
  private void assertRouting(Hook hook, String event, String reason, boolean canSend) {
    Answer routing = routing(hook, event);
    assertThat(routing.optional("reason")).isEqualTo(reason);
    assertThat(routing.text("canSend")).isEqualTo(String.valueOf(canSend));
    assertThat(hook.post("events/" + event + "/send", "").status()).isEqualTo(canSend ? 201 : 409);
  }

  @Test
  void theReasonUsesTheEndpointAsItWasAndSendingUsesItAsItIs() {
    Hook muted = hook("channels", List.of("eu"), "muted", true);
    Hook otherChannel = hook("channels", List.of("us"));
    Hook otherType = hook("eventTypes", List.of("b"));
    Hook filtered = hook("filter", raw("{'id':['x']}"));
    Hook filteredThen = hook("filter", raw("{'id':['x']}"));
    Hook ordered = hook("ordering", "resource", "filter", raw("{'id':['x']}"));
    Hook disabled = hook();
    disabled.act("disable");
    Hook narrowed = hook();
    tenant.post("/events", event("a1", "{}").put("channels", List.of("eu"))).ok();
    Hook late = hook();
    muted.patch("{\"muted\":false}").ok();
    otherType.patch("{\"eventTypes\":null}").ok();
    filteredThen.patch("{\"filter\":null}").ok();
    narrowed.patch("{\"eventTypes\":[\"b\"]}").ok();
    rig.settle();

    assertThat(tenant.all("/events/a1/routing?limit=2"))
        .hasSize(9)
        .filteredOn(one -> one.optional("reason") == null)
        .extracting(one -> one.text("endpointId"))
        .containsExactly(tenant.delivery().text("endpointId"));
    assertRouting(muted, "a1", "muted", true);
    assertRouting(otherChannel, "a1", "channels", false);
    assertRouting(otherType, "a1", "event_types", true);
    assertRouting(filtered, "a1", "filter", false);
    assertRouting(filteredThen, "a1", "filter", true);
    assertRouting(ordered, "a1", "filter", false);
    assertRouting(disabled, "a1", "disabled", false);
    assertRouting(narrowed, "a1", null, false);
    assertRouting(late, "a1", "created_later", true);
    assertRouting(late, "a1", "created_later", false);
    rig.settle();
    assertThat(routing(late, "a1").text("canSend")).isEqualTo("true");
  }

  @Test
  void testsErasuresAndEndpointsDisabledLongAgoHaveTheirReasons() {
    List<Hook> gone = List.of(hook(), hook(), hook(), hook(), hook());
    gone.forEach(one -> one.act("disable"));
    Hook tested = hook();
    Hook other = hook();
    publish("a1");
    rig.settle();
    rig.clock.advance(Duration.ofHours(3));
    other.patch("{\"name\":\"Read anew\"}").ok();
    String test = tested.act("test").text("id");

    assertRouting(other, test, "test_for_another", false);
    assertRouting(gone.get(0), test, "disabled", false);
    tenant.call("DELETE", "/events/a1").ok();
    assertRouting(gone.get(0), "a1", "event_erased", false);
    assertThat(tenant.get("/events/none/routing").status()).isEqualTo(404);
    assertThat(tenant.all("/events/a1/routing?endpointId=none")).isEmpty();
  }

  @Test
  void aServiceEventNamesTheSubscribersThatAreTooMany() {
    List<Hook> monitors =
        IntStream.range(0, 6)
            .mapToObj(i -> Hook.pulled(tenant, "eventTypes", List.of("webhook_delivery.failed")))
            .toList();
    receiver.answers(500);
    hook();
    publish("a1");
    pass(3);
    String alert = tenant.all("/events?type=webhook_delivery.failed").get(0).text("id");

    assertThat(routing(monitors.get(4), alert).optional("reason")).isNull();
    assertRouting(monitors.get(5), alert, "too_many_subscribers", true);
  }

  @Test
  void anExpensiveFilterHidesNoOtherEndpointsDeliveryFromAReader() {
    Hook one = hook();
    Hook other = hook();
    // The router takes endpoints in the order of their ids.
    Hook first = one.id().compareTo(other.id()) < 0 ? one : other;
    Hook second = first.equals(one) ? other : one;
    String filter = "{'data':{'$or':[" + "{'n':[-1]},".repeat(90) + "{'last':[true]}]}}";
    first.patch(Json.object().put("filter", raw(filter))).ok();
    second.patch(Json.object().put("filter", raw("{'type':['a']}"))).ok();
    tenant.post("/events", event("a1", LONG_LIST)).ok();

    assertThat(Calls.texts(tenant.all("/webhook-deliveries?eventId=a1"), "endpointId"))
        .containsExactly(second.id());
    assertThat(tenant.all("/events/a1/routing"))
        .extracting(routing -> routing.optional("reason"))
        .containsExactlyInAnyOrder("filter_too_costly", null);
  }

  @Test
  void sendStopsWithinAnExpensiveFilterAndAReplayGoesThroughIt() {
    tenant.post("/events", event("a1", LONG_LIST)).ok();
    Hook hook = expensive(0);

    assertRouting(hook, "a1", "created_later", false);
    Calls.assertProblem(hook.post("events/a1/send", ""), 409, "filter_too_costly", "Replay");
    Answer job = hook.post("replay", "{\"eventIds\":[\"a1\"]}").ok();
    assertThat(rig.finishJob(tenant.path("/jobs/" + job.text("id"))).number("processed")).isOne();
  }

  @Test
  void theFiltersOfOnePageShareABudget() {
    tenant.post("/events", event("a1", LONG_LIST)).ok();
    Hook cheap = hook("filter", raw("{'type':['a']}"));
    IntStream.range(0, 6).forEach(this::expensive);

    assertThat(Calls.texts(tenant.all("/events/a1/routing"), "canSend")).containsOnly("false");
    assertRouting(cheap, "a1", "created_later", true);
  }

  @Test
  void aPageReadsTheEarlierOptionsOfItsOwnEndpointsAlone() {
    List<Hook> hooks = IntStream.range(0, 5).mapToObj(i -> hook("muted", true)).toList();
    publish("a1");
    hooks.forEach(one -> one.patch("{\"muted\":false}").ok());
    rig.aws.reset();

    assertThat(tenant.get("/events/a1/routing?limit=2").items())
        .hasSize(2)
        .allMatch(one -> one.text("reason").equals("muted"));
    assertThat(rig.aws.seen(QueryRequest.class))
        .filteredOn(query -> query.expressionAttributeValues().toString().contains("#options#"))
        .hasSize(2);
  }

  @Test
  void aPreviewDependsOnTypesChannelsAndState() {
    publish("a1");
    Hook hook = hook("eventTypes", List.of("b"), "channels", List.of("eu"), "muted", true);
    String open = "{'eventTypes':null,'channels':null}";

    assertThat(preview(hook, "null")).isEqualTo("false event_types");
    assertThat(preview(hook, "{'eventTypes':['a']}")).isEqualTo("false channels");
    assertThat(preview(hook, open + ",'filter':{'id':['x']}")).isEqualTo("false filter");
    assertThat(preview(hook, open)).isEqualTo("true muted");
    hook.patch("{\"muted\":false}").ok();
    assertThat(preview(hook, open)).isEqualTo("true null");
    hook.act("disable");
    assertThat(preview(hook, open)).isEqualTo("true disabled");
    assertThat(
            tenant
                .post(
                    "/preview",
                    Calls.json("{'type':'a','data':{},'endpoint':{'eventTypes':['b']}}"))
                .text("reason"))
        .isEqualTo("event_types");
  }

  private static String preview(Hook hook, String endpoint) {
    Answer answer =
        hook.post("preview", Calls.json("{'eventId':'a1','endpoint':" + endpoint + "}")).ok();
    return answer.text("matches") + " " + answer.optional("reason");
  }

  @Test
  void aDeliverySaysWhetherItCanBeRetried() {
    receiver.answers(500);
    Hook hook = hook();
    publish("a1", "b1");
    assertThat(hook.deliveryOf("a1").text("canRetry")).isEqualTo("false");
    pass(3);
    assertThat(Calls.texts(hook.deliveries(), "canRetry")).containsExactly("true", "true");

    tenant.call("DELETE", "/events/a1").ok();
    assertThat(Calls.texts(hook.deliveries(), "canRetry")).containsExactly("true", "false");
    assertThat(act(hook, "a1", "retry").status()).isEqualTo(409);
    hook.delete().ok();
    assertThat(Calls.texts(hook.deliveries(), "canRetry")).containsExactly("false", "false");
  }

  @Test
  void aDeliveryLeasedToAPullerCanBeNeitherRetriedNorSkipped() {
    Hook hook = Hook.pulled(tenant, "ordering", "resource");
    publish("a1");
    pass(1);
    assertThat(hook.deliveryOf("a1").text("canSkip")).isEqualTo("true");

    assertThat(hook.act("pull").items()).hasSize(1);

    assertThat(hook.deliveryOf("a1").body()).contains("\"canRetry\":false", "\"canSkip\":false");
    assertThat(act(hook, "a1", "skip").status()).isEqualTo(409);
  }

  @Test
  void theHeadOfABlockedGroupIsListedEvenWhileItIsRetried() {
    receiver.answers(500);
    Hook hook = hook("ordering", "resource");
    publish("a1", "a2", "a3", "b1", "c1");
    pass(3);
    act(hook, "c1", "skip").ok();
    String blocking = "/webhook-deliveries?blocking=true&limit=1&endpointId=" + hook.id();
    assertThat(Calls.texts(tenant.all(blocking), "eventId")).containsExactly("a1", "b1");

    act(hook, "a1", "retry").ok();

    assertThat(Calls.texts(tenant.all(blocking + "&status=pending"), "eventId"))
        .containsExactly("a1");
    assertThat(Calls.texts(tenant.all(blocking + "&status=failed"), "eventId"))
        .containsExactly("b1");
  }

  @Test
  void aPreviewOfATestDependsOnWhichEndpointItIsFor() {
    Hook tested = hook("eventTypes", List.of("b"), "filter", raw("{'id':['x']}"), "muted", true);
    Hook other = hook();
    String body = Calls.json("{'eventId':'" + tested.act("test").text("id") + "'}");

    assertThat(tested.post("preview", body).ok().body())
        .contains("\"matches\":true", "\"reason\":null");
    assertThat(other.post("preview", body).ok().text("reason")).isEqualTo("test_for_another");
  }

  private String canSendAgain(String delivery) {
    return tenant.get("/webhook-deliveries/" + delivery).ok().text("canSendAgain");
  }

  private static Answer sendAfter(Hook hook, String delivery) {
    return hook.post("events/a1/send", Json.object().put("after", delivery));
  }

  @Test
  void sendingAgainDependsOnTheLatestDelivery() {
    Hook hook = hook();
    publish("a1");
    rig.settle();
    String first = hook.deliveryOf("a1").text("id");
    assertThat(canSendAgain(first)).isEqualTo("true");

    receiver.answers(500);
    String second = sendAfter(hook, first).ok().text("id");
    pass(3);
    assertThat(
            List.of(canSendAgain(first), canSendAgain(second), routing(hook, "a1").text("canSend")))
        .containsOnly("false");
    assertThat(routing(hook, "a1").text("latestDeliveryId")).isEqualTo(second);

    receiver.answers(204);
    tenant.post("/webhook-deliveries/" + second + "/retry", "").ok();
    pass(1);
    assertThat(List.of(canSendAgain(second), routing(hook, "a1").text("canSend")))
        .containsOnly("true");
    hook.delete().ok();
    assertThat(canSendAgain(second)).isEqualTo("false");
  }

  @Test
  void anEventThatOnlyItsDeliveryKeepsCanBeSentAgain() {
    Hook hook = hook();
    hook.act("pause");
    publish("a1");
    rig.settle();
    String delivery = hook.deliveryOf("a1").text("id");
    rig.clock.advance(Duration.ofDays(20));
    hook.act("resume");
    pass(5);
    rig.clock.advance(Duration.ofDays(15));

    assertThat(tenant.get("/events/a1").status()).isEqualTo(404);
    assertThat(canSendAgain(delivery)).isEqualTo("true");
    assertThat(sendAfter(hook, delivery).status()).isEqualTo(201);
  }
}
