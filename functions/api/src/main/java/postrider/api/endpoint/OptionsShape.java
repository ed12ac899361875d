package postrider.api.endpoint;

import static java.util.Objects.requireNonNullElse;

import io.micronaut.serde.annotation.Serdeable;
import io.swagger.v3.oas.annotations.media.Schema;
import java.lang.reflect.RecordComponent;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.destination.ExtraHeaders;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.EventTypes;
import postrider.core.endpoint.Options;
import postrider.core.event.Channels;
import postrider.core.signing.BodySigner;
import postrider.core.signing.Scheme;
import postrider.runtime.json.Fields;
import postrider.runtime.json.Trees;
import postrider.service.routing.ContentEvaluator;

/**
 * An endpoint's options in the API: as they are given, as they are shown, and how they are read.
 */
final class OptionsShape {
  private OptionsShape() {}

  /**
   * The options that can be changed. An absent field keeps its value, and null resets it.
   *
   * @param eventTypes exact types, and prefixes with a final "*"; by default all published events
   * @param bodyFormat envelope (the default) or data
   * @param channels up to 10; the endpoint then gets only events that have one of them
   * @param muted while this is true, new events create no delivery to the endpoint
   * @param filter an EventBridge event pattern, matched against the envelope
   * @param template any JSON, with placeholders such as {{data.total}}, that becomes the body
   */
  record Given(
      @Nullable List<String> eventTypes,
      @Nullable Map<String, String> headers,
      @Schema(minimum = "1", maximum = "500") @Nullable Integer rateLimitPerSecond,
      @Nullable Boolean captureResponseBody,
      @Nullable Boolean circuitBreaker,
      @Nullable String bodyFormat,
      @Nullable Boolean muted,
      @Nullable List<String> channels,
      @Nullable Map<String, Object> filter,
      @Nullable Object template) {}

  /**
   * The options that can be given only when an endpoint is created.
   *
   * @param kind http by default
   * @param ordering with resource, the events of one resource come one at a time, in order
   * @param signatureScheme timestamped by default
   * @param signingSecret one that the receiver has already; by default a new one
   * @param signatureHeader under the scheme body; X-Webhook-Signature by default
   */
  record Fixed(
      @Schema(
              type = "string",
              allowableValues = {"http", "pull", "sqs", "eventbridge"})
          @Nullable String kind,
      @Nullable String ordering,
      @Nullable String signatureScheme,
      @Nullable String signingSecret,
      @Nullable String signatureHeader,
      @Nullable String signaturePrefix,
      @Nullable String signatureEncoding) {}

  /**
   * An endpoint's current options.
   *
   * @param headers with their values masked, as are those of oauth2 and tls
   */
  @Serdeable.Serializable
  record Shown(
      @Nullable List<String> eventTypes,
      @Nullable Map<String, String> headers,
      @Nullable Integer rateLimitPerSecond,
      boolean captureResponseBody,
      boolean circuitBreaker,
      String bodyFormat,
      String signatureScheme,
      boolean muted,
      @Nullable List<String> channels,
      @Nullable Map<String, @Nullable Object> filter,
      @Nullable Object template,
      @Nullable String ordering,
      @Nullable String signatureHeader,
      @Nullable String signaturePrefix,
      @Nullable String signatureEncoding,
      @Nullable Map<String, String> oauth2,
      @Nullable Map<String, String> tls) {}

  static Shown show(Endpoint endpoint) {
    Options options = endpoint.options();
    BodySigner body = options.bodySignature();
    var headers = new LinkedHashMap<String, String>();
    endpoint.hints().headerNames().forEach(name -> headers.put(name, ExtraHeaders.MASK));
    return new Shown(
        options.eventTypes() == null ? null : options.eventTypes().patterns(),
        headers.isEmpty() ? null : headers,
        options.rateLimitPerSecond(),
        options.captureResponseBody(),
        options.circuitBreaker(),
        Text.code(options.bodyFormat()),
        Text.code(options.signatureScheme()),
        options.muted(),
        options.channels().orNull(),
        options.filter() == null ? null : Trees.of(options.filter()).plainFields(""),
        options.template() == null ? null : Trees.of(options.template()).plain(""),
        options.ordering() == null ? null : Text.code(options.ordering()),
        body == null ? null : body.header(),
        body == null ? null : body.prefix(),
        body == null ? null : Text.code(body.encoding()),
        masked(endpoint, "oauth2."),
        masked(endpoint, "tls."));
  }

