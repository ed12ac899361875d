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

/** Identifies the caller from the {@code Authorization} header. */
@Singleton
record Credentials(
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
      return pullTokens
          .verify(credential)
          .orElseThrow(
              () -> unauthorized("The pull token has been replaced, or its endpoint deleted."));
    }
    Caller person = tokens.verify(credential);
    person.minted().ifPresent(token -> requireNotRevoked(person, token));
    return person;
  }

  private void requireNotRevoked(Caller person, TokenOrigin token) {
    if (token.apiKey() != null && apiKeys.find(token.apiKey()).isEmpty()) {
      throw Refusal.unauthorized(
          "revoked", "The API key that minted this token has been deleted. Get a new one.");
    }
    if (person instanceof Caller.PortalUser portalUser) {
      if (!revocations.isLive(portalUser.project(), portalUser.stamp(), token.id())) {
        throw Refusal.unauthorized(
            "revoked", "The portal link has been revoked or logged out. Get a new one.");
      }
    } else if (!revocations.isLiveDeveloperToken(token.id())) {
      throw Refusal.unauthorized(
          "revoked", "The developer token has been logged out. Get a new one.");
    }
  }

  static Refusal unauthorized(String detail) {
    return Refusal.unauthorized(null, detail);
  }
}
