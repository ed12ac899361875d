package postrider.svix;

import static org.assertj.core.api.Assertions.assertThat;

import com.standardwebhooks.Webhook;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import postrider.api.Calls;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.testing.Hook;
import postrider.testing.Receiver;
import postrider.testing.SvixApi;
import postrider.testing.Unchecked;

class EndpointRoutesTest extends WithApplication {
  @Test
  void bothSpellingsOfAFieldMeanTheNativeOne() {
    for (String fields :
        List.of(
            "'filterTypes':['a'],'rateLimit':7",
            "'eventTypes':['a'],'throttleRate':7,'filterTypes':null")) {
      String path =
          endpoint(",'uid':'u','disabled':true,'channels':['eu'],'metadata':{'k':'v'}," + fields);
      assertThat(svix.get(path).body())
          .contains(
              Calls.json("'filterTypes':['a']"),
              Calls.json("'rateLimit':7"),
              Calls.json("'description':''"));
      assertThat(tenant.get("/webhook-endpoints/u").body().replace('"', '\''))
          .contains(
              "'eventTypes':['a']",
              "'rateLimitPerSecond':7",
              "'muted':true",
              "'channels':['eu']",
              "'signatureScheme':'svix'",
              "'bodyFormat':'data'",
              "'captureResponseBody':true");
      assertThat(svix.post(app + "/endpoint", "{'url':'https://a.test','uid':'u'}").status())
          .isEqualTo(409);
      svix.send("DELETE", app + "/endpoint/u/", "").ok();
    }
  }

  @Test
  void aPatchKeepsWhatItLeavesOutAndAPutResetsIt() {
    String path =
        endpoint(
            ",'uid':'u','description':'D','eventTypes':['a'],'channels':['eu'],'disabled':true");
    Answer patched = svix.send("PATCH", path, "{'channels':null}").ok();
    assertThat(patched.body().replace('"', '\''))
        .contains("'channels':null", "'eventTypes':['a']", "'disabled':true", "'description':'D'");
    send("a", "");
    Answer put = svix.send("PUT", path, "{'url':'" + receiver.url() + "'}").ok();
    assertThat(put.body().replace('"', '\''))
        .contains("'eventTypes':null", "'disabled':false", "'description':''", "'uid':'u'");
    assertThat(List.of(send("b", ""))).isEqualTo(received());
    assertThat(svix.send("PUT", app + "/endpoint/new", "{'url':'https://a.test'}").toString())
        .startsWith("201")
        .contains("\"uid\":\"new\"");
  }

  @Test
  void aRepeatedCreationGetsTheSameEndpoint() {
    SvixApi keyed = svix.withKey("auto_1");
    assertThat(
            Calls.race(i -> keyed.post(app + "/endpoint", "{'url':'https://a.test'}")).stream()
                .map(Answer::toString)
                .distinct())
        .singleElement()
        .asString()
        .startsWith("201");
  }

  @Test
  void eachSecretSignsForADayAfterItsRotation() {
    String first = "whsec_" + Base64.getEncoder().encodeToString(new byte[74]);
    String path = endpoint(",'secret':'" + first.substring(6).replace("=", "") + "'");
    var secrets = new ArrayList<>(List.of(first));
    for (int i = 0; i < 2; i++) {
      rig.clock.advance(Duration.ofHours(10));
      svix.withKey("k" + i).post(path + "/secret/rotate", "{}").ok();
      svix.withKey("k" + i).post(path + "/secret/rotate", "{}").ok();
      secrets.add(svix.get(path + "/secret").text("key"));
    }
    for (int gone = 0; gone < 3; gone++) {
      send("a", "");
      rig.settle();
      Receiver.Request request = receiver.requests().get(gone);
      assertThat(request.header("svix-signature").split(" ", -1))
          .containsExactlyInAnyOrderElementsOf(
              secrets.stream().skip(gone).map(secret -> signature(secret, request)).toList());
      rig.clock.advance(Duration.ofHours(gone == 0 ? 15 : 10));
    }
  }

  private static String signature(String secret, Receiver.Request request) {
    return Unchecked.get(
        () ->
            new Webhook(secret)
                .sign(
                    request.header("svix-id"),
                    Long.parseLong(request.header("svix-timestamp")),
                    request.body()));
  }

