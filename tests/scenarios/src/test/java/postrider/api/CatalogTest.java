package postrider.api;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.api.Calls.assertProblem;
import static postrider.api.Calls.assertStoresNothing;
import static postrider.api.Calls.json;
import static postrider.api.Calls.send;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.testing.Hook;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.Tenant;

class CatalogTest {
  static final String INVOICE =
      json(
          "{'description':'Paid','schema':{'type':'object','required':['total'],'properties':{'total':{'$ref':'#/$defs/money'}},'$defs':{'money':{'type':'number','minimum':0.10}}},'example':{ 'total': 10.50 }}");

  @AutoClose static final Rig rig = Rig.start("CATALOG", "Strict");
  @AutoClose final Receiver receiver = Receiver.tls();
  final Tenant tenant = rig.tenant();

  static Answer put(String name, String body) {
    return send(rig.admin, "PUT", "/event-types/" + name, body);
  }

  private Answer publish(String type, String data) {
    return tenant.post("/events", json("{'type':'" + type + "','data':" + data + "}"));
  }

  @AfterEach
  void emptyTheCatalog() {
    rig.admin
        .all("/event-types")
        .toList()
        .forEach(type -> send(rig.admin, "DELETE", "/event-types/" + type.text("name"), "").ok());
    rig.clock.advance(Duration.ofSeconds(11));
  }

  @ParameterizedTest
  @ValueSource(strings = {"invoice.paid", "orders/create", "a:b.json", "import"})
  void anEntryReadsBackAsItWasWritten(String name) {
    Answer saved = put(name, INVOICE).ok();
    assertThat(saved.text("name")).isEqualTo(name);
    assertThat(rig.admin.get("/event-types/" + Calls.encoded(name)).body())
        .isEqualTo(saved.body())
        .contains(json("{ 'total': 10.50 }"));
    assertThat(put(name, saved.body()).body()).isEqualTo(saved.body());
    assertThat(rig.admin.get("/event-types").body()).contains(saved.body());
  }

  @Test
  void anUnknownTypeOrBadDataIsRefusedWithItsPathInEveryWayToPublish() {
    put("invoice.paid", INVOICE).ok();
    assertProblem(
        assertStoresNothing(rig, () -> publish("invoice.payed", "{'total':1}")),
        400,
        "unknown_event_type",
        "invoice.payed");
    assertProblem(
        publish("invoice.paid", "{'total':'1'}"), 400, "schema_violation", "'data/total'");
    assertThat(
            tenant
                .post(
                    "/events/batch",
                    json(
                        "{'events':[{'type':'invoice.paid','data':{}},{'type':'invoice.paid','data':{'total':1}}]}"))
                .list("results"))
        .map(result -> result.number("status"))
        .containsExactly(400, 202);
    rig.throughTheOutbox(tenant, "e", Calls.EVENT);
    assertThat(rig.rows("OUTBOX").get(0).get("rejectedReason").s())
        .contains("required property 'total'");
  }

  @Test
  void aLooserEntryAppliesAtOnceAndAStricterOneSoonButNotToARepeat() {
    put("a", INVOICE).ok();
    assertThat(publish("a", "{}").status()).isEqualTo(400);
    put("a", "{}").ok();
    tenant.post("/events", Tenant.event("e", "a")).ok();

    put("a", INVOICE).ok();
    rig.clock.advance(Duration.ofSeconds(11));
    assertThat(publish("a", "{}").status()).isEqualTo(400);
    assertThat(tenant.post("/events", Tenant.event("e", "a")).status()).isEqualTo(202);
  }

  @Test
  void anOpenCatalogIsNeverRead() {
    try (Rig open = Rig.start()) {
      Tenant other = open.tenant();
      send(open.admin, "PUT", "/event-types/invoice.paid", INVOICE).ok();
      open.aws.reset();
      other.publish();
      assertThat(open.aws.seen().toString()).doesNotContain("eventType#");
    }
  }

