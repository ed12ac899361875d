package postrider.destination.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import jakarta.inject.Singleton;
import java.net.URLEncoder;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import postrider.core.ErrorCode;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.admission.TenantLimits;
import postrider.core.delivery.Outcome;
import postrider.core.delivery.SignedPayload;
import postrider.core.destination.HttpUrl;
import postrider.core.destination.OAuth;
import postrider.core.reply.Capture;
import postrider.destination.AttemptContext;
import postrider.destination.Reply;
import postrider.runtime.Caches;
import postrider.runtime.json.Fields;
import postrider.runtime.settings.Settings;

/** Fetches endpoints' OAuth tokens, and caches each for its own endpoint only. */
@Singleton
final class BearerTokens {
  private static final int MAX_TOKENS = 2000;
  private static final int MAX_REPLY_BYTES = 16_384;
  private static final Duration DEFAULT_LIFETIME = Duration.ofMinutes(5);
  private static final Duration EXPIRY_MARGIN = Duration.ofMinutes(1);

  /** The error codes of RFC 6749. Any other text from the server is not passed on. */
  private static final Pattern KNOWN_ERROR =
      Pattern.compile(
          "\"(invalid_(request|client|grant|scope)|unauthorized_client|unsupported_grant_type)\"");

  /** The lock makes other attempts wait while one fetches the token. */
  private static final class CachedToken {
    final ReentrantLock lock = new ReentrantLock();
    String token = "";
    Instant expiresAt = Instant.EPOCH;
  }

  private final Transport transport;
  private final Settings settings;
  private final Clock clock;
  private final Map<String, CachedToken> cache = Caches.bounded(MAX_TOKENS);

  BearerTokens(Transport transport, Settings settings, Clock clock) {
    this.transport = transport;
    this.settings = settings;
    this.clock = clock;
  }

  /**
   * Returns a token, and fetches a new one if the cached one is {@code refused}. Throws {@link
   * SignedPayload.Undeliverable}.
   */
  String tokenFor(AttemptContext attemptContext, OAuth oauth2, String refused) {
    CachedToken cached =
        cache.computeIfAbsent(attemptContext.isolationKey(), key -> new CachedToken());
    lock(cached, attemptContext);
    try {
      if (cached.token.equals(refused) || !clock.instant().isBefore(cached.expiresAt)) {
        cached.expiresAt = Instant.EPOCH;
        fetch(cached, attemptContext, oauth2);
      }
      return cached.token;
    } finally {
      cached.lock.unlock();
    }
  }

  private static void lock(CachedToken cached, AttemptContext attemptContext) {
    try {
      long quick = Math.min(TenantLimits.SLOW_AFTER.toNanos(), attemptContext.timeLeft().toNanos());
      if (cached.lock.tryLock(quick, TimeUnit.NANOSECONDS)) {
        return;
      }
      attemptContext.whenSlow().run();
      if (!cached.lock.tryLock(attemptContext.timeLeft().toNanos(), TimeUnit.NANOSECONDS)) {
        throw failed("The token URL did not answer in time.");
      }
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private void fetch(CachedToken cached, AttemptContext attemptContext, OAuth oauth2) {
    Instant requestedAt = clock.instant();
    Reply reply = requestToken(attemptContext, oauth2, true);
    // Every server should accept the credentials in a header, but some need them in the form.
    if (List.of(400, 401, 403).contains(requireNonNullElse(reply.outcome().statusCode(), 0))) {
      reply = requestToken(attemptContext, oauth2, false);
    }
    Outcome outcome = reply.outcome();
    String body = requireNonNullElse(reply.body(), "");
    if (outcome.statusCode() == null) {
      throw failed("The token URL could not be reached. " + outcome.detail());
    }
    if (outcome.error() != null) {
      Matcher known = KNOWN_ERROR.matcher(body);
      String answer = outcome.statusCode() + (known.find() ? " and " + known.group(1) : "");
      String advice = "Check that URL, the client's id and secret, the scope and the audience.";
      throw failed("The token URL answered " + answer + ". " + advice);
    }
    try {
      Fields granted = Fields.of(body);
      cached.token =
          Text.matching(
              "access_token", granted.text("access_token"), Pattern.compile("[!-~]+"), "ASCII");
      // Some servers write the number as a string.
      Duration lifetime =
          granted
              .raw("expires_in")
              .map(text -> text.replaceAll("\"|\\..*", ""))
              .filter(text -> text.matches("\\d{1,9}"))
              .map(text -> Duration.ofSeconds(Long.parseLong(text)))
              .orElse(DEFAULT_LIFETIME);
      Duration margin = Collections.min(List.of(EXPIRY_MARGIN, lifetime.dividedBy(2)));
      cached.expiresAt = requestedAt.plus(lifetime).minus(margin);
    } catch (Refusal e) {
      throw failed(
          "The token URL's reply is not JSON of at most 16 KiB with an access_token in ASCII.");
    }
  }

  private Reply requestToken(AttemptContext attemptContext, OAuth oauth2, boolean inHeader) {
    var headers = new LinkedHashMap<String, String>();
    headers.put("Content-Type", "application/x-www-form-urlencoded");
    headers.put("Accept", "application/json");
    headers.put("User-Agent", SignedPayload.userAgent(settings.headerPrefix()));
    String form =
        "grant_type=client_credentials"
            + pair("scope", oauth2.scope())
            + pair("audience", oauth2.audience());
    if (inHeader) {
      String login =
          URLEncoder.encode(oauth2.clientId(), UTF_8)
              + ":"
              + URLEncoder.encode(oauth2.clientSecret(), UTF_8);
      headers.put(
          "Authorization", "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)));
    } else {
      form += pair("client_id", oauth2.clientId()) + pair("client_secret", oauth2.clientSecret());
    }
    try {
      return transport.post(
          attemptContext,
          HttpUrl.parse(oauth2.tokenUrl(), settings.httpHosts()),
          headers,
          form.getBytes(UTF_8),
          new Capture(MAX_REPLY_BYTES, List.of()));
    } catch (Refusal e) {
      throw failed("The token " + e.detail());
    }
  }

  private static String pair(String name, @Nullable String value) {
    return value == null ? "" : "&" + name + "=" + URLEncoder.encode(value, UTF_8);
  }

  private static SignedPayload.Undeliverable failed(String detail) {
    return new SignedPayload.Undeliverable(ErrorCode.OAUTH_ERROR, detail);
  }
}
