package postrider.store.endpoint;

import static java.util.Objects.requireNonNull;

import jakarta.validation.constraints.Min;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import postrider.core.Text;
import postrider.core.destination.ClientTls;
import postrider.core.destination.ExtraHeaders;
import postrider.core.destination.Identity;
import postrider.core.destination.OAuth;
import postrider.core.destination.Target;
import postrider.core.endpoint.EventTypes;
import postrider.core.endpoint.Options;
import postrider.core.endpoint.Secrets;
import postrider.core.endpoint.SvixTraits;
import postrider.core.event.Channels;
import postrider.core.json.Json;
import postrider.core.signing.BodySigner;
import postrider.core.signing.Scheme;
import postrider.core.signing.SigningSecret;
import postrider.runtime.json.Fields;

/** Converts an endpoint's options and secrets to stored JSON and back. */
public final class EndpointCodec {
  private record StoredOptions(
      Optional<List<String>> eventTypes,
      @Min(1) @Nullable Integer rateLimitPerSecond,
      boolean captureResponseBody,
      boolean circuitBreaker,
      Options.BodyFormat bodyFormat,
      Scheme signatureScheme,
      boolean muted,
      Optional<List<String>> channels,
      Optional<Json.Raw> filter,
      Optional<Json.Raw> template,
      Options.@Nullable Ordering ordering,
      Optional<String> signatureHeader,
      Optional<String> signaturePrefix,
      Optional<BodySigner.Encoding> signatureEncoding) {
    BodySigner bodySigner(BodySigner.Encoding encoding) {
      return new BodySigner(signatureHeader.orElseThrow(), signaturePrefix.orElseThrow(), encoding);
    }
  }

  private record StoredSecrets(
      String current,
      Optional<String> staged,
      Optional<Map<String, String>> retiring,
      Map<String, String> headers,
      Optional<OAuth> oauth2,
      Optional<ClientTls> tls) {}

  private EndpointCodec() {}

  /** Stored replies are matched by this text, so write a new option only where it is in use. */
  public static Json json(Options options) {
    BodySigner body = options.bodySignature();
    return Json.object()
        .put("eventTypes", options.eventTypes() == null ? null : options.eventTypes().patterns())
        .put("rateLimitPerSecond", options.rateLimitPerSecond())
        .put("captureResponseBody", options.captureResponseBody())
        .put("circuitBreaker", options.circuitBreaker())
        .put("bodyFormat", Text.code(options.bodyFormat()))
        .put("signatureScheme", Text.code(options.signatureScheme()))
        .putUnlessNull("muted", options.muted() ? true : null)
        .putUnlessNull("channels", options.channels().orNull())
        .putUnlessNull("filter", Json.raw(options.filter()))
        .putUnlessNull("template", Json.raw(options.template()))
        .putUnlessNull(
            "ordering", options.ordering() == null ? null : Text.code(options.ordering()))
        .putUnlessNull("signatureHeader", body == null ? null : body.header())
        .putUnlessNull("signaturePrefix", body == null ? null : body.prefix())
        .putUnlessNull("signatureEncoding", body == null ? null : Text.code(body.encoding()));
  }

  /** Returns null for a URL, which has a column of its own. */
  static @Nullable String json(Target target) {
    return target.isHttp()
        ? null
        : Json.of(new TreeMap<>(target.settings())).put("kind", target.kind()).toString();
  }

  static Target target(String address, String json) {
    Fields stored = Fields.of(json);
    Map<String, String> settings = stored.each(stored::text);
    return new Target(requireNonNull(settings.remove("kind")), address, settings);
  }

  /** Adds the OAuth and TLS settings, each only if it is set. */
  public static Json with(Json json, OAuth oauth2, ClientTls tls) {
    return json.putUnlessNull("oauth2", oauth2.equals(OAuth.NONE) ? null : Json.of(oauth2.fields()))
        .putUnlessNull("tls", tls.equals(ClientTls.NONE) ? null : Json.of(tls.fields()));
  }

  /** Refuses an option of a later release, since to ignore it could send the wrong events. */
  public static Options options(String json) {
    StoredOptions stored = Fields.of(json).as(StoredOptions.class);
    return new Options(
        stored.eventTypes().map(EventTypes::new).orElse(null),
        stored.rateLimitPerSecond(),
        stored.captureResponseBody(),
        stored.circuitBreaker(),
        stored.bodyFormat(),
        stored.signatureScheme(),
        stored.muted(),
        Channels.checked(stored.channels()),
        stored.filter().map(Json.Raw::text).orElse(null),
        stored.template().map(Json.Raw::text).orElse(null),
        stored.ordering(),
        stored.signatureEncoding().map(stored::bodySigner).orElse(null));
  }

  static Json json(SvixTraits traits) {
    return Json.object()
        .putUnlessNull("description", traits.description())
        .putUnlessNull("formerId", traits.formerId());
  }

  static SvixTraits traits(String json) {
    return Fields.of(json).partAs(SvixTraits.class);
  }

  public static Json json(Secrets secrets) {
    var retiring = Json.object();
    secrets.retiring().forEach((secret, end) -> retiring.put(secret.text(), end));
    return with(Json.object(), secrets.identity().oauth2(), secrets.identity().tls())
        .put("current", secrets.current().text())
        .put("staged", secrets.staged() == null ? null : secrets.staged().text())
        .putUnlessNull("retiring", secrets.retiring().isEmpty() ? null : retiring)
        .put("headers", Json.of(secrets.headers().values()));
  }

  /** Refuses a field of a later release, which would otherwise be lost at the next change. */
  public static Secrets secrets(String json, @Nullable Instant activatesAt) {
    StoredSecrets stored = Fields.of(json).as(StoredSecrets.class);
    var headers = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
    headers.putAll(stored.headers());
    var retiring = new LinkedHashMap<SigningSecret, Instant>();
    stored
        .retiring()
        .orElse(Map.of())
        .forEach((secret, end) -> retiring.put(new SigningSecret(secret), Instant.parse(end)));
    OAuth oauth2 = stored.oauth2().orElse(OAuth.NONE);
    var identity =
        new Identity(new ExtraHeaders(headers), oauth2, stored.tls().orElse(ClientTls.NONE));
    SigningSecret staged = stored.staged().map(SigningSecret::new).orElse(null);
    return new Secrets(
        new SigningSecret(stored.current()), staged, activatesAt, retiring, identity);
  }
}
