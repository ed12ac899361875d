package postrider.api.endpoint;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.swagger.v3.oas.annotations.media.Schema;
import jakarta.inject.Singleton;
import jakarta.validation.constraints.Size;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import postrider.core.Refusal;
import postrider.core.destination.ClientTls;
import postrider.core.destination.ExtraHeaders;
import postrider.core.destination.HttpHosts;
import postrider.core.destination.Identity;
import postrider.core.destination.OAuth;
import postrider.core.destination.Target;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.EndpointSpec;
import postrider.core.endpoint.Labels;
import postrider.core.endpoint.Options;
import postrider.core.endpoint.SvixTraits;
import postrider.core.project.Metadata;
import postrider.core.signing.Scheme;
import postrider.core.signing.SigningSecret;
import postrider.destination.DestinationType;
import postrider.destination.DestinationTypes;
import postrider.destination.aws.AwsDestination;
import postrider.runtime.json.Binder;
import postrider.runtime.json.Fields;
import postrider.runtime.json.PatchField;
import postrider.runtime.settings.Settings;
import postrider.store.endpoint.EndpointCodec;

/** Reads the bodies that create and change an endpoint. */
@Singleton
public record EndpointRequests(
    DestinationTypes types, EndpointDefaults defaults, Settings settings) {
  /**
   * An endpoint to create.
   *
   * @param kind http by default
   * @param signingSecret one that the receiver has already; by default a new one
   */
  public record NewEndpoint(
      @Size(min = 1, max = 256) String name,
      @JsonUnwrapped Common common,
      Optional<String> kind,
      @Schema(
              description =
                  "with resource, the events of one resource come one at a time, in order")
          Optional<Options.Ordering> ordering,
      PatchField<String> signingSecret,
      @JsonUnwrapped OptionsShape.Signing signing) {}

  /**
   * An absent field keeps its value, and null resets an option. The name, the URL and the target
   * cannot be null.
   */
  record EndpointChange(
      @Size(min = 1, max = 256) PatchField<String> name, @JsonUnwrapped Common common) {}

  /**
   * The fields that both requests have.
   *
   * @param url for the kind http, which needs it
   * @param target for the kinds in an AWS account, which need it
   * @param alias your own id for it, unique in the project, which works in place of its id
   * @param metadata up to 4 KiB of your own strings
   */
  record Common(
      @Schema(maxLength = 2048, example = "https://example.com/webhooks") PatchField<String> url,
      @Schema(implementation = AwsDestination.NewTarget.class) PatchField<Fields> target,
      PatchField<NewClient> oauth2,
      PatchField<NewTls> tls,
      @Schema(pattern = Labels.ALIAS_PATTERN) PatchField<String> alias,
      PatchField<Map<String, String>> metadata,
      @JsonUnwrapped OptionsShape.Given options) {
    Target target(DestinationType type, Optional<Target> current, String random) {
      refuseUnlessTaken(type, "url", url.value());
      refuseUnlessTaken(type, "target", target.value());
      refuseUnlessTaken(type, "headers", options.headers().value());
      refuseUnlessTaken(type, "oauth2", oauth2.value());
      refuseUnlessTaken(type, "tls", tls.value());
      refuseUnlessTaken(
          type, "captureResponseBody", options.captureResponseBody().value().filter(on -> on));
      refuseUnlessTaken(type, "circuitBreaker", options.circuitBreaker().value().filter(on -> on));
      return type.read(url, target, current, random);
    }

    Labels labels(Labels now, @Nullable SvixTraits svix) {
      return new Labels(
          alias.apply(now.alias()),
          metadata.map(Metadata::checked).apply(now.metadata(), Metadata.NONE),
          svix);
    }

    Identity.Change identity(Settings settings, Instant now) {
      return new Identity.Change(
          options.checkedHeaders(settings.headerPrefix()),
          oauth2.map(given -> given.checked(settings.httpHosts())).ifGiven(OAuth.NONE),
          tls.map(given -> given.checked(now)).ifGiven(ClientTls.NONE));
    }
  }

  /**
   * An OAuth 2 client. Each request then has a bearer token from the client-credentials grant. The
   * API never returns these values.
   */
  record NewClient(
      String tokenUrl,
      String clientId,
      String clientSecret,
      @Nullable String scope,
      @Nullable String audience) {
    OAuth checked(HttpHosts httpHosts) {
      return new OAuth(tokenUrl, clientId, clientSecret, scope, audience).checked(httpHosts);
    }
  }

  /** TLS certificates and a key, each in PEM format. The API never returns these values. */
  record NewTls(
      @Nullable String clientCertificate, @Nullable String clientKey, @Nullable String trustedCa) {
    ClientTls checked(Instant now) {
      return new ClientTls(clientCertificate, clientKey, trustedCa).checked(now);
    }
  }

  /**
   * Reads a new endpoint.
   *
   * @param likeSvix whether the defaults are those of the Svix API
   * @param random the secret part of the target, if its kind has one
   */
  public EndpointSpec ofNew(NewEndpoint body, boolean likeSvix, String random, Instant now) {
    Common common = body.common();
    DestinationType type = types.named(body.kind().orElse(Target.HTTP));
    Target target = common.target(type, Optional.empty(), random);
    Options base = likeSvix ? defaults.options().likeSvix() : defaults.options();
    Options options = body.signing().onto(common.options().onto(base), settings.headerPrefix());
    boolean svix = likeSvix && options.signatureScheme() == Scheme.SVIX;
    Identity.Change given = common.identity(settings, now);
    // A default applies only to the kinds that can use it.
    var headers = given.headers().or(() -> defaults.headers().filter(any -> type.takes("headers")));
    return new EndpointSpec(
        body.name(),
        target,
        options
            .copy()
            .ordering(body.ordering().orElse(null))
            .captureResponseBody(options.captureResponseBody() && type.takes("captureResponseBody"))
            .circuitBreaker(options.circuitBreaker() && type.takes("circuitBreaker"))
            .build(),
        common.labels(Labels.NONE, svix ? new SvixTraits(null, null) : null),
        new Identity.Change(headers, given.oauth2(), given.tls()),
        body.signingSecret().value().map(options.signatureScheme()::imported),
        Set.of());
  }

  EndpointSpec ofChange(Fields fields, Endpoint current, Instant now) {
    for (String name : Binder.names(NewEndpoint.class)) {
      if (fields.has(name) && !Binder.names(EndpointChange.class).contains(name)) {
        throw Refusal.field(name, "can be given only when an endpoint is created.");
      }
    }
    EndpointChange body = fields.as(EndpointChange.class);
    Common common = body.common();
    String name = body.name().required("name", Optional.of(current.name()));
    SvixTraits svix = current.labels().svix();
    if (svix != null && !name.equals(current.name())) {
      // A new name replaces the description that the Svix API shows.
      svix = new SvixTraits(null, svix.formerId());
    }
    return new EndpointSpec(
        name,
        common.target(types.of(current.target()), Optional.of(current.target()), ""),
        common.options().onto(current.options()),
        common.labels(current.labels(), svix),
        common.identity(settings, now),
        Optional.empty(),
        Set.of());
  }

  /** The request in a canonical form, so that idempotency treats equivalent requests as equal. */
  public String canonical(NewEndpoint body, EndpointSpec spec) {
    Target target = spec.target();
    Identity.Change identity = spec.identity();
    var given = new LinkedHashMap<>(types.of(target).show(target).orElse(Map.of()));
    body.common().target().value().ifPresent(fields -> given.keySet().retainAll(fields.names()));
    return EndpointCodec.with(
            EndpointCodec.json(spec.options()),
            identity.oauth2().orElse(OAuth.NONE),
            identity.tls().orElse(ClientTls.NONE))
        .put("name", spec.name())
        .put("url", target.isHttp() ? target.address() : null)
        .putUnlessNull("kind", target.isHttp() ? null : target.kind())
        .putUnlessNull("target", given.isEmpty() ? null : given)
        .put(
            "headers",
            target.isHttp() ? identity.headers().orElse(ExtraHeaders.NONE).values() : null)
        .put("signingSecret", spec.signingSecret().map(SigningSecret::text).orElse(null))
        .putUnlessNull("alias", spec.labels().alias())
        .putUnlessNull("metadata", spec.labels().metadata().json())
        .toString();
  }

  /** Refuses a field that would have no effect on this kind of endpoint. */
  private static void refuseUnlessTaken(DestinationType type, String field, Optional<?> value) {
    if (value.isPresent() && !type.takes(field)) {
      throw Refusal.invalid("An endpoint of the kind " + type.kind() + " has no '" + field + "'.")
          .about(field);
    }
  }
}
