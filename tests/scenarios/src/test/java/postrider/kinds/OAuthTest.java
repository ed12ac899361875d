package postrider.kinds;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import postrider.api.Calls;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.testing.Hook;
import postrider.testing.Receiver;
import postrider.testing.Receiver.Behaviour;
import postrider.testing.Rig;
import postrider.testing.Tenant;

class OAuthTest extends WithTenant {
  final AtomicInteger issued = new AtomicInteger();

  @AutoClose
  final Receiver issuer =
      Receiver.tls()
          .does(
              (request, socket) ->
                  reply(
                          200,
                          "{'access_token':'t" + issued.incrementAndGet() + "','expires_in':'600'}")
                      .answer(request, socket));

  static Behaviour reply(int status, String body) {
    return Behaviour.raw(
        "HTTP/1.1 "
            + status
            + " X\r\nContent-Length: "
            + body.length()
            + "\r\n\r\n"
            + Calls.json(body));
  }

  Json oauth2() {
    return Json.object()
        .put("tokenUrl", issuer.url())
        .put("clientId", "a b")
        .put("clientSecret", "hush:&é")
        .put("scope", "read write");
  }

  List<String> tokensAfter(String... ids) {
    publish(ids);
    rig.settle();
    return receiver.requests().stream()
        .map(request -> request.header("Authorization").replace("Bearer ", ""))
        .toList();
  }

  @Test
  void aTokenIsKeptUntilNearItsExpiryAndRenewedOnceOnA401() {
    Hook hook = Hook.create(tenant, receiver, "oauth2", oauth2());
    assertThat(tokensAfter("a1", "a2", "a3")).containsExactly("t1", "t1", "t1");
    assertThat(issuer.requests())
        .singleElement()
        .satisfies(
            request -> {
              assertThat(request.body())
                  .isEqualTo("grant_type=client_credentials&scope=read+write");
              assertThat(request.header("Authorization"))
                  .isEqualTo(
                      "Basic "
                          + Base64.getEncoder()
                              .encodeToString("a+b:hush%3A%26%C3%A9".getBytes(UTF_8)));
            });
    rig.advance(Duration.ofSeconds(550));
    receiver.answers(401, 204, 401);
    assertThat(tokensAfter("a4")).endsWith("t2", "t3");
    assertThat(tokensAfter("a5")).hasSize(7).endsWith("t3", "t4");
    assertThat(hook.states()).startsWith("pending 1", "delivered 1");
    assertThat(hook.read().object("oauth2").text("clientSecret")).isEqualTo("********");
    assertThat(rig.everything() + hook.created()).doesNotContain("hush", issuer.url());
  }

  @Test
  void aNewClientSecretDiscardsTheOldSecretsToken() {
    Hook hook = Hook.create(tenant, receiver, "oauth2", client());
    assertThat(tokensAfter("before")).containsExactly("t1");
    hook.patch(
            Json.object()
                .put(
                    "oauth2",
                    Json.object()
                        .put("tokenUrl", issuer.url())
                        .put("clientId", "a")
                        .put("clientSecret", "new")))
        .ok();
    assertThat(tokensAfter("after")).last().isEqualTo("t2");
  }

  @Test
  void twoTenantsWithTheSameClientShareNoTokenAndNoConnection() {
    Tenant other = rig.tenant();
    Hook.create(other, receiver, "oauth2", oauth2());
    Hook.create(tenant, receiver, "oauth2", oauth2());
    for (Tenant one : List.of(tenant, other, tenant, other)) {
      one.publish();
      rig.settle();
    }
    assertThat(tokensAfter()).containsExactly("t1", "t2", "t1", "t2");
    assertThat(List.of(receiver.connections(), issuer.connections())).containsOnly(2);
  }

