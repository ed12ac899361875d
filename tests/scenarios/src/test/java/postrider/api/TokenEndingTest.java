package postrider.api;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.api.Calls.assertProblem;
import static postrider.api.Calls.json;

import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import postrider.client.Answer;
import postrider.client.Api;
import postrider.store.secret.Vault;
import postrider.testing.Hook;
import postrider.testing.Logs;
import postrider.testing.Rig;
import postrider.testing.SvixApi;
import postrider.testing.Tenant;
import postrider.testing.Unchecked;

/** What ends a portal link or a developer token before it expires. */
class TokenEndingTest {
  @AutoClose static final Rig rig = Rig.start();
  final Tenant tenant = rig.tenant();

  @Test
  void deletingAKeyEndsAllThatItMintedAndNothingThatOthersDid() {
    Answer key = provisioningKey();
    List<Api> own = mintedBy(rig.anyone.as(key.text("key")));
    List<Api> others =
        Stream.of(rig.admin, rig.anyone.as(provisioningKey().text("key")))
            .flatMap(minter -> mintedBy(minter).stream())
            .toList();
    assertThat(own).allMatch(this::works);

    delete(key);

    for (Api token : own) {
      assertEnded(token, "API key");
      assertThat(new SvixApi(token).get("/app/" + tenant.id()).status()).isEqualTo(401);
    }
    assertThat(others).allMatch(this::works);
  }

  /** Otherwise, replacing a backend's key would stop the consumers of all its customers. */
  @Test
  void aPullTokenBelongsToItsEndpointAndNotToTheKeyThatMadeIt() {
    Answer key = provisioningKey();
    Hook hook = Hook.pulled(tenant.as(key.text("key")));

    delete(key);

    assertThat(tenant.as(hook.created().text("pullToken")).post(hook.path() + "/pull", "").status())
        .isEqualTo(200);
  }

  @Test
  void aLogoutEndsOnlyItsOwnTokenUntilThatExpires() {
    List<Api> tokens = mintedBy(rig.admin);
    List<Api> twins = mintedBy(rig.admin);

    try (var logs = new Logs()) {
      tokens.forEach(token -> assertThat(token.post("/logout", "").status()).isEqualTo(204));
      assertThat(logs.of("audit"))
          .map(line -> line.text("what"))
          .containsExactly(
              "token.logout", "portalLink.logout", "portalLink.logout", "portalLink.logout");
    }

    rig.clock.advance(Duration.ofMinutes(59));
    tokens.forEach(token -> assertEnded(token, "logged out"));
    assertThat(twins).allMatch(this::works);
  }

  @Test
  void aKeyCannotBeLoggedOut() {
    for (Api key : List.of(rig.admin, Calls.keyWith(rig.admin, tenant, "read"))) {
      assertProblem(key.post("/logout", ""), 403, "forbidden", "Only a portal link");
      assertThat(works(key)).isTrue();
    }
    assertThat(rig.anyone.post("/logout", "").status()).isEqualTo(401);
  }

  @Test
  void aLogoutThatCouldNotBeStoredSaysSo() {
    for (Api token : mintedBy(rig.admin)) {
      rig.aws.fail(request -> request.getClass().getSimpleName().equals("PutItemRequest"));
      Answer answer = token.post("/logout", "");
      rig.aws.reset();

      assertProblem(answer, 503, "unavailable", "send it again");
      assertThat(token.post("/logout", "").status()).isEqualTo(204);
    }
  }

  /** Those tokens name no key, and a developer token has no id. */
  @Test
  void theSecondReleasesTokensWorkUntilTheyExpireOrAreLoggedOut() {
    tenant.post("/members", json("{'subject':'ann'}")).ok();
    Instant end = rig.clock.instant().plusSeconds(600);
    String stamp = Instant.parse(tenant.get("").text("createdAt")).toEpochMilli() + ".0";
    Api link =
        signed(
            "portal links",
            new JWTClaimsSet.Builder()
                .issuer("postrider-portal")
                .claim("project", tenant.id())
                .claim("role", "viewer")
                .claim("stamp", stamp)
                .jwtID("0123456789abcdef"),
            end);
    Api developer = signed("developer tokens", new JWTClaimsSet.Builder().issuer("postrider"), end);
    Api leaving =
        signed(
            "developer tokens", new JWTClaimsSet.Builder().issuer("postrider"), end.plusSeconds(1));

    leaving.post("/logout", "").ok();

    assertEnded(leaving, "logged out");
    assertThat(List.of(link, developer)).allMatch(this::works);
    rig.clock.advanceTo(end);
    assertThat(List.of(link, developer)).noneMatch(this::works);
  }

  private static Api signed(String purpose, JWTClaimsSet.Builder claims, Instant end) {
    var token =
        new SignedJWT(
            new JWSHeader(JWSAlgorithm.HS256),
            claims.subject("ann").expirationTime(Date.from(end)).build());
    byte[] key = rig.bean(Vault.class).derive(purpose + "\n" + rig.storage.adminKey());
    return rig.anyone.as(
        Unchecked.get(
            () -> {
              token.sign(new MACSigner(key));
              return token.serialize();
            }));
  }

  private static Answer provisioningKey() {
    return rig.admin
        .post("/api-keys", json("{'name':'K','allProjects':true,'scopes':['provision']}"))
        .ok();
  }

  private static void delete(Answer key) {
    rig.admin.call("DELETE", "/api-keys/" + key.text("id"), new byte[0]).ok();
  }

  /** A token from each route that mints one. */
  private List<Api> mintedBy(Api minter) {
    String ann = json("{'subject':'ann'}");
    tenant.post("/members", ann).ok();
    return Stream.of(
            minter.post("/developer-tokens", ann),
            minter.post(tenant.path("/portal-links"), ann),
            new SvixApi(minter).post("/auth/app-portal-access/" + tenant.id(), ""),
            new SvixApi(minter).post("/auth/dashboard-access/" + tenant.id(), ""))
        .map(minted -> rig.anyone.as(minted.ok().text("token")))
        .toList();
  }

  private boolean works(Api caller) {
    return caller.get(tenant.path("")).status() == 200;
  }

  private void assertEnded(Api token, String cause) {
    Answer answer = token.get(tenant.path(""));
    assertProblem(answer, 401, "unauthorized", cause);
    assertThat(answer.text("reason")).isEqualTo("revoked");
  }
}
