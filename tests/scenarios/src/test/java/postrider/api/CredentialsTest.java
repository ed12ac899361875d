package postrider.api;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.api.Calls.ENDPOINT;
import static postrider.api.Calls.EVENT;
import static postrider.api.Calls.apiKey;
import static postrider.api.Calls.assertProblem;
import static postrider.api.Calls.json;
import static postrider.api.Calls.member;
import static postrider.api.Calls.storedText;
import static postrider.api.Calls.token;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import postrider.client.Answer;
import postrider.client.Api;
import postrider.core.json.Json;
import postrider.testing.Logs;
import postrider.testing.Rig;
import postrider.testing.Tenant;

class CredentialsTest {
  @AutoClose static final Rig rig = Rig.start();
  @AutoClose final Logs logs = new Logs();
  final Tenant tenant = rig.tenant();

  @Test
  void onlyABearerHeaderCarriesACredential() {
    String key = rig.storage.adminKey();

    assertThat(rig.anyone.with("authorization", "bearer  " + key).get("/projects").status())
        .isEqualTo(200);
    for (String header : List.of(key, "Basic " + key, "Bearer")) {
      Answer answer = rig.anyone.with("Authorization", header).get("/projects");
      assertProblem(answer, 401, "unauthorized", "Authorization: Bearer");
      assertThat(answer.headers().firstValue("WWW-Authenticate")).hasValue("Bearer");
    }
  }

  @Test
  void aSigningSecretOrAnAlteredCredentialDoesNotAuthenticate() {
    String key = apiKey(tenant).text("key");
    String[] mine = token(rig.admin, "me").split("\\.", -1);
    String[] theirs = member(tenant, "them").split("\\.", -1);

    for (String credential :
        List.of(
            tenant.endpoint("https://receiver.test/").text("signingSecret"),
            key.substring(0, key.length() - 43) + "A".repeat(43),
            rig.storage.adminKey() + "x",
            theirs[0] + "." + theirs[1] + "." + mine[2],
            theirs[0] + "." + theirs[1] + ".",
            "bnVsbA.bnVsbA.bnVsbA")) {
      assertThat(tenant.as(credential).post("/events", EVENT).status())
          .as(credential)
          .isEqualTo(401);
    }
  }

  @Test
  void aTokenLastsAnHourOrAsLongAsWasAsked() {
    Map.of("", 3600, ",'expiresInSeconds':60", 60, ",'expiresInSeconds':86400", 86_400)
        .forEach(
            (field, seconds) -> {
              Answer token =
                  rig.admin.post("/developer-tokens", json("{'subject':'s'" + field + "}"));
              Instant end = Instant.parse(token.text("expiresAt"));
              Api developer = rig.anyone.as(token.text("token"));
              assertThat(end)
                  .isEqualTo(
                      rig.clock.instant().plusSeconds(seconds).truncatedTo(ChronoUnit.SECONDS));

              rig.clock.advanceTo(end.minusMillis(2));
              assertThat(developer.get("/projects").status()).isEqualTo(200);
              assertProblem(developer.get("/projects"), 401, "unauthorized", "expired");
            });
  }

  @Test
  void aChangedAdminKeyEndsTheOldOneAndItsTokensWithinAMinuteButNoApiKey() {
    try (Rig own = Rig.start()) {
      Tenant project = own.tenant();
      Tenant developer = project.as(member(project, "dev"));
      Tenant publisher = project.as(apiKey(project).text("key"));
      developer.get("").ok();

      own.storage.setAdminKey("the-next-admin-key-of-this-deployment\n");
      own.clock.advance(Duration.ofSeconds(59));

      assertProblem(project.get(""), 401, "unauthorized", "admin key");
      assertProblem(developer.get(""), 401, "unauthorized", "admin key changes");
      assertThat(publisher.publish().status()).isEqualTo(202);
      Api admin = own.anyone.as("the-next-admin-key-of-this-deployment");
      assertThat(project.as(token(admin, "dev")).get("").status()).isEqualTo(200);
    }
  }

  @Test
  void whileSecretsManagerIsDownAStaleAdminKeyIsNotTrustedAndPublishingGoesOn() {
    Tenant publisher = tenant.as(apiKey(tenant).text("key"));
    rig.aws.fail(request -> request.getClass().getSimpleName().equals("GetSecretValueRequest"));
    rig.clock.advance(Duration.ofSeconds(59));
    try {
      assertProblem(tenant.get(""), 503, "unavailable", "AWS");
      assertThat(publisher.publish().status()).isEqualTo(202);
    } finally {
      rig.aws.reset();
    }
  }

  @Test
  void noCredentialOrSecretIsStoredOrLogged() {
    String token = member(tenant, "dev");
    String key = apiKey(tenant).text("key");
    String secret = tenant.as(token).endpoint("https://receiver.test/").text("signingSecret");
    tenant.as(key).get("");
    tenant.as(secret).get("");
    byte[] signingKey = Base64.getUrlDecoder().decode(secret.substring("whsec_".length()));

    assertThat(storedText(rig) + logs.lines())
        .contains(secret.substring(0, 12))
        .doesNotContain(
            rig.storage.adminKey(),
            token,
            key.substring(key.length() - 43),
            secret.substring(12),
            new String(signingKey, StandardCharsets.ISO_8859_1));
  }

  @Test
  void eachChangeWritesOneAuditLineAndAReadOrAPublishNone() {
    Tenant developer = tenant.as(member(tenant, "dev")).with("Idempotency-Key", "once");
    String key = apiKey(tenant).text("id");
    String endpoint = developer.post("/webhook-endpoints", ENDPOINT).text("id");
    developer.post("/webhook-endpoints", ENDPOINT).ok();
    developer.get("/webhook-endpoints").ok();
    tenant.publish();
    developer.call("POST", "/webhook-endpoints/" + endpoint + "/disable").ok();
    tenant.post("/members/remove", Json.object().put("subject", "dev")).ok();
    rig.admin.call("DELETE", "/api-keys/" + key, new byte[0]).ok();

    assertThat(auditLines())
        .containsExactly(
            "admin project.create P P",
            "admin member.add P dev",
            "admin token.create - dev",
            "admin apiKey.create P " + key,
            "developer:dev endpoint.create P " + endpoint,
            "developer:dev endpoint.disable P " + endpoint,
            "admin member.remove P dev",
            "admin apiKey.delete P " + key);
  }

  @Test
  void eachRefusedCredentialWritesOneAuditLine() {
    Answer key = apiKey(tenant);
    String outsider = token(rig.admin, "out\nsider");
    int before = auditLines().size();

    rig.anyone.get("/projects");
    tenant.as("wrong").get("/events");
    tenant.as(key.text("key")).get("/events");
    tenant.as(outsider).get("/events");

    assertThat(auditLines().stream().skip(before))
        .containsExactly(
            "- refused - GET /projects",
            "- refused P GET /projects/{projectId}/events",
            "apiKey:" + key.text("id") + " refused P GET /projects/{projectId}/events",
            "developer:out\nsider refused P GET /projects/{projectId}/events");
    assertThat(logs.lines()).allMatch(line -> line.lines().count() == 1);
  }

  /** Returns who, what, project and target of each audit line, with P for this test's project. */
  private List<String> auditLines() {
    assertThat(logs.of("audit")).allMatch(line -> line.text("sourceAddress").equals("127.0.0.1"));
    return logs.of("audit").stream()
        .map(
            line ->
                Stream.of("who", "what", "project", "target")
                    .map(field -> line.optionalText(field).orElse("-").replace(tenant.id(), "P"))
                    .collect(Collectors.joining(" ")))
        .toList();
  }
}