  @Test
  void anExampleGoesToTheTestedEndpointAndNeverToAnother() {
    put("invoice.paid", INVOICE).ok();
    put("bare", "{}").ok();
    Hook tested = Hook.create(tenant, receiver, "eventTypes", List.of("other"));
    Hook other = Hook.create(tenant, receiver);
    assertProblem(
        tested.post("test", json("{'type':'bare'}")), 400, "invalid_request", "no example");
    assertProblem(tested.post("test", json("{'type':'none'}")), 400, "unknown_event_type", "none");

    tested.post("test", json("{'type':'invoice.paid'}")).ok();
    rig.settle();
    rig.finishJob(
        tenant.path(
            "/jobs/" + other.post("replay", Json.object().put("since", Instant.EPOCH)).text("id")));

    assertThat(other.deliveries()).isEmpty();
    assertThat(receiver.requests())
        .singleElement()
        .matches(request -> "true".equals(request.header("BusinessMode-Test")))
        .satisfies(
            request ->
                assertThat(request.body())
                    .contains(json("'type':'invoice.paid'"))
                    .endsWith(json("'test':true,'data':{ 'total': 10.50 }}")));
  }

  @Test
  void anExportedCatalogImportsUnchanged() {
    put("orders/create", INVOICE).ok();
    put("old", json("{'deprecated':true}")).ok();
    String document = rig.admin.get("/event-catalog.json").ok().body();
    emptyTheCatalog();

    assertThat(rig.admin.post("/event-types/import", document).ok().body())
        .isEqualTo(json("{'names':['old','orders/create']}"));
    assertThat(rig.admin.get("/event-catalog.json").body())
        .endsWith(
            document
                .substring(document.indexOf("webhooks"))
                .replace(json("{ 'total': 10.50 }"), json("{'total':10.50}")));
    assertThat(document)
        .contains(
            "#/webhooks/orders~1create/post/requestBody/content/application~1json/schema/$defs/money");
  }

  @Test
  void anImportBringsWhatItsSchemasReferToAndIsWholeOrNothing() {
    String document =
        json(
"""
{'openapi':'3.1.0','webhooks':{'tree':{'post':{'summary':'Grown','requestBody':{'$ref':'#/components/requestBodies/B'}}}%s},
'components':{'requestBodies':{'B':{'content':{'application/json':{'schema':{'$ref':'#/components/schemas/Node'},'examples':{'a':{'value':{'n':1.0}}}}}}},
'schemas':{'Node':{'properties':{'n':{'type':'number'},'next':{'$ref':'#/components/schemas/Node'}}}}}}
""");
    assertProblem(
        assertStoresNothing(
            rig,
            () ->
                rig.admin.post(
                    "/event-types/import",
                    document.formatted(
                        json(",'bad':{'post':{'requestBody':{'$ref':'other.json'}}}")))),
        400,
        "invalid_request",
        "'bad'");

    rig.admin.post("/event-types/import", "\uFEFF" + document.formatted("")).ok();
    assertThat(rig.admin.get("/event-types/tree").body())
        .contains(json("'description':'Grown'"), json("'example':{'n':1.0}"));
    assertProblem(
        publish("tree", "{'next':{'next':{'n':'x'}}}"),
        400,
        "schema_violation",
        "'data/next/next/n'");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "webhook_endpoint.x | {} | Postrider's own",
        "a%20b | {} | 'name'",
        "a | {'name':'b'} | the same as in the path",
        "a | {'schema':{'type':'object'},'example':[]} | 'example'",
        "a | {'schema':{'required':['x']},'example':{}} | 'example' breaks"
      })
  void aBadEntryIsRefused(String name, String body, String cause) {
    Answer answer = assertStoresNothing(rig, () -> put(name, json(body)));
    assertThat(answer.status()).isEqualTo(400);
    assertThat(answer.text("detail")).contains(cause);
  }

  @Test
  void theCatalogHasABoundedSize() {
    String large = json("{'example':{'a':'" + "x".repeat(65_000) + "'}}");
    assertThat(put("a", large.replace("xxxxx", "xxxxxx")).status()).isEqualTo(413);
    String webhooks =
        IntStream.rangeClosed(0, 1000)
            .mapToObj(i -> "'t" + i + "':{'post':{}}")
            .collect(Collectors.joining(","));
    assertProblem(
        assertStoresNothing(
            rig,
            () ->
                rig.admin.post(
                    "/event-types/import",
                    json("{'openapi':'3.1.0','webhooks':{" + webhooks + "}}"))),
        409,
        "catalog_full",
        "1000");
  }
}
