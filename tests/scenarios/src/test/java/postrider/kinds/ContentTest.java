package postrider.kinds;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import postrider.api.Calls;
import postrider.core.content.Filter;
import postrider.core.json.Json;
import postrider.core.json.Node;
import postrider.runtime.json.Trees;
import postrider.testing.Hook;
import postrider.testing.Receiver;
import postrider.testing.Tenant;
import postrider.testing.Unchecked;

class ContentTest extends WithTenant {
  private static final String EXPENSIVE =
      "{'data':{'$or':[" + "{'n':[-1]},".repeat(90) + "{'last':[true]}]}}";

  @Test
  void anEventUsesTheFilterOfWhenItWasPublishedAndATestUsesNone() {
    Hook hook =
        Hook.create(tenant, receiver, "filter", raw("{'data':{'total':[{'numeric':['>',100]}]}}"));
    tenant.post("/events", event("a1", "{'total':100.01}")).ok();
    tenant.post("/events", event("a2", "{'total':100}")).ok();
    String test = hook.act("test").text("id");
    assertThat(tenant.all("/webhook-deliveries?eventId=a2")).isEmpty();
    assertThat(hook.post("events/a2/send", "").text("detail")).contains("filter");
    assertThat(
            rig.finishJob(
                    tenant.path(
                        "/jobs/" + hook.post("replay", "{\"eventIds\":[\"a2\"]}").text("id")))
                .object("skipped")
                .number("filtered"))
        .isEqualTo(1);
    publish("a3");
    assertThat(hook.patch("{\"filter\":null}").ok().optional("filter")).isNull();
    publish("a4");
    rig.settle();
    assertThat(receiver.eventIds()).containsExactlyInAnyOrder("a1", test, "a4");
  }

  @Test
  void spaceBetweenTheTokensOfAFilterOrATemplateDoesNotCountTowardsItsSize() {
    String template = "{\"a b\":_[\"c \\\" d\\\\\",_10.50,_\" {{id}} \"]}";
    String filter = "{\"id\":_[\"a1\"]}";
    String indent = "\n\t" + " ".repeat(8192);

    Hook hook =
        Hook.create(
            tenant,
            receiver,
            "template",
            new Json.Raw(template.replace("_", indent)),
            "filter",
            new Json.Raw(filter.replace("_", indent)));

    assertThat(hook.read().body()).contains(template.replace("_", ""), filter.replace("_", ""));
  }

  @Test
  @Tag("slow")
  void expensiveFiltersLeaveTheStreamToOthersAndLoseNothing() throws IOException {
    IntStream.range(0, 6).forEach(i -> Hook.create(tenant, receiver, "filter", raw(EXPENSIVE)));
    String data = "{'n':[" + "1,".repeat(100_000) + "1],'last':%s}";
    tenant.post("/events", event("a1", data.formatted(true))).ok();
    tenant.post("/events", event("a2", data.formatted(false))).ok();
    try (var other = Receiver.tls()) {
      Tenant next = rig.tenant();
      Hook.create(next, other, "filter", raw("{'type':['invoice.paid']}"));
      next.publish();
      rig.fanOut();
      assertThat(rig.queues.messages())
          .filteredOn(message -> message.body().contains("dlv_"))
          .singleElement()
          .matches(message -> message.body().contains(next.id()));
      pass(14);
    }
    assertThat(receiver.eventIds()).hasSize(6).containsOnly("a1");
  }

  @Test
  void aReaderCannotMakeAnExpensiveFilterRunToItsEnd() {
    Hook hook = Hook.create(tenant, receiver, "filter", raw(EXPENSIVE));
    tenant.post("/events", event("a1", "{'n':[" + "1,".repeat(100_000) + "1],'last':true}")).ok();
    tenant.post("/events", event("a2", "{'n':[" + "1,".repeat(1000) + "1],'last':true}")).ok();

    Calls.assertProblem(
        hook.post("preview", "{\"eventId\":\"a1\"}"), 400, "invalid_request", "takes too long");
    assertThat(hook.post("preview", "{\"eventId\":\"a2\"}").text("matches")).isEqualTo("true");
    assertThat(
            hook.post("preview", Calls.json("{'eventId':'a1','filter':{'data':{'n':[2]}}}"))
                .text("matches"))
        .isEqualTo("false");
    assertThat(tenant.all("/webhook-deliveries?eventId=a1")).isEmpty();
    assertThat(tenant.all("/webhook-deliveries?eventId=a2")).hasSize(1);
    pass(1);
    assertThat(receiver.eventIds()).containsExactlyInAnyOrder("a1", "a2");
  }

  @Test
  void aFilterStopsAtTheStepsThatItIsAllowed() {
    var filter = new Filter(Trees.of(Calls.json(EXPENSIVE)));
    Node event = Trees.of(Calls.json("{'data':{'n':[" + "1,".repeat(100_000) + "1]}}"));

    assertThat(filter.matchesWithin(event, 1000)).isEmpty();
    assertThat(filter.steps()).isLessThan(2000);
  }

