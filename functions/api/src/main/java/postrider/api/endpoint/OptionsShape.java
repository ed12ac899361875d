package postrider.api.endpoint;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.micronaut.serde.annotation.Serdeable;
import io.swagger.v3.oas.annotations.media.Schema;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.Size;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import postrider.core.Refusal;
import postrider.core.destination.ExtraHeaders;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.EventTypes;
import postrider.core.endpoint.Options;
import postrider.core.endpoint.Options.BodyFormat;
import postrider.core.endpoint.OptionsBuilder;
import postrider.core.event.Channels;
import postrider.core.json.Json;
import postrider.core.signing.BodySigner;
import postrider.core.signing.Scheme;
import postrider.runtime.json.PatchField;
import postrider.runtime.json.Trees;
import postrider.service.routing.ContentEvaluator;

/** How an endpoint's options are given and shown in the API. */
final class OptionsShape {
  private OptionsShape() {}

  /**
   * The options that can be changed. An absent field keeps its value, and null resets it.
   *
   * @param muted while this is true, new events create no delivery to the endpoint
   */
  record Given(
      @JsonUnwrapped Subscription subscription,
      PatchField<Map<String, String>> headers,
      @Min(1) @Max(Options.MAX_RATE) PatchField<Integer> rateLimitPerSecond,
      PatchField<Boolean> captureResponseBody,
      PatchField<Boolean> circuitBreaker,
      @Schema(description = "envelope (the default) or data") PatchField<BodyFormat> bodyFormat,
      PatchField<Boolean> muted,
      @JsonUnwrapped Content content) {
    Options onto(Options now) {
      return content
          .onto(subscription.onto(now))
          .copy()
          .rateLimitPerSecond(rateLimitPerSecond.apply(now.rateLimitPerSecond()))
          .captureResponseBody(captureResponseBody.apply(now.captureResponseBody(), false))
          .circuitBreaker(circuitBreaker.apply(now.circuitBreaker(), false))
          .bodyFormat(bodyFormat.apply(now.bodyFormat(), BodyFormat.ENVELOPE))
          .muted(muted.apply(now.muted(), false))
          .build();
    }

    /** The new headers, or empty if the request does not change them. */
    Optional<ExtraHeaders> checkedHeaders(String ourPrefix) {
      return headers
          .map(given -> ExtraHeaders.checked(given, ourPrefix))
          .ifGiven(ExtraHeaders.NONE);
    }
  }

  /**
   * Which events an endpoint wants. An absent field keeps its value, and null resets it.
   *
   * @param eventTypes exact types, and prefixes with a final "*"; by default all published events
   * @param channels up to 10; the endpoint then gets only events that have one of them
   */
  record Subscription(
      @Size(max = EventTypes.MAX_PATTERNS) PatchField<List<String>> eventTypes,
      @Size(max = Channels.MAX_NAMES) PatchField<List<String>> channels) {
    Options onto(Options now) {
      return now.copy()
          .eventTypes(eventTypes.map(EventTypes::new).apply(now.eventTypes()))
          .channels(channels.map(Channels::checked).apply(now.channels(), Channels.NONE))
          .build();
    }
  }

  /**
   * The options that a preview takes too.
   *
   * @param filter an EventBridge event pattern, matched against the envelope
   * @param template any JSON, with placeholders such as {{data.total}}, that becomes the body
   */
  record Content(PatchField<Json.RawObject> filter, PatchField<Json.Raw> template) {
    Options onto(Options now) {
      return now.copy()
          .filter(filter.map(it -> ContentEvaluator.checkedFilter(it.text())).apply(now.filter()))
          .template(
              template.map(it -> ContentEvaluator.checkedTemplate(it.text())).apply(now.template()))
          .build();
    }
  }

  /**
   * How requests are signed, which can be given only when an endpoint is created.
   *
   * @param signatureHeader under the scheme body; X-Webhook-Signature by default
   */
  record Signing(
      @Schema(description = "timestamped by default") PatchField<Scheme> signatureScheme,
      PatchField<String> signatureHeader,
      PatchField<String> signaturePrefix,
      PatchField<BodySigner.Encoding> signatureEncoding) {
    Options onto(Options now, String ourPrefix) {
      Scheme scheme = signatureScheme.apply(now.signatureScheme(), Scheme.TIMESTAMPED);
      OptionsBuilder next = now.copy().signatureScheme(scheme);
      if (scheme != Scheme.BODY) {
        refuse("signatureHeader", signatureHeader);
        refuse("signaturePrefix", signaturePrefix);
        refuse("signatureEncoding", signatureEncoding);
        return next.bodySignature(null).build();
      }
      BodySigner current = requireNonNullElse(now.bodySignature(), BodySigner.DEFAULT);
      BodySigner signer =
          BodySigner.checked(
              signatureHeader.apply(current.header(), BodySigner.DEFAULT.header()),
              signaturePrefix.apply(current.prefix(), BodySigner.DEFAULT.prefix()),
              signatureEncoding.apply(current.encoding(), BodySigner.DEFAULT.encoding()),
              name -> ExtraHeaders.isFree(name, ourPrefix));
      return next.bodySignature(signer).build();
    }

    private static void refuse(String name, PatchField<?> field) {
      if (field.value().isPresent()) {
        throw Refusal.field(name, "is only for the 'signatureScheme' body.");
      }
    }
  }

  /**
   * An endpoint's current options.
   *
   * @param headers with their values masked, as are those of oauth2 and tls
   * @param template any JSON, with placeholders such as {{data.total}}, that becomes the body
   */
  @Serdeable.Serializable
  record Shown(
      @Nullable List<String> eventTypes,
      @Nullable Map<String, String> headers,
      @Nullable Integer rateLimitPerSecond,
      boolean captureResponseBody,
      boolean circuitBreaker,
      BodyFormat bodyFormat,
      Scheme signatureScheme,
      boolean muted,
      @Nullable List<String> channels,
      @Nullable Map<String, @Nullable Object> filter,
      @Nullable Object template,
      Options.@Nullable Ordering ordering,
      @Nullable String signatureHeader,
      @Nullable String signaturePrefix,
      BodySigner.@Nullable Encoding signatureEncoding,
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
        options.bodyFormat(),
        options.signatureScheme(),
        options.muted(),
        options.channels().orNull(),
        options.filter() == null ? null : Trees.of(options.filter()).plainFields(""),
        options.template() == null ? null : Trees.of(options.template()).plain(""),
        options.ordering(),
        body == null ? null : body.header(),
        body == null ? null : body.prefix(),
        body == null ? null : body.encoding(),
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
}