  private static @Nullable Map<String, String> masked(Endpoint endpoint, String part) {
    var fields = new LinkedHashMap<String, String>();
    endpoint.hints().identityFields().stream()
        .filter(name -> name.startsWith(part))
        .forEach(name -> fields.put(name.substring(part.length()), ExtraHeaders.MASK));
    return fields.isEmpty() ? null : fields;
  }

  /** Refuses any field that is neither an option nor one of these. */
  static Fields only(Fields body, String... others) {
    return body.only(Stream.concat(Stream.of(others), namesOf(Given.class)).toArray(String[]::new));
  }

  static Stream<String> namesOf(Class<? extends Record> shape) {
    return Stream.of(shape.getRecordComponents()).map(RecordComponent::getName);
  }

  static Options read(Fields body, Options current, String ourPrefix) {
    Scheme scheme =
        body.choice("signatureScheme", Scheme.class)
            .orElse(base(body, "signatureScheme", current).signatureScheme());
    return new Options(
        body.has("eventTypes")
            ? body.texts("eventTypes", EventTypes.MAX_PATTERNS).map(EventTypes::new).orElse(null)
            : current.eventTypes(),
        body.has("rateLimitPerSecond")
            ? body.integer("rateLimitPerSecond", 1, Options.MAX_RATE)
                .map(Long::intValue)
                .orElse(null)
            : current.rateLimitPerSecond(),
        body.flag("captureResponseBody")
            .orElse(base(body, "captureResponseBody", current).captureResponseBody()),
        body.flag("circuitBreaker").orElse(base(body, "circuitBreaker", current).circuitBreaker()),
        body.choice("bodyFormat", Options.BodyFormat.class)
            .orElse(base(body, "bodyFormat", current).bodyFormat()),
        scheme,
        body.flag("muted").orElse(base(body, "muted", current).muted()),
        body.has("channels") ? body.channels(Channels.MAX_NAMES) : current.channels(),
        filter(body, current),
        template(body, current),
        body.choice("ordering", Options.Ordering.class)
            .orElse(base(body, "ordering", current).ordering()),
        bodySignature(body, scheme, current, ourPrefix));
  }

  static @Nullable String filter(Fields body, Options current) {
    return body.optionalRawObject("filter")
        .map(ContentEvaluator::checkedFilter)
        .orElse(base(body, "filter", current).filter());
  }

  static @Nullable String template(Fields body, Options current) {
    return body.raw("template")
        .map(ContentEvaluator::checkedTemplate)
        .orElse(base(body, "template", current).template());
  }

  private static @Nullable BodySigner bodySignature(
      Fields body, Scheme scheme, Options current, String ourPrefix) {
    if (scheme != Scheme.BODY) {
      Stream.of("signatureHeader", "signaturePrefix", "signatureEncoding")
          .filter(body::hasValue)
          .findFirst()
          .ifPresent(
              name -> {
                throw Refusal.field(name, "is only for the 'signatureScheme' body.");
              });
      return null;
    }
    Function<String, BodySigner> base =
        name -> requireNonNullElse(base(body, name, current).bodySignature(), BodySigner.DEFAULT);
    return BodySigner.checked(
        body.optionalText("signatureHeader").orElse(base.apply("signatureHeader").header()),
        body.optionalText("signaturePrefix").orElse(base.apply("signaturePrefix").prefix()),
        body.choice("signatureEncoding", BodySigner.Encoding.class)
            .orElse(base.apply("signatureEncoding").encoding()),
        name -> ExtraHeaders.isFree(name, ourPrefix));
  }

  /**
   * Where a field without a value gets one: the defaults if it is null, and the current options if
   * it is absent.
   */
  private static Options base(Fields body, String name, Options current) {
    return body.has(name) ? Options.NONE : current;
  }

  /** The new headers, or empty if the body does not change them. */
  static Optional<ExtraHeaders> headers(Fields body, String ourPrefix) {
    return body.object("headers")
        .map(given -> ExtraHeaders.checked(given.each(given::text), ourPrefix))
        .or(() -> Optional.of(ExtraHeaders.NONE).filter(none -> body.has("headers")));
  }
}
