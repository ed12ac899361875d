package postrider.svix;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.api.Calls;
import postrider.bench.Meter;
import postrider.bench.Usage;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.testing.Receiver;
import postrider.testing.Receiver.Behaviour;
import postrider.testing.Rig;
import postrider.testing.SvixApi;
import postrider.testing.Tenant;

class MessagesTest extends WithApplication {
  private static final String BODY = "{'eventType':'a','payload':{'n':1}}";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{ \"b\":1.50,\n\"a\":\"\\u00fc é\", \"big\":123456789012345678901234567890 }",
        "[1, 2]",
        "{}"
      })
  void aPayloadArrivesByteForByte(String payload) {
    endpoint("");
    String id =
        svix.post(app + "/msg?with_content=false", "{'eventType':'a','payload':" + payload + "}")
            .ok()
            .text("id");
    String raw =
        svix.post(
                app + "/msg",
                "{'eventType':'a','payload':{},'transformationsParams':"
                    + Json.object().put("rawPayload", payload)
                    + "}")
            .ok()
            .text("id");
    assertThat(received()).containsExactlyInAnyOrder(id, raw);
    assertThat(receiver.requests()).allMatch(request -> request.body().equals(payload));
    assertThat(tenant.get("/events/" + id).ok().body()).contains("\"type\":\"a\"");
    assertThat(svix.get(app + "/msg/" + id).object("payload").json().isObject()).isTrue();
  }

  @Test
  void aRepeatedKeyGetsTheFirstReplyAndARepeatedEventIdAConflict() {
    endpoint("");
    String own = BODY.replace("}}", "},'eventId':'order:7.paid'}");
    for (String body : List.of(BODY, own)) {
      SvixApi keyed = svix.withKey("auto_" + body.length());
      assertThat(
              Calls.race(i -> keyed.post(app + "/msg", body)).stream()
                  .map(Answer::toString)
                  .distinct())
          .singleElement()
          .asString()
          .startsWith("202");
    }
    for (SvixApi caller : List.of(svix, svix.withKey("another"))) {
      Answer again = Calls.assertStoresNothing(rig, () -> caller.post(app + "/msg", own));
      assertThat(again.status() + " " + again.text("code")).isEqualTo("409 conflict");
    }
    assertThat(received()).hasSize(2).contains(svix.get(app + "/msg/order:7.paid").text("id"));
    assertThat(svix.post("/app/" + rig.tenant().id() + "/msg", own).ok().text("id"))
        .isNotIn(received());
  }

  private SvixApi publisher(String key) {
    return svix.as(
            rig.admin
                .post("/api-keys", Calls.json("{'name':'K','allProjects':true}"))
                .ok()
                .text("key"))
        .withKey(key);
  }

  @Test
  void aKeyBelongsToItsCaller() {
    endpoint("");
    var ids = new ArrayList<String>();
    for (String payload : List.of("{\"n\":1}", "{\"n\":2}")) {
      SvixApi caller = publisher("order-4711");
      String body = "{'eventType':'a','payload':" + payload + "}";
      Answer reply = caller.post(app + "/msg", body).ok();

      assertThat(reply.object("payload").body()).isEqualTo(payload);
      assertThat(caller.post(app + "/msg", body).body()).isEqualTo(reply.body());
      ids.add(reply.text("id"));
    }

    assertThat(received()).containsExactlyInAnyOrderElementsOf(ids);
    assertThat(receiver.requests())
        .map(Receiver.Request::body)
        .containsExactlyInAnyOrder("{\"n\":1}", "{\"n\":2}");
  }

  @Test
  void anotherCallersKeyAndEventIdAreAConflictThatShowsNothing() {
    publisher("k")
        .post(
            app + "/msg",
            "{'eventType':'their.type','eventId':'e','channels':['their-channel'],'payload':{'a':'their-text'}}")
        .ok();

    Answer second =
        publisher("k").post(app + "/msg", "{'eventType':'a','eventId':'e','payload':{}}");

    assertThat(second.status()).isEqualTo(409);
    assertThat(second.body()).doesNotContain("their");
  }

  @Test
  void aRepeatWithAnotherPayloadShowsTheFirstOnlyToWhoMayRead() {
    Map.of(publisher("k"), "{}", svix.withKey("k"), "{\"n\":1}")
        .forEach(
            (caller, shown) -> {
              String id = caller.post(app + "/msg", BODY).ok().text("id");
              Answer again = caller.post(app + "/msg", BODY.replace('1', '2')).ok();

              assertThat(again.text("id")).isEqualTo(id);
              assertThat(again.object("payload").body()).isEqualTo(shown);
            });
  }

  @Test
  void aKeyThatSvixWouldHaveForgottenDoesNotSwallowANewMessage() {
    svix.withKey("k").post(app + "/msg", BODY).ok();
    rig.clock.advance(Duration.ofHours(13));
    assertThat(svix.withKey("k").post(app + "/msg", BODY).text("detail"))
        .contains("Idempotency-Key");
  }

  @Test
  void aStrictCatalogsRefusalsNameTheFieldsAsSvixDoes() {
    try (Rig strict = Rig.start("CATALOG", "strict")) {
      var api = new SvixApi(strict.admin);
      String messages = "/app/" + strict.tenant().id() + "/msg";
      api.post("/event-type", "{'name':'a','schemas':{'1':{'required':['total']}}}").ok();

      assertInvalid(api.post(messages, BODY), "payload", "'payload' breaks");
      assertInvalid(
          api.post("/event-type", "{'name':'b','schemas':{'1':{'$ref':'https://a.example'}}}"),
          "schemas",
          "'schemas' has the '$ref'");
    }
  }

  @Test
  void aMessageCostsTheWriteUnitsOfANativePublish() {
    var meter = new Meter();
    rig.handlers = rig.deploy(Rig.strict("RETRY_SCHEDULE", "1s,1s"), meter);
    Usage natively = meter.restart();
    tenant.publish();
    Usage here = meter.restart();
    svix.withKey("auto_" + UUID.randomUUID())
        .post(
            app + "/msg",
            BODY.replace("}}", "},'eventId':'e','channels':['eu'],'application':{'name':'N'}}"))
        .ok();
    assertThat(here.writeUnits()).isEqualTo(natively.writeUnits()).isEqualTo(2);
  }

  @Test
  void anInlineApplicationIsMadeOnceAndOnlyByWhoMayProvision() {
    String body = BODY.replace("}}", "},'application':{'name':'N','uid':'in.line'}}");
    String publisher =
        rig.admin.post("/api-keys", Calls.json("{'name':'K','allProjects':true}")).text("key");
    assertThat(svix.as(publisher).post("/app/in.line/msg", body).status()).isEqualTo(403);
    assertInvalid(svix.post("/app/other/msg", body), "uid", "the same as in the path");
    assertThat(svix.post("/app/in.line/msg", BODY).status()).isEqualTo(404);
    assertThat(Calls.race(i -> svix.post("/app/in.line/msg", body)))
        .allMatch(answer -> answer.status() == 202);
    svix.as(publisher).post("/app/in.line/msg", body).ok();
    assertThat(new Tenant(rig.admin, "in.line").all("/events")).hasSize(9);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "deliverAt|'2100-01-01T00:00:00Z'|at once", "channels|[]|must not be empty",
            "channels|['a b']|'a b'",
        "transformationsParams|{'rawPayload':'a=b'}|must be JSON",
            "transformationsParams|{'rawPayload':'1,\\'a\\':2'}|must be JSON",
            "transformationsParams|{'headers':{'a':'b'}}|no headers"
      })
  void aFieldThatWouldChangeWhoGetsWhatIsRefusedByName(String field, String value, String cause) {
    assertInvalid(
        Calls.assertStoresNothing(
            rig,
            () ->
                svix.post(
                    app + "/msg", "{'eventType':'a','payload':{},'" + field + "':" + value + "}")),
        field,
        cause);
  }

  @Test
  void aFieldThatWouldNotChangeWhoGetsWhatIsIgnored() {
    endpoint(",'version':1,'unheardOf':true");
    assertThat(
            List.of(
                send(
                    "a",
                    ",'tags':['t'],'payloadRetentionPeriod':90,'deliverAt':null,'channels':null")))
        .isEqualTo(received());
  }

  @Test
  void underTheDataBodyAServiceEventSaysWhatItIs() throws IOException {
    try (var failing = Receiver.tls().answers(500)) {
      svix.post(app + "/endpoint", "{'url':'" + failing.url() + "'}").ok();
      endpoint(",'eventTypes':['webhook_delivery.*']");
      String id = send("invoice.paid", "");
      IntStream.range(0, 4).forEach(i -> rig.advance(Duration.ofSeconds(2)));
      assertThat(receiver.requests())
          .singleElement()
          .extracting(Receiver.Request::body)
          .asString()
          .startsWith("{\"type\":\"webhook_delivery.failed\"")
          .contains(id, "\"eventType\":\"invoice.paid\"");
      assertThat(svix.all(app + "/msg?limit=9", "id")).containsExactly(id);
    }
  }

  @Test
  void aResendSendsWhatWasMissedFailedOrDelivered() {
    String missed = send("a", "");
    String endpoint = endpoint("");
    String resend = endpoint.replace(app, app + "/msg/" + missed) + "/resend";
    receiver.answers(500, 500, 500, 204);
    assertThat(svix.post(resend, "").status()).isEqualTo(202);
    IntStream.range(0, 4).forEach(i -> rig.advance(Duration.ofSeconds(2)));
    assertThat(svix.all(endpoint + "/msg?status=2", "id")).containsExactly(missed);
    for (int requests : List.of(4, 5)) {
      svix.post(resend, "").ok();
      assertThat(received()).hasSize(requests).containsOnly(missed);
    }
    svix.send("PATCH", endpoint, "{'disabled':true}").ok();
    assertThat(svix.post(resend, "").text("detail")).contains("disabled");
  }

  @Test
  void whatIsExpungedIsInNoTable() {
    endpoint("");
    receiver.does(Behaviour.raw("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nsaid-this"));
    String id =
        svix.post(
                app + "/msg",
                "{'eventType':'a','eventId':'own-name','channels':['own-channel'],'payload':{'a':'own-text'}}")
            .text("id");
    rig.settle();
    Answer attempt = svix.get(app + "/attempt/msg/" + id).list("data").get(0);
    assertThat(attempt.text("response")).isEqualTo("said-this");
    svix.send("DELETE", app + "/msg/" + id + "/attempt/" + attempt.text("id") + "/content", "")
        .ok();
    assertThat(rig.everything()).doesNotContain("said-this").contains("own-text");
    svix.send("DELETE", app + "/msg/own-name/content", "").ok();
    assertThat(rig.everything()).doesNotContain("own-text", "own-name", "own-channel");
  }
}