  @Test
  void aNativeEndpointKeepsItsSecretAndItsHeaders() {
    Hook hook = Hook.create(tenant, receiver, "headers", Json.object().put("X-Token", "hidden"));
    String path = app + "/endpoint/" + hook.id();
    assertThat(svix.get(path + "/secret").status()).isEqualTo(403);
    assertThat(svix.post(path + "/secret/rotate", "{}").status()).isEqualTo(403);
    assertThat(svix.get(path + "/headers").body())
        .isEqualTo(Calls.json("{'headers':{},'sensitive':['X-Token']}"));
    svix.send("PUT", path, "{'url':'" + receiver.url() + "'}").ok();
    tenant.publish();
    rig.settle();
    assertThat(receiver.requests())
        .singleElement()
        .matches(
            request ->
                request.isSignedWith(hook.secret()) && request.header("X-Token").equals("hidden"));
  }

  @Test
  void headersAreSentAndNeverFollowToAnotherHost() {
    String path = endpoint(",'headers':{'Authorization':'Bearer a','X-Gone':'1'}");
    svix.send("PATCH", path + "/headers", "{'headers':{'x-gone':null,'X-New':'2'}}").ok();
    assertInvalid(
        svix.send("PATCH", path, "{'url':'https://elsewhere.test'}"), "url", "Remove them first");
    send("a", "");
    rig.settle();
    assertThat(receiver.requests().get(0).headerLines())
        .contains("Authorization: Bearer a", "X-New: 2")
        .noneMatch(line -> line.startsWith("X-Gone"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "secret|'whsk_abc'|Asymmetric",
        "uid|'a b'|characters",
        "eventTypes|[]|empty",
        "throttleRate|0|1 to",
        "importedId|'a b'|id"
      })
  void aBadFieldIsNamedAsSvixNamesIt(String field, String value, String cause) {
    assertInvalid(
        Calls.assertStoresNothing(
            rig,
            () ->
                svix.post(
                    app + "/endpoint", "{'url':'https://a.test','" + field + "':" + value + "}")),
        field,
        cause);
  }

  @Test
  void anEndpointThatACustomerAddsInThePortalIsASvixEndpoint() {
    Hook hook =
        Hook.create(
            tenant.as(svix.post("/auth/app-portal-access/" + tenant.id(), "").text("token")),
            receiver);
    assertThat(List.of(send("a", ""))).isEqualTo(received());
    assertThat(receiver.requests().get(0).body()).isEqualTo("{}");
    assertThat(svix.get(app + "/endpoint/" + hook.id() + "/secret").text("key"))
        .isEqualTo(hook.secret());
  }

  @Test
  void aPortalTokenWorksFromAnAllowedPage() {
    Calls.send(rig.admin, "PUT", "/portal", Calls.json("{'origins':['https://saas.test']}")).ok();
    var page = new SvixApi(rig.anyone.with("Origin", "https://saas.test"));
    Answer preflight =
        new SvixApi(page.api().with("Access-Control-Request-Method", "POST"))
            .send("OPTIONS", app + "/endpoint", "")
            .ok();
    assertThat(preflight.headers().firstValue("Access-Control-Allow-Headers").orElseThrow())
        .contains("Svix-Req-Id", "Idempotency-Key");
    Map.of("{}", 201, "{'readOnly':true}", 403, "{'capabilities':['ViewBase']}", 403)
        .forEach(
            (asked, status) -> {
              Answer answer =
                  page.as(
                          svix.post("/auth/app-portal-access/" + tenant.id(), asked)
                              .ok()
                              .text("token"))
                      .post(app + "/endpoint", "{'url':'https://a.test'}");
              assertThat(answer.status()).isEqualTo(status);
              assertThat(answer.headers().firstValue("Access-Control-Allow-Origin"))
                  .hasValue("https://saas.test");
            });
    assertInvalid(
        svix.post(
            "/auth/app-portal-access/" + tenant.id(),
            "{'capabilities':['ViewBase','CreateAttempts']}"),
        "capabilities",
        "ViewBase alone");
  }
}