  @Test
  void aServerThatWantsTheClientInTheFormGetsItThere() {
    issuer.does(reply(401, "{}"), reply(200, "{'access_token':'" + "t".repeat(9000) + "'}"));
    Hook.create(tenant, receiver, "oauth2", oauth2().put("audience", "api"));
    assertThat(tokensAfter("a1")).containsExactly("t".repeat(9000));
    assertThat(issuer.requests().get(1).body())
        .endsWith("&audience=api&client_id=a+b&client_secret=hush%3A%26%C3%A9");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "400|{'error':'invalid_scope','x':'theirs'}|400 and invalid_scope",
        "302|theirs|302",
        "200|<theirs>|access_token",
        "200|{'access_token':'theirs\\r\\nA: b'}|ASCII"
      })
  void aFailedTokenRequestFailsTheAttemptAndIsRetried(int status, String body, String cause) {
    issuer.does(reply(status, body));
    Hook.create(tenant, receiver, "oauth2", oauth2());
    assertThat(tokensAfter("a1")).isEmpty();
    Answer attempt = tenant.attempts(tenant.delivery()).get(0);
    assertThat(attempt.body()).contains("oauth_error", cause).doesNotContain("theirs");
    issuer.does(reply(200, "{'access_token':'t'}"));
    pass(1);
    assertThat(tokensAfter()).containsExactly("t");
  }

  @Test
  void theTokenUrlPassesTheAddressGuard() {
    rig.redeploy(Rig.strict("RETRY_SCHEDULE", "1s,1s", "ALLOWED_NETWORKS", ""));
    try {
      Hook.create(tenant, receiver, "oauth2", oauth2());
      assertThat(tokensAfter("a1")).isEmpty();
      assertThat(tenant.attempts(tenant.delivery()).get(0).text("errorDetail"))
          .contains("token URL", "no public address");
      assertThat(issuer.connections()).isZero();
    } finally {
      rig.redeploy(Rig.strict("RETRY_SCHEDULE", "1s,1s"));
    }
  }

  @Test
  void oauthOptionsNeverFollowToAnotherServerAndBadOnesAreRefusedWithTheirCause() {
    Hook hook = Hook.create(tenant, receiver, "oauth2", oauth2());
    Map.of(
            Json.object().put("url", "https://other.test"),
            "give 'oauth2' again",
            Json.object().put("headers", Json.object().put("authorization", "a")),
            "sets the header",
            Json.object().put("oauth2", oauth2().put("tokenUrl", "http://a.test")),
            "'oauth2.tokenUrl' must start with https",
            Json.object().put("oauth2", oauth2().put("clientSecret", "********")),
            "masked")
        .forEach(
            (change, cause) ->
                Calls.assertProblem(hook.patch(change), 400, "invalid_request", cause));
    assertThat(
            hook.patch(Calls.json("{'url':'https://other.test','oauth2':null}"))
                .ok()
                .optional("oauth2"))
        .isNull();
  }

  @Test
  void aCapturedReplyDoesNotShowTheToken() {
    String token = "s3cret".repeat(20);
    issuer.does(reply(200, "{'access_token':'" + token + "'}"));
    receiver.does(
        reply(403, "{'error':'Invalid: " + token + "','pad':'" + " ".repeat(3900) + token + "'}"));
    Hook hook = Hook.create(tenant, receiver, "captureResponseBody", true, "oauth2", client());
    publish("a1");
    rig.settle();
    assertThat(tenant.attempts(hook.deliveryOf("a1")).get(0).text("responseBody"))
        .contains("Invalid: ********")
        .doesNotContain("s3cret");
  }

  @Test
  void aCertificateDoesNotFollowToANewTokenServer() {
    Json tls = ClientTlsTest.tls(ClientTlsTest.OWN.issueToClient("ann", "EC"));
    Hook hook = Hook.create(tenant, receiver, "tls", tls);
    Calls.assertProblem(
        hook.patch(Json.object().put("oauth2", client())),
        400,
        "invalid_request",
        "give 'tls' again");
    hook.patch(Json.object().put("oauth2", client()).put("tls", tls)).ok();
    hook.patch(Json.object().put("oauth2", client().put("scope", "more"))).ok();
  }

  private Json client() {
    return Json.object()
        .put("tokenUrl", issuer.url())
        .put("clientId", "a")
        .put("clientSecret", "b");
  }
}
