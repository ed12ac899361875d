package postrider.api.endpoint;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.swagger.v3.oas.annotations.media.Schema;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.destination.ClientTls;
import postrider.core.destination.ExtraHeaders;
import postrider.core.destination.Identity;
import postrider.core.destination.OAuth;
import postrider.core.destination.Target;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.EndpointSpec;
import postrider.core.endpoint.Labels;
import postrider.core.endpoint.Options;
import postrider.core.endpoint.SvixTraits;
import postrider.core.json.Json;
import postrider.core.project.Metadata;
import postrider.core.signing.Scheme;
import postrider.core.signing.SigningSecret;
import postrider.runtime.json.Fields;
import postrider.runtime.settings.BadSetting;
import postrider.runtime.settings.Settings;
import postrider.runtime.settings.Variables;
import postrider.store.endpoint.EndpointCodec;

/** Reads the bodies that create and change an endpoint. */
@Singleton
public final class EndpointRequests {
  private static final String DEFAULTS = "POSTRIDER_ENDPOINT_DEFAULTS";

  /**
   * An endpoint to create.
   *
   * @param alias your own id for it, unique in the project, which works in place of its id
   * @param metadata up to 4 KiB of your own strings
   */
  record NewEndpoint(
      @Schema(minLength = 1, maxLength = 256) String name,
      @JsonUnwrapped TargetRequest.Given targetRequest,
      @Schema(pattern = Labels.ALIAS_PATTERN) @Nullable String alias,
      @Nullable Map<String, String> metadata,
      @JsonUnwrapped OptionsShape.Given options,
      @JsonUnwrapped OptionsShape.Fixed fixed) {}

  /**
   * An absent field keeps its value, and null resets an option. The name, the URL and the target
   * cannot be null.
   */
  record EndpointChange(
      @Schema(minLength = 1, maxLength = 256) @Nullable String name,
      @JsonUnwrapped TargetRequest.Given targetRequest,
      @Schema(pattern = Labels.ALIAS_PATTERN) @Nullable String alias,
      @Nullable Map<String, String> metadata,
      @JsonUnwrapped OptionsShape.Given options) {}

  private final TargetRequest targetRequest;
  private final Settings settings;
  private final Options defaultOptions;
  private final Optional<ExtraHeaders> defaultHeaders;

  /** A signing secret cannot be a default: all tenants would share it. */
  public EndpointRequests(Settings settings, Variables variables) {
    this.settings = settings;
    this.targetRequest = new TargetRequest(settings);
    try {
      Fields defaults =
          OptionsShape.only(
              Fields.of(variables.get(DEFAULTS).orElse("{}")),
              "signatureScheme",
              "signatureHeader",
              "signaturePrefix",
              "signatureEncoding");
      this.defaultOptions = OptionsShape.read(defaults, Options.NONE, settings.headerPrefix());
      this.defaultHeaders = OptionsShape.headers(defaults, settings.headerPrefix());
    } catch (Refusal e) {
      throw new BadSetting(
          DEFAULTS,
          "must be a JSON object of endpoint options: " + e.detail().replaceFirst("\\.$", ""));
    }
  }

  public Options defaultOptions() {
    return defaultOptions;
  }

  public Optional<ExtraHeaders> defaultHeaders() {
    return defaultHeaders;
  }

  /** Reads a new endpoint. With {@code likeSvix}, the defaults are those of the Svix API. */
  public EndpointSpec ofNew(Fields body, boolean likeSvix, Instant now) {
    String name = only(body, OptionsShape.namesOf(OptionsShape.Fixed.class)).text("name");
    Target.Kind kind = body.choice("kind", Target.Kind.class).orElse(Target.Kind.HTTP);
    Target target = targetRequest.target(body, kind, Optional.empty());
    Options options =
        OptionsShape.read(
            body, likeSvix ? defaultOptions.likeSvix() : defaultOptions, settings.headerPrefix());
    boolean svix = likeSvix && options.signatureScheme() == Scheme.SVIX;
    Identity.Change given = targetRequest.identity(body, now);
    return new EndpointSpec(
        name,
        target,
        kind == Target.Kind.HTTP ? options : options.withoutHttpOptions(kind != Target.Kind.PULL),
        labels(
            body, new Labels(null, Metadata.NONE, svix ? new SvixTraits(null, null) : null), false),
        new Identity.Change(
            given.headers().or(() -> defaultHeaders.filter(any -> kind == Target.Kind.HTTP)),
            given.oauth2(),
            given.tls()),
        body.optionalText("signingSecret").map(options.signatureScheme()::imported));
  }

  EndpointSpec ofChange(Fields body, Endpoint now, Instant time) {
    OptionsShape.namesOf(OptionsShape.Fixed.class)
        .filter(body::has)
        .findFirst()
        .ifPresent(
            fixed -> {
              throw Refusal.field(fixed, "can be given only when an endpoint is created.");
            });
    return new EndpointSpec(
        only(body, Stream.empty()).has("name") ? body.text("name") : now.name(),
        targetRequest.target(body, now.target().kind(), Optional.of(now.target())),
        OptionsShape.read(body, now.options(), settings.headerPrefix()),
        labels(body, now.labels(), body.hasValue("name") && !body.text("name").equals(now.name())),
        targetRequest.identity(body, time),
        Optional.empty());
  }

  private static Fields only(Fields body, Stream<String> more) {
    return OptionsShape.only(
        body,
        Stream.of(
                Stream.of("name"),
                OptionsShape.namesOf(TargetRequest.Given.class),
                Stream.of("alias", "metadata"),
                more)
            .flatMap(names -> names)
            .toArray(String[]::new));
  }

  /** The request in a canonical form, so that idempotency treats equivalent requests as equal. */
  public static String request(EndpointSpec spec) {
    Target target = spec.target();
    Identity.Change identity = spec.identity();
    boolean http = target.kind() == Target.Kind.HTTP;
    return EndpointCodec.with(
            EndpointCodec.json(spec.options()),
            identity.oauth2().orElse(OAuth.NONE),
            identity.tls().orElse(ClientTls.NONE))
        .put("name", spec.name())
        .put("url", http ? target.address() : null)
        .putUnlessNull("kind", http ? null : Text.code(target.kind()))
        .putUnlessNull(
            "target",
            target instanceof Target.Aws aws
                ? Json.object().put("arn", aws.address()).put("roleArn", aws.roleArn())
                : null)
        .put(
            "headers", http ? Json.of(identity.headers().orElse(ExtraHeaders.NONE).values()) : null)
        .put("signingSecret", spec.signingSecret().map(SigningSecret::text).orElse(null))
        .putUnlessNull("alias", spec.labels().alias())
        .putUnlessNull("metadata", spec.labels().metadata().json())
        .toString();
  }

  private static Labels labels(Fields body, Labels now, boolean renamed) {
    SvixTraits svix = now.svix();
    return new Labels(
        body.has("alias") ? body.optionalText("alias").orElse(null) : now.alias(),
        body.has("metadata") ? body.metadata("metadata").orElse(Metadata.NONE) : now.metadata(),
        renamed && svix != null ? new SvixTraits(null, svix.formerId()) : svix);
  }

  public Target url(Fields body) {
    return Target.Http.checked(body.text("url"), settings.httpHosts());
  }
}
