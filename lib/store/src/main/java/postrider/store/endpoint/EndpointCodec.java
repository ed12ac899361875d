package postrider.store.endpoint;

import java.lang.reflect.RecordComponent;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.TreeMap;
import java.util.stream.Stream;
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
        .putUnlessNull("filter", raw(options.filter()))
        .putUnlessNull("template", raw(options.template()))
        .putUnlessNull(
            "ordering", options.ordering() == null ? null : Text.code(options.ordering()))
        .putUnlessNull("signatureHeader", body == null ? null : body.header())
        .putUnlessNull("signaturePrefix", body == null ? null : body.prefix())
        .putUnlessNull("signatureEncoding", body == null ? null : Text.code(body.encoding()));
  }

  private static Json.@Nullable Raw raw(@Nullable String json) {
    return json == null ? null : new Json.Raw(json);
  }

  /** Returns null for a URL, which has a column of its own. */
  static @Nullable String json(Target target) {
    Json json = Json.object().put("kind", Text.code(target.kind()));
    if (target instanceof Target.Aws aws) {
      return json.put("roleArn", aws.roleArn()).put("externalId", aws.externalId()).toString();
    }
    return target instanceof Target.Pull pull
        ? json.put("tokenHash", pull.tokenHash()).toString()
        : null;
  }

  static Target target(String address, String json) {
    Fields stored = Fields.of(json);
    Target.Kind kind = stored.choice("kind", Target.Kind.class).orElseThrow();
    return kind == Target.Kind.PULL
        ? new Target.Pull(stored.text("tokenHash"))
        : new Target.Aws(kind, address, stored.text("roleArn"), stored.text("externalId"));
  }

  private static OAuth oauth2(Fields given) {
    return new OAuth(
        given.only("tokenUrl", "clientId", "clientSecret", "scope", "audience").text("tokenUrl"),
        given.text("clientId"),
        given.text("clientSecret"),
        given.optionalText("scope").orElse(null),
        given.optionalText("audience").orElse(null));
  }

  private static ClientTls tls(Fields given) {
    return new ClientTls(
        given
            .only("clientCertificate", "clientKey", "trustedCa")
            .optionalText("clientCertificate")
            .orElse(null),
        given.optionalText("clientKey").orElse(null),
        given.optionalText("trustedCa").orElse(null));
  }

  /** Adds the OAuth and TLS settings, each only if it is set. */
  public static Json with(Json json, OAuth oauth2, ClientTls tls) {
    return json.putUnlessNull("oauth2", oauth2.equals(OAuth.NONE) ? null : Json.of(oauth2.fields()))
        .putUnlessNull("tls", tls.equals(ClientTls.NONE) ? null : Json.of(tls.fields()));
  }

  /** Refuses an option of a later release, since to ignore it could send the wrong events. */
  public static Options options(String json) {
    Fields stored = Fields.of(json);
    stored.only(
        Stream.concat(
                Stream.of(Options.class.getRecordComponents()).map(RecordComponent::getName),
                Stream.of("signatureHeader", "signaturePrefix", "signatureEncoding"))
            .toArray(String[]::new));
    return new Options(
        stored.texts("eventTypes", EventTypes.MAX_STORED).map(EventTypes::new).orElse(null),
        stored.integer("rateLimitPerSecond", 1, Options.MAX_RATE).map(Long::intValue).orElse(null),
        stored.flag("captureResponseBody").orElseThrow(),
        stored.flag("circuitBreaker").orElseThrow(),
        stored.choice("bodyFormat", Options.BodyFormat.class).orElseThrow(),
        stored.choice("signatureScheme", Scheme.class).orElseThrow(),
        stored.flag("muted").orElse(false),
        stored.channels(Channels.MAX_NAMES),
        stored.raw("filter").orElse(null),
        stored.raw("template").orElse(null),
        stored.choice("ordering", Options.Ordering.class).orElse(null),
        stored
            .choice("signatureEncoding", BodySigner.Encoding.class)
            .map(
                encoding ->
                    new BodySigner(
                        stored.text("signatureHeader"), stored.text("signaturePrefix"), encoding))
            .orElse(null));
  }

  static Json json(SvixTraits traits) {
    return Json.object()
        .putUnlessNull("description", traits.description())
        .putUnlessNull("formerId", traits.formerId());
  }

  static SvixTraits traits(String json) {
    Fields stored = Fields.of(json);
    return new SvixTraits(
        stored.optionalText("description").orElse(null),
        stored.optionalText("formerId").orElse(null));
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

  public static Secrets secrets(String json, @Nullable Instant activatesAt) {
    Fields stored = Fields.of(json);
    Fields headers = stored.object("headers").orElseThrow();
    var values = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
    values.putAll(headers.each(headers::text));
    var retiring = new LinkedHashMap<SigningSecret, Instant>();
    stored
        .object("retiring")
        .ifPresent(
            all ->
                all.names()
                    .forEach(
                        text ->
                            retiring.put(new SigningSecret(text), all.time(text).orElseThrow())));
    return new Secrets(
        new SigningSecret(stored.text("current")),
        stored.optionalText("staged").map(SigningSecret::new).orElse(null),
        activatesAt,
        retiring,
        new Identity(
            new ExtraHeaders(values),
            stored.object("oauth2").map(EndpointCodec::oauth2).orElse(OAuth.NONE),
            stored.object("tls").map(EndpointCodec::tls).orElse(ClientTls.NONE)));
  }
}
