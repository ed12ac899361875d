package postrider.api.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jose.crypto.MACVerifier;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import jakarta.inject.Singleton;
import java.text.ParseException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.Optional;
import java.util.random.RandomGenerator;
import postrider.core.Bytes;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.id.ProjectId;
import postrider.core.project.Project;
import postrider.core.project.Role;
import postrider.core.project.Subject;
import postrider.runtime.settings.Mode;
import postrider.runtime.settings.Settings;
import postrider.store.secret.Vault;

/**
 * Mints our own tokens, and verifies those and the OIDC issuer's. A developer token carries only a
 * subject, and a portal link also a project and a role. Each names the API key that minted it.
 */
@Singleton
public final class Tokens {
  private static final String ISSUER = "postrider";
  private static final String PORTAL_ISSUER = "postrider-portal";

  /** Nimbus parses recursively, so a token may be no longer than API Gateway allows. */
  private static final int MAX_CHARACTERS = 10_240;

  private static final Duration ISSUER_CLOCK_SKEW = Duration.ofMinutes(1);

  private final AdminKey adminKey;
  private final Vault vault;
  private final Optional<OidcIssuer> oidc;
  private final Clock clock;
  private final RandomGenerator random;
  private final String scheme;

  Tokens(AdminKey adminKey, Vault vault, Settings settings, Clock clock, RandomGenerator random) {
    this.random = random;
    this.scheme = settings.mode() == Mode.DEPLOYED ? "https" : "http";
    this.adminKey = adminKey;
    this.vault = vault;
    this.oidc = settings.oidc().map(issuer -> new OidcIssuer(issuer, settings, clock));
    this.clock = clock;
  }

  public String mint(Caller by, Subject subject, Instant expiresAt) {
    return sign(by, ISSUER, new JWTClaimsSet.Builder(), subject, expiresAt);
  }

  public String mintLink(
      Caller by, Subject subject, Project project, Role role, Instant expiresAt, boolean viaSvix) {
    var claims =
        new JWTClaimsSet.Builder()
            .claim("project", project.id().value())
            .claim("role", Text.code(role))
            .claim("stamp", project.linkStamp())
            .claim("svix", viaSvix ? true : null);
    return sign(by, PORTAL_ISSUER, claims, subject, expiresAt);
  }

  /** A browser sends no fragment, so the token reaches no access log. */
  public String consoleUrl(String host, String token) {
    return scheme + "://" + host + "/console#token=" + token;
  }

  private String sign(
      Caller by, String issuer, JWTClaimsSet.Builder claims, Subject subject, Instant expiresAt) {
    claims
        .jwtID(Bytes.randomHex(random, 16))
        .claim("key", by instanceof Caller.ApiKeyCaller holder ? holder.key().id() : null)
        .issuer(issuer)
        .subject(subject.value())
        .issueTime(Date.from(clock.instant()))
        .expirationTime(Date.from(expiresAt));
    var token = new SignedJWT(new JWSHeader(JWSAlgorithm.HS256), claims.build());
    try {
      token.sign(new MACSigner(signingKey(issuer)));
    } catch (JOSEException e) {
      throw new IllegalStateException(e);
    }
    return token.serialize();
  }

  Caller verify(String text) {
    SignedJWT token;
    JWTClaimsSet claims;
    try {
      token = SignedJWT.parse(text.length() > MAX_CHARACTERS ? "" : text);
      claims = token.getJWTClaimsSet();
    } catch (ParseException | RuntimeException e) {
      throw Credentials.unauthorized(
          "The credential is not the admin key, a current API key, a developer token or a portal link.");
    }
    if (!isGenuine(token, claims)) {
      throw Credentials.unauthorized(
          "The token's issuer, audience or signature is not accepted. Tokens end when the admin key changes.");
    }
    Instant now = clock.instant();
    if (claims.getExpirationTime() == null
        || !now.isBefore(claims.getExpirationTime().toInstant())) {
      throw Refusal.unauthorized(
          "expired", "The token has expired, or has no 'exp'. Get a new one.");
    }
    if (claims.getNotBeforeTime() != null
        && now.plus(ISSUER_CLOCK_SKEW).isBefore(claims.getNotBeforeTime().toInstant())) {
      throw Credentials.unauthorized("The token is not valid yet ('nbf').");
    }
    return PORTAL_ISSUER.equals(claims.getIssuer())
        ? new Caller.PortalUser(
            subjectOf(claims),
            new ProjectId((String) claims.getClaim("project")),
            Text.choice("role", (String) claims.getClaim("role"), Role.class),
            (String) claims.getClaim("stamp"),
            originOf(token, claims),
            claims.getClaim("svix") != null)
        : new Caller.Developer(
            subjectOf(claims), ISSUER.equals(claims.getIssuer()) ? originOf(token, claims) : null);
  }

  /**
   * A token with no id is identified by its signed content, because one signature has several
   * encodings.
   */
  private static TokenOrigin originOf(SignedJWT token, JWTClaimsSet claims) {
    return new TokenOrigin(
        requireNonNullElse(
            claims.getJWTID(), Bytes.hash(new String(token.getSigningInput(), UTF_8))),
        (String) claims.getClaim("key"),
        claims.getExpirationTime().toInstant());
  }

  private static Subject subjectOf(JWTClaimsSet claims) {
    try {
      return new Subject(requireNonNullElse(claims.getSubject(), ""));
    } catch (Refusal e) {
      throw Credentials.unauthorized(
          "The token's 'sub' must have 1 to 255 characters, without '/'.");
    }
  }

  private boolean isGenuine(SignedJWT token, JWTClaimsSet claims) {
    try {
      if (ISSUER.equals(claims.getIssuer()) || PORTAL_ISSUER.equals(claims.getIssuer())) {
        return JWSAlgorithm.HS256.equals(token.getHeader().getAlgorithm())
            && token.verify(new MACVerifier(signingKey(claims.getIssuer())));
      }
      return oidc.isPresent() && oidc.get().issued(token, claims);
    } catch (JOSEException e) {
      return false;
    }
  }

  /**
   * The key changes with the admin key. The vault derives it, so that a token does not help anyone
   * to guess a weak admin key.
   */
  private byte[] signingKey(String issuer) {
    return vault.derive(
        (issuer.equals(ISSUER) ? "developer tokens\n" : "portal links\n") + adminKey.current());
  }
}