  @Test
  @Tag("slow")
  void aRepairAndAReplayEvaluateExpensiveFiltersInSteps() {
    Instant start = rig.clock.instant();
    IntStream.range(0, 3).forEach(i -> Hook.create(tenant, receiver, "filter", raw(EXPENSIVE)));
    tenant.post("/events", event("a1", "{'n':[" + "1,".repeat(100_000) + "1],'last':true}")).ok();
    List<String> ids = IntStream.range(0, 20).mapToObj(i -> "b" + i).toList();
    publish(ids.toArray(String[]::new));
    rig.loseTheStream();
    assertThat(rig.repair(start).number("processed")).isEqualTo(3);
    Hook late = Hook.create(tenant, receiver, "filter", raw("{'id':[{'prefix':'b'}]}"));
    assertThat(
            rig.finishJob(
                    tenant.path(
                        "/jobs/"
                            + late.post("replay", Json.object().put("eventIds", ids)).text("id")))
                .number("processed"))
        .isEqualTo(20);
  }

  @Test
  void aTemplateIsTheBodyThatIsSignedAndPreviewed() {
    String template =
        "{'text':'{{type}} of {{ data.who }}{{data.none}}','price':'{{data.lines.0.price}}','all':['{{data.none}}',1.50,{},null]}";
    Hook hook = Hook.create(tenant, receiver, "template", raw(template), "bodyFormat", "data");
    tenant
        .post("/events", event("a1", "{'who':'Z\\u00f6e \\'{{id}}\\'','lines':[{'price':10.50}]}"))
        .ok();
    rig.settle();
    String body =
        Calls.json(
            "{'text':'a of Z\\u00f6e \\'{{id}}\\'','price':10.50,'all':[null,1.50,{},null]}");
    assertThat(receiver.requests())
        .singleElement()
        .matches(request -> request.isSignedWith(hook.secret()))
        .extracting(Receiver.Request::body)
        .isEqualTo(body);
    assertThat(hook.read().body()).contains(Calls.json(template));
    assertThat(
            Calls.assertStoresNothing(rig, () -> hook.post("preview", "{\"eventId\":\"a1\"}"))
                .text("body"))
        .isEqualTo(body);
    assertThat(
            hook.post(
                    "preview",
                    Calls.json(
                        "{'type':'b','data':{ 'n':1 },'template':null,'filter':{'type':['a']}}"))
                .body())
        .isEqualTo("{\"matches\":false,\"reason\":\"filter\",\"body\":\"{ \\\"n\\\":1 }\"}");
    assertThat(
            tenant
                .post("/preview", Calls.json("{'eventId':'a1','template':'{{id}}'}"))
                .text("body"))
        .isEqualTo("\"a1\"");
    Calls.assertProblem(hook.post("preview", "{}"), 400, "invalid_request", "either 'eventId'");
    Calls.assertProblem(
        hook.post("preview", "{\"eventId\":\"b\"}"),
        400,
        "invalid_request",
        "no event of this project");
  }

