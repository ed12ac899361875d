package postrider.options;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import postrider.client.Answer;
import postrider.testing.Hook;
import postrider.testing.Receiver;
import postrider.testing.Receiver.Behaviour;
import postrider.testing.Tenant;
import software.amazon.awssdk.services.dynamodb.model.PutItemRequest;

/** Rules common to every option: how it is given, refused, changed and reset. */
class OptionsTest extends WithOptions {
  static final String NONE =
      "'eventTypes':null,'headers':null,'rateLimitPerSecond':null,'captureResponseBody':null,'circuitBreaker':null,'bodyFormat':null";

  @Test
  void anAbsentFieldStaysAndNullResetsIt() {
    Hook hook = hook("");
    String plain = hook.read().body();

    String changed = hook.patch(object(ALL)).ok().body();

    assertThat(changed).contains(ALL.replace('\'', '"').replace("Bearer hush-hush", "********"));
    assertThat(hook.patch(object("")).body()).isEqualTo(changed);
    assertThat(hook.patch(object("'name':'Other'")).body())
        .isEqualTo(changed.replace("Hook", "Other"));
    assertThat(hook.patch(object("'name':'Hook'," + NONE)).body())
        .isEqualTo(plain)
        .isEqualTo(hook.read().body());
  }

  static Stream<Arguments> badOptions() {
    return Map.of(
            "eventTypes",
                List.of(
                    "[]",
                    "['*.paid']",
                    "['invoice**']",
                    "['a.*.b']",
                    "['']",
                    "[1]",
                    "'a'",
                    "[" + "'a',".repeat(100) + "'a']"),
            "headers",
                List.of(
                    "[]",
                    "{'Host':'a'}",
                    "{'content-length':'1'}",
                    "{'Transfer-Encoding':'chunked'}",
                    "{'Connection':'close'}",
                    "{'businessmode-signature':'a'}",
                    "{'Webhook-Id':'a'}",
                    "{'A':'a\\r\\nB: b'}",
                    "{'A':'\\u0000'}",
                    "{'A':'é'}",
                    "{'A b':'a'}",
                    "{'':'a'}",
                    "{'A':'********'}",
                    "{'A':'a','a':'b'}",
                    "{'A':1}",
                    "{'A':null}",
                    "{'A':'" + "a".repeat(8192) + "'}"),
            "rateLimitPerSecond", List.of("0", "501", "1.5", "'5'"),
            "captureResponseBody", List.of("'true'"),
            "circuitBreaker", List.of("1"),
            "bodyFormat", List.of("'xml'"),
            "signatureScheme", List.of("'md5'"))
        .entrySet()
        .stream()
        .map(field -> Arguments.of(field.getKey(), field.getValue()));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("badOptions")
  void aBadOptionIsNamedAndChangesNothing(String field, List<String> values) {
    Hook hook = hook(ALL);
    String before = hook.read().body();

    for (String value : values) {
      String option = "'" + field + "':" + value;
      assertRefused(create(hook.tenant(), receiver.url(), option), 400, "'" + field);
      assertRefused(hook.patch(object("'name':'Other'," + option)), 400, "'" + field);
    }

    assertThat(hook.tenant().all("/webhook-endpoints")).hasSize(1);
    assertThat(hook.read().body()).isEqualTo(before);
  }

  @Test
  void someThingsCannotBeChanged() {
    Hook hook = hook("");

    assertRefused(
        hook.patch(object("'signatureScheme':'hex'")), 400, "only when an endpoint is created");
    assertRefused(
        hook.patch(object("'signingSecret':null")), 400, "only when an endpoint is created");
    assertRefused(hook.patch(object("'name':null")), 400, "'name'");
    assertRefused(hook.patch(object("'url':null")), 400, "'url'");
    assertRefused(hook.patch(object("'url':'http://receiver.test/'")), 400, "https://");
    hook.act("disable");
    assertRefused(hook.patch(object("'name':'Other'")), 409, "disabled");
  }

  @Test
  void aCreationsKeyCoversItsOptions() {
    Tenant keyed = rig.tenant().with("Idempotency-Key", "key");
    String body = ("{'name':'Hook','url':'https://receiver.test/'," + ALL + "}").replace('\'', '"');
    Answer first = keyed.post("/webhook-endpoints", body).ok();

    assertThat(keyed.post("/webhook-endpoints", body).body()).isEqualTo(first.body());
    assertRefused(
        keyed.post("/webhook-endpoints", body.replace("hush-hush", "other")), 409, "other fields");
    assertRefused(keyed.post("/webhook-endpoints", body.replace("500", "5")), 409, "other fields");
  }

  @Test
  void aChangeAppliesToTheNextAttemptOfAPendingDelivery() {
    receiver.answers(500, 204);
    Hook hook = hook("");
    send(hook, "{\"a\":1}");

    hook.patch(object(ALL + ",'url':'" + receiver.url("127.0.0.1", "/moved") + "'")).ok();
    rig.advanceToNextAttempt(hook.tenant().delivery());

    Receiver.Request retry = receiver.requests().get(1);
    assertThat(retry.target()).isEqualTo("/moved");
    assertThat(retry.body()).isEqualTo("{\"a\":1}");
    assertThat(retry.header("Authorization")).isEqualTo("Bearer hush-hush");
  }

  @Test
  void withoutOptionsADeliveryWritesItsOwnRowTwiceAndAManifest() {
    receiver.does(Behaviour.raw("HTTP/1.1 200 OK\r\nContent-Length: 7\r\n\r\nprivate"));
    Hook reset = hook(ALL);
    reset.patch(object(NONE)).ok();

    for (Hook hook : List.of(hook(""), reset)) {
      hook.tenant().publish();
      rig.aws.reset();
      rig.settle();

      assertThat(rig.aws.seen())
          .map(request -> request.getClass().getSimpleName())
          .filteredOn(name -> !name.matches("(GetItem|BatchGetItem|Query)Request"))
          .containsExactly(
              "PutItemRequest", "SendMessageBatchRequest", "PutItemRequest", "PutItemRequest");
      assertThat(
              rig.aws.seen(PutItemRequest.class).stream()
                  .skip(1)
                  .map(put -> put.item().get("sk"))
                  .distinct())
          .hasSize(1);
      assertThat(hook.tenant().attempts(hook.tenant().delivery()).get(0).optional("responseBody"))
          .isNull();
    }
    assertThat(rig.rows("DELIVERIES").toString()).doesNotContain("private");
  }
}
