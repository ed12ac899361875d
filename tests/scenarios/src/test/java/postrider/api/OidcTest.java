package postrider.api;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.api.Calls.EVENT;
import static postrider.api.Calls.assertProblem;
import static postrider.api.Calls.token;
import static postrider.testing.Issuer.RSA;
import static postrider.testing.Issuer.signed;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import com.nimbusds.jwt.SignedJWT;
import java.time.Duration;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.testing.Authority;
import postrider.testing.Issuer;
import postrider.testing.Rig;
import postrider.testing.Tenant;
import postrider.testing.Unchecked;

class OidcTest {
  @AutoClose static final Issuer issuer = new Issuer(Authority.ROOT);
  @AutoClose static final Rig rig = Rig.start("OIDC_ISSUER", issuer.url, "OIDC_AUDIENCE", "hooks");
  static final Tenant tenant = rig.tenant();

  @BeforeEach
  void forgetTheIssuersKeys() {
    issuer.keys = List.of(RSA);
    issuer.onRequest = () -> {};
    issuer.fetches.set(0);
    rig.clock.advance(Duration.ofMinutes(10));
    tenant.post("/members", Json.object().put("subject", "auth0|42")).ok();
  }

  static JWK ecKey(String id) {
    return Unchecked.get(() -> new ECKeyGenerator(Curve.P_256).keyID(id).generate());
  }

  static Date inMinutes(int minutes) {
    return Date.from(rig.clock.instant().plus(Duration.ofMinutes(minutes)));
  }

  static JWTClaimsSet.Builder claims() {
    return new JWTClaimsSet.Builder()
        .issuer(issuer.url)
        .audience("hooks")
        .subject("auth0|42")
        .expirationTime(inMinutes(60));
  }

  static int status(String token) {
    return tenant.as(token).get("/webhook-endpoints").status();
  }

  @Test
  void onlyTheIssuerCanEndItsTokenWhateverTheClaims() {
    String token = signed(RSA, claims().jwtID("one").claim("key", "key_0123456789abcdef"));

    assertThat(rig.anyone.as(token).post("/logout", "").status()).isEqualTo(403);
    assertThat(status(token)).isEqualTo(200);
  }

  @Test
  void theIssuersTokenIsADeveloperTokenOfItsSubject() {
    assertThat(status(signed(RSA, claims()))).isEqualTo(200);
    assertThat(status(signed(RSA, claims().audience(List.of("other", "hooks"))))).isEqualTo(200);
    assertThat(status(signed(RSA, claims().subject("auth0|43")))).isEqualTo(404);
    assertThat(tenant.as(signed(RSA, claims())).post("/events", EVENT).status()).isEqualTo(403);
    assertThat(status(token(rig.admin, "auth0|42"))).isEqualTo(200);
    assertThat(issuer.fetches).hasValue(1);
  }

  @Test
  void aWrongOrMissingClaimIsRefused() {
    Map.of(
            "issuer",
                List.of(
                    claims().issuer(issuer.url + "other"),
                    claims().issuer(null),
                    claims().issuer("postrider")),
            "audience", List.of(claims().audience("other"), claims().audience((String) null)),
            "'exp'", List.of(claims().expirationTime(inMinutes(0)), claims().expirationTime(null)),
            "'nbf'", List.of(claims().notBeforeTime(inMinutes(2))),
            "'sub'", List.of(claims().subject(null), claims().subject(""), claims().subject("a/b")))
        .forEach(
            (cause, wrong) ->
                wrong.forEach(
                    claims ->
                        assertProblem(
                            tenant.as(signed(RSA, claims)).get(""), 401, "unauthorized", cause)));
  }