  @Test
  void aBodyOverTheLimitFailsOnceAndCanBeRetriedUnderAnotherTemplate() {
    Json.Raw swelling = raw("[" + "'{{data}}',".repeat(700) + "1]");
    Hook hook = Hook.create(tenant, receiver, "template", swelling);
    Hook pulled = Hook.pulled(tenant, "template", swelling);
    tenant.post("/events", event("a1", "{'a':'" + "x".repeat(200_000) + "'}")).ok();
    pass(2);
    assertThat(pulled.act("pull").items()).isEmpty();
    assertThat(tenant.deliveries())
        .hasSize(2)
        .allMatch(
            one ->
                one.text("status").equals("failed")
                    && one.text("lastErrorCode").equals("payload_too_large"));
    assertThat(hook.post("preview", "{\"eventId\":\"a1\"}").status()).isEqualTo(413);
    hook.patch("{\"template\":{}}").ok();
    act(hook, "a1", "retry").ok();
    rig.settle();
    assertThat(receiver.requests()).singleElement().matches(request -> request.body().equals("{}"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "'filter':{}|at least one field",
        "'filter':{'total':[1]}|no envelope has",
        "'filter':{'data':{'a':'x'}}|list of the values",
        "'filter':{'data':{'a':[{'regex':'x'}]}}|unknown operator 'regex'",
        "'filter':{'data':{'a':[{'numeric':['!',1]}]}}|comparisons",
        "'filter':{'data':{'a':[{'cidr':'localhost/8'}]}}|network",
        "'filter':{'$or':[{'id':['a']}]}|two or more",
        "'filter':'{}'|JSON object",
        "'filter':{'id':[1e99999999999]}|too large a number",
        "'template':'{{total}}'|no envelope has",
        "'template':'{{#if data}}'|no envelope has",
        "'template':'{{data.a[0]}}'|no path",
        "'template':{'{{id}}':1}|Only values",
        "'template':'\\ud800'|surrogate"
      })
  void anInvalidFilterOrTemplateIsRefusedWithItsCause(String field, String cause) {
    Calls.assertProblem(
        Calls.assertStoresNothing(rig, () -> create("'kind':'pull'," + field)),
        400,
        "invalid_request",
        cause);
  }

  @Test
  void aFilterOrTemplateThatIsTooLargeOrTooComplexIsRefused() {
    Map.of(
            "'filter':{'id':['" + "x".repeat(4096) + "']}",
            "4096 bytes",
            "'template':'{\\'text\\':1}'",
            "inside a string",
            "'template':'" + "x".repeat(8192) + "'",
            "8192 bytes",
            "'filter':{'id':[" + "{'prefix':'a'},".repeat(100) + "1]}",
            "too complex",
            "'filter':{'id':[{'wildcard':'*" + "a".repeat(400) + "'}]}",
            "too complex",
            "'ordering':'resource','filter':{'id':[" + "{'prefix':'a'},".repeat(20) + "1]}",
            "too complex for an ordered endpoint",
            "'filter':{'id':[" + "{'exists':false},".repeat(100) + "1]}",
            "too complex")
        .forEach(
            (field, cause) ->
                Calls.assertProblem(
                    create("'kind':'pull'," + field), 400, "invalid_request", cause));
  }

  @Test
  void receiversWrittenForGitHubOrShopifyVerifyTheBody() {
    String secret = "It is a secret to everybody";
    Hook.create(
        tenant,
        receiver,
        "signatureScheme",
        "body",
        "signingSecret",
        secret,
        "signatureHeader",
        "X-Hub-Signature-256",
        "signaturePrefix",
        "sha256=");
    publish("a1");
    rig.settle();
    Hook shop =
        Hook.create(
            tenant,
            receiver,
            "signatureScheme",
            "body",
            "signatureHeader",
            "X-Shopify-Hmac-Sha256",
            "signatureEncoding",
            "BASE64");
    shop.act("test");
    rig.settle();
    Receiver.Request hub = receiver.requests().get(0);
    Receiver.Request other = receiver.requests().get(1);
    assertThat(hub.header("X-Hub-Signature-256"))
        .isEqualTo("sha256=" + HexFormat.of().formatHex(hmac(secret, hub)));
    assertThat(other.header("X-Shopify-Hmac-Sha256"))
        .isEqualTo(Base64.getEncoder().encodeToString(hmac(shop.secret(), other)));
    assertThat(hub.header("BusinessMode-Signature")).isNull();
    Calls.assertProblem(
        shop.patch(Calls.json("{'headers':{'x-shopify-hmac-sha256':'a'}}")),
        400,
        "invalid_request",
        "carries the signature");
    Map.of(
            "'signatureHeader':'X-A'",
            "only for",
            "'signatureScheme':'body','signatureHeader':'Host'",
            "'Host'",
            "'signatureScheme':'body','signaturePrefix':'a\\r\\nB: c'",
            "printable")
        .forEach(
            (fields, cause) ->
                Calls.assertProblem(
                    create("'kind':'pull'," + fields), 400, "invalid_request", cause));
  }

  private static byte[] hmac(String secret, Receiver.Request request) {
    return Unchecked.get(
        () -> {
          Mac mac = Mac.getInstance("HmacSHA256");
          mac.init(new SecretKeySpec(secret.getBytes(UTF_8), "HmacSHA256"));
          return mac.doFinal(request.body().getBytes(UTF_8));
        });
  }

  @Test
  void orderedFiltersThatThePublishHasNoTimeForAreAppliedByTheSender() {
    String expensive = "{'data':{'$or':[" + "{'n':[-1]},".repeat(18) + "{'last':[true]}]}}";
    List<Hook> hooks =
        IntStream.range(0, 3)
            .mapToObj(
                i ->
                    Hook.create(tenant, receiver, "ordering", "resource", "filter", raw(expensive)))
            .toList();
    String data = "{'n':[" + "1,".repeat(100_000) + "1],'last':%s}";
    tenant.post("/events", event("a1", data.formatted(false))).ok();
    tenant.post("/events", event("a2", data.formatted(true))).ok();
    pass(3);
    assertThat(receiver.eventIds()).containsExactly("a2", "a2", "a2");
    assertThat(tenant.all("/webhook-deliveries?eventId=a1"))
        .hasSize(hooks.size() - 1)
        .allMatch(one -> one.text("lastErrorCode").equals("skipped"));
  }

  @Test
  void aReplayThroughAnExpensiveFilterGoesInStepsAndMissesNothing() {
    Instant start = rig.clock.instant();
    String data = "{'n':[" + "1,".repeat(30_000) + "1],'last':%s}";
    List.of("a1", "b1", "c1")
        .forEach(id -> tenant.post("/events", event(id, data.formatted(!id.equals("b1")))).ok());
    for (Json which :
        List.of(
            Json.object().put("since", start),
            Json.object().put("eventIds", List.of("a1", "b1", "c1")))) {
      Hook late = Hook.create(tenant, receiver, "filter", raw(EXPENSIVE));
      String job = tenant.path("/jobs/" + late.post("replay", which).ok().text("id"));
      rig.settle();
      assertThat(rig.admin.get(job).number("processed")).isLessThan(2);
      assertThat(rig.finishJob(job).number("processed")).isEqualTo(2);
    }
  }
}
