package postrider.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static postrider.api.Calls.FULL_EVENT;
import static postrider.api.Calls.assertProblem;
import static postrider.api.Calls.assertStoresNothing;
import static postrider.api.Calls.json;

import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.client.Answer;
import postrider.core.Times;
import postrider.core.json.Json;
import postrider.testing.Rig;
import postrider.testing.Tenant;

/** What a published event may contain, and how it is served. */
class EventsTest {

  @AutoClose static final Rig rig = Rig.start();
  final Tenant tenant = rig.tenant();

  Answer publish(String field, Object value) {
    return tenant.post(
        "/events", Json.object().put("type", "t").put("data", Json.object()).put(field, value));
  }

  @Test
  void anEventIsAcceptedServedWholeAndListedWithoutItsData() {
    assertThat(tenant.post("/events", FULL_EVENT))
        .hasToString(
            json(
                "202 {'id':'e1','type':'a.b','version':2,'occurredAt':'2020-01-02T03:04:05.000Z'}"));
    assertThat(tenant.get("/events/e1").body()).isEqualTo(FULL_EVENT);
    assertThat(tenant.get("/events").body())
        .contains(json("'resource':{'type':'invoice','id':'7'}"))
        .doesNotContain("data");
  }

  @Test
  void whatIsLeftOutOrNullGetsItsDefault() {
    for (String nulls :
        List.of("", "'id':null,'version':null,'occurredAt':null,'resource':null,")) {
      String id = tenant.post("/events", json("{" + nulls + "'type':'t','data':{}}")).text("id");
      String now = Times.format(rig.clock.instant());

      assertThat(UUID.fromString(id).version()).isEqualTo(4);
      assertThat(tenant.get("/events/" + id).body())
          .isEqualTo(
              json(
                  "{'id':'"
                      + id
                      + "','type':'t','version':1,'occurredAt':'"
                      + now
                      + "','resource':null,'data':{}}"));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'z':1,'a':2,'z':3}",
        "{'big':7615917337495251231,'price':10.50,'tiny':0.10000000000000000001,'exp':1E+2,'zero':-0}",
        "{ \r\n\t'spaced' : [ 1 , { } ] }",
        "{'text':'😀 日本語 \\u00e9 \\/ \\ud800 \\u0000 } %zz'}"
      })
  void dataComesBackByteForByte(String data) {
    tenant.endpoint("https://receiver.test/");
    String id =
        tenant
            .post(
                "/events",
                json("{'resource':{'type':'😀','id':'é'}, 'data' : " + data + " ,'type':'t'}"))
            .ok()
            .text("id");
    rig.fanOutAndReconcile();

    String envelope = tenant.get("/events/" + id).body();
    assertThat(envelope).endsWith(json(",'data':" + data + "}"));
    assertThat(tenant.get("/webhook-deliveries/" + tenant.delivery().text("id")).body())
        .endsWith(",\"event\":" + envelope + "}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      'data':{}                                            | 'type' is required
      'type':'a b','data':{}                               | 'type'
      'type':'a\\n','data':{}                              | 'type'
      'type':'webhook_delivery.failed','data':{}           | own events
      'type':'webhook_endpoint.x','data':{}                | own events
      'type':'t'                                           | 'data' is required
      'type':'t','data':null                               | 'data' is required
      'type':'t','data':[]                                 | 'data' must be a JSON object
      'type':'t','data':'{}'                               | 'data' must be a JSON object
      'type':'t','data':{},'id':'..'                       | 'id'
      'type':'t','data':{},'id':7                          | 'id' must be a string
      'type':'t','data':{},'version':0                     | 'version'
      'type':'t','data':{},'version':1.5                   | 'version'
      'type':'t','data':{},'version':'1'                   | 'version'
      'type':'t','data':{},'version':99999999999999999999  | 'version'
      'type':'t','data':{},'occurredAt':'2020-01-01T00:00:00'  | with an offset
      'type':'t','data':{},'occurredAt':'2020-02-30T00:00:00Z' | does not exist
      'type':'t','data':{},'occurredAt':1577836800         | 'occurredAt'
      'type':'t','data':{},'resource':'r'                  | 'resource'
      'type':'t','data':{},'resource':{'type':'a'}         | 'resource.id' is required
      'type':'t','data':{},'resource':{'type':'','id':'1'} | 'resource.type'
      """)
  void aBadFieldIsNamedAndNothingIsStored(String fields, String cause) {
    assertProblem(
        assertStoresNothing(rig, () -> tenant.post("/events", json("{" + fields + "}"))),
        400,
        "invalid_request",
        cause);
  }

  @Test
  void eachLengthLimitIsExact() {
    String type = "aZ9_.:/-".repeat(16);
    String id = "aZ9_:-.x".repeat(32);
    String text = "😀".repeat(256);

    assertThat(publish("type", type).text("type")).isEqualTo(type);
    assertThat(tenant.get("/events/" + publish("id", id).text("id")).text("id")).isEqualTo(id);
    assertThat(publish("resource", Json.object().put("type", text).put("id", text)).status())
        .isEqualTo(202);
    assertProblem(publish("type", type + "x"), 400, "invalid_request", "'type'");
    assertProblem(publish("id", id + "x"), 400, "invalid_request", "'id'");
    assertProblem(
        publish("resource", Json.object().put("type", "t").put("id", text + "x")),
        400,
        "invalid_request",
        "'resource.id'");
    assertProblem(
        publish("resource", Json.object().put("name", "n")),
        400,
        "unknown_field",
        "'resource.name'");
  }

  @Test
  void anEnvelopeEndsAt262144Bytes() {
    String empty = FULL_EVENT.replace("1}}", "\"é\"}}");
    String max = empty.replace("é", "é" + "x".repeat(262_144 - empty.getBytes(UTF_8).length));

    assertProblem(
        assertStoresNothing(rig, () -> tenant.post("/events", max.replace("é", "éx"))),
        413,
        "payload_too_large",
        "262145");
    tenant.post("/events", max).ok();
    assertThat(tenant.get("/events/e1").body()).isEqualTo(max);
  }

  @ParameterizedTest
  @CsvSource({
    "2020-01-02T03:04:05+05:30, 2020-01-01T21:34:05.000Z",
    "2020-01-02t03:04:05.123456789012z, 2020-01-02T03:04:05.123Z",
    "2020-01-02T03:04:05.5-00:00, 2020-01-02T03:04:05.500Z",
    "1901-01-01T00:00:00Z, 1901-01-01T00:00:00.000Z"
  })
  void anyPastTimeIsTakenAtAnyOffsetAndPrecision(String given, String kept) {
    assertThat(publish("occurredAt", given).text("occurredAt")).isEqualTo(kept);
  }

  @Test
  void upToFiveMinutesAheadIsNow() {
    // The rig's clock moves a millisecond before each call.
    Answer skewed = publish("occurredAt", rig.clock.instant().plusMillis(300_001));
    assertThat(Instant.parse(skewed.text("occurredAt"))).isEqualTo(rig.clock.instant());

    assertProblem(
        assertStoresNothing(
            rig, () -> publish("occurredAt", rig.clock.instant().plusMillis(300_002))),
        400,
        "invalid_request",
        "'occurredAt'");
  }
}