  @Test
  void onlyTheIssuersPrivateKeyCanSign() throws JOSEException {
    var withHmac =
        new SignedJWT(
            new JWSHeader.Builder(JWSAlgorithm.HS256).keyID("rsa").build(), claims().build());
    withHmac.sign(new MACSigner(RSA.toPublicKey().getEncoded()));

    assertThat(status(withHmac.serialize())).isEqualTo(401);
    assertThat(status(new PlainJWT(claims().build()).serialize())).isEqualTo(401);
    assertThat(status(signed(new RSAKeyGenerator(2048).keyID("rsa").generate(), claims())))
        .isEqualTo(401);
  }

  @Test
  void aNewKeyWorksWithinTenSecondsAndAWithdrawnOneEndsWithinSixMinutes() {
    JWK next = ecKey("next");
    assertThat(status(signed(RSA, claims()))).isEqualTo(200);

    issuer.keys = List.of(next);
    rig.clock.advance(Duration.ofSeconds(10));
    assertThat(status(signed(next, claims()))).isEqualTo(200);

    rig.clock.advance(Duration.ofMinutes(5));
    assertThat(status(signed(RSA, claims()))).isEqualTo(401);
  }

  @Test
  void anIssuerThatGivesItsKeysNoIdCanRotateThemToo() {
    for (JWK key : List.of(ecKey(null), ecKey(null))) {
      issuer.keys = List.of(key);
      rig.clock.advance(Duration.ofSeconds(10));

      assertThat(status(signed(key, claims()))).isEqualTo(200);
    }
  }

  @Test
  void unknownKeyIdsDoNotFloodTheIssuer() {
    for (int i = 0; i < 5; i++) {
      assertThat(status(signed(ecKey("made-up-" + i), claims()))).isEqualTo(401);
    }
    assertThat(issuer.fetches).hasValue(1);
  }

  @Test
  void whileTheIssuerIsDownOnlyItsOwnTokensWait() {
    issuer.keys = List.of();

    Answer answer = tenant.as(signed(RSA, claims())).get("");
    assertProblem(answer, 503, "unavailable", "OIDC issuer");
    assertThat(answer.headers().firstValue("Retry-After")).isPresent();
    assertThat(status(token(rig.admin, "auth0|42"))).isEqualTo(200);

    issuer.keys = List.of(RSA);
    rig.clock.advance(Duration.ofSeconds(10));
    assertThat(status(signed(RSA, claims()))).isEqualTo(200);
  }

  @Test
  void aFailedFetchIsRememberedFromItsEnd() {
    issuer.keys = List.of();
    issuer.onRequest = () -> rig.clock.advance(Duration.ofSeconds(12));
    assertThat(status(signed(RSA, claims()))).isEqualTo(503);

    var requests = new AtomicInteger();
    issuer.onRequest = requests::incrementAndGet;
    rig.clock.advance(Duration.ofSeconds(9));

    assertProblem(tenant.as(signed(RSA, claims())).get(""), 503, "unavailable", "OIDC issuer");
    assertThat(requests).hasValue(0);
  }

  @Test
  void cognitosIdTokenWorksAndItsAccessTokenIsToldWhyNot() {
    var access = claims().audience((String) null).claim("client_id", "hooks");

    assertThat(status(signed(RSA, claims().claim("token_use", "id")))).isEqualTo(200);
    assertProblem(
        tenant.as(signed(RSA, access.claim("token_use", "access"))).get(""),
        401,
        "unauthorized",
        "send the ID token");
  }

  @Test
  void keysAreNotTakenFromAServerWithAnUntrustedCertificate() {
    try (var impostor = new Issuer(Authority.root("Untrusted"));
        var own =
            new Rig(
                rig.storage,
                rig.clock,
                Rig.strict("OIDC_ISSUER", impostor.url, "OIDC_AUDIENCE", "hooks"))) {
      assertProblem(
          own.anyone.as(signed(RSA, claims().issuer(impostor.url))).get("/projects"),
          503,
          "unavailable",
          "OIDC issuer");
      assertThat(impostor.fetches).hasValue(0);
    }
  }
}
