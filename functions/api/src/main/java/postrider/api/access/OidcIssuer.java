package postrider.api.access;

import static java.util.Objects.requireNonNullElse;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.factories.DefaultJWSVerifierFactory;
import com.nimbusds.jose.jwk.AsymmetricJWK;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKMatcher;
import com.nimbusds.jose.jwk.JWKSelector;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.util.DefaultResourceRetriever;
import com.nimbusds.jose.util.JSONObjectUtils;
import com.nimbusds.jose.util.ResourceRetriever;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.text.ParseException;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.core.Refusal;
import postrider.core.Unavailable;
import postrider.core.destination.HttpHosts;
import postrider.core.destination.HttpUrl;
import postrider.runtime.Cached;
import postrider.runtime.settings.Oidc;
import postrider.runtime.settings.Settings;
import postrider.runtime.settings.TrustedRoots;

/** The configured identity provider, and its public keys as OpenID Connect Discovery finds them. */
final class OidcIssuer {
  private static final Logger LOG = LoggerFactory.getLogger(OidcIssuer.class);
  private static final int TIMEOUT_MILLIS = 3000;
  private static final int MAX_BYTES = 262_144;

  private final Oidc oidc;
  private final HttpHosts localHttp;
  private final ResourceRetriever http;
  private final Cached<JWKSet> known;

  /** The result of the latest fetch, which is empty if that failed. */
  private final Cached<Optional<JWKSet>> latest;

  OidcIssuer(Oidc oidc, Settings settings, Clock clock) {
    this.oidc = oidc;
    this.localHttp = settings.httpHosts();
    var tls = TrustedRoots.context(settings.trustedRoots().trustManager()).getSocketFactory();
    this.http = new DefaultResourceRetriever(TIMEOUT_MILLIS, TIMEOUT_MILLIS, MAX_BYTES, true, tls);
    this.known = new Cached<>(clock, Duration.ofMinutes(5));
    this.latest = new Cached<>(clock, Duration.ofSeconds(10));
  }

  /** Only RSA and EC signatures count: with HMAC, anyone could sign with the public key. */
  boolean issued(SignedJWT token, JWTClaimsSet claims) throws JOSEException {
    JWSHeader header = token.getHeader();
    boolean asymmetric =
        JWSAlgorithm.Family.RSA.contains(header.getAlgorithm())
            || JWSAlgorithm.Family.EC.contains(header.getAlgorithm());
    if (!asymmetric || !oidc.issuer().equals(claims.getIssuer())) {
      return false;
    }
    if (claims.getAudience().isEmpty()) {
      throw Credentials.unauthorized(
          "The token names no audience ('aud'). From Amazon Cognito, send the ID token, not the access token.");
    }
    if (!claims.getAudience().contains(oidc.audience())) {
      return false;
    }
    // The issuer may have a new key, with or without a new id. Forged tokens cause at most one
    // fetch in ten seconds.
    return isSigned(token, known.get(this::latestKeys)) || isSigned(token, latestKeys());
  }

  private static boolean isSigned(SignedJWT token, JWKSet keys) throws JOSEException {
    JWSHeader header = token.getHeader();
    for (JWK key : new JWKSelector(JWKMatcher.forJWSHeader(header)).select(keys)) {
      if (token.verify(
          new DefaultJWSVerifierFactory()
              .createJWSVerifier(header, ((AsymmetricJWK) key).toPublicKey()))) {
        return true;
      }
    }
    return false;
  }

  private JWKSet latestKeys() {
    String failure = "The OIDC issuer's keys could not be fetched, so the token cannot be checked.";
    return latest.get(this::fetch).orElseThrow(() -> new Unavailable(failure));
  }

  private Optional<JWKSet> fetch() {
    try {
      String configuration =
          get(oidc.issuer().replaceFirst("/$", "") + "/.well-known/openid-configuration");
      String keys = JSONObjectUtils.getString(JSONObjectUtils.parse(configuration), "jwks_uri");
      return Optional.of(JWKSet.parse(get(requireNonNullElse(keys, ""))));
    } catch (IOException | ParseException | URISyntaxException | Refusal e) {
      LOG.error("Could not fetch the OIDC issuer's keys", e);
      return Optional.empty();
    }
  }

  private String get(String url) throws IOException, URISyntaxException {
    HttpUrl.parse(url, localHttp);
    return http.retrieveResource(new URI(url).toURL()).getContent();
  }
}
