package postrider.api.access;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import postrider.core.Bytes;
import postrider.core.Refusal;
import postrider.core.project.ApiKey;
import postrider.store.project.ApiKeyStore;
import postrider.store.project.TokenRevocations;

/** Identifies the caller from the {@code Authorization} header, and logs tokens out. */
@Singleton
public record Credentials(
    ApiKeyStore apiKeys,
    AdminKey adminKey,
    Tokens tokens,
    TokenRevocations revocations,
    PullTokens pullTokens,
    Clock clock) {
  private static final Pattern BEARER = Pattern.compile("(?i)Bearer +(.+)");

  Caller identify(String authorization) {
    Matcher bearer = BEARER.matcher(authorization.strip());
    if (!bearer.matches()) {
      throw unauthorized("Send a credential in the header 'Authorization: Bearer <credential>'.");
    }
    String credential = bearer.group(1);
    // API keys come first, so that publishing does not depend on Secrets Manager.
    Optional<ApiKey> key =
        ApiKey.idOf(credential).flatMap(apiKeys::find).filter(stored -> stored.matches(credential));
    if (key.isPresent()) {
      if (key.get().rights().hasExpiredAt(clock.instant())) {
        throw Refusal.unauthorized("expired", "The API key has expired. Create a new one.");
      }
      return new Caller.ApiKeyCaller(key.get());
    }
    if (Bytes.sameSecret(credential, adminKey.current())) {
      return new Caller.Administrator();
    }
    if (credential.startsWith(PullTokens.PREFIX)) {
      String gone = "The pull token has been replaced, or its endpoint deleted.";
      return pullTokens.verify(credential).orElseThrow(() -> unauthorized(gone));
    }
    Caller person = tokens.verify(credential);
    if (person instanceof Caller.PortalUser user) {
      requireKeyOf(user.token());
      requireLive(
          revocations.isLive(user.project(), user.stamp(), user.token().id()),
          "The portal link has been revoked or logged out.");
    } else if (person instanceof Caller.Developer developer && developer.token() != null) {
      requireKeyOf(developer.token());
      requireLive(
          revocations.isLiveDeveloperToken(developer.token().id()),
          "The developer token has been logged out.");
    }
    return person;
  }

  /** Lets the holder of a token that we minted revoke it. */
  public void logOut(Access.Known access) {
    AuditLog auditLog = access.auditLog();
    if (auditLog.who() instanceof Caller.PortalUser portalUser) {
      revocations.revoke(
          portalUser.project(), portalUser.token().id(), portalUser.token().expiresAt());
      auditLog.in(portalUser.project()).changed("portalLink.logout", portalUser.subject());
    } else if (auditLog.who() instanceof Caller.Developer developer && developer.token() != null) {
      revocations.revokeDeveloperToken(developer.token().id(), developer.token().expiresAt());
      auditLog.changed("token.logout", developer.subject());
    } else {
      throw auditLog.refused(
          Refusal.forbidden(
              "Only a portal link, or a developer token that Postrider minted, can be logged out."));
    }
  }

  private void requireKeyOf(TokenOrigin token) {
    boolean exists = token.apiKey() == null || apiKeys.find(token.apiKey()).isPresent();
    requireLive(exists, "The API key that minted this token has been deleted.");
  }

  private static void requireLive(boolean live, String otherwise) {
    if (!live) {
      throw Refusal.unauthorized("revoked", otherwise + " Get a new one.");
    }
  }

  static Refusal unauthorized(String detail) {
    return Refusal.unauthorized(null, detail);
  }
}
