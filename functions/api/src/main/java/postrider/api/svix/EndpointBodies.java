package postrider.api.svix;

import jakarta.inject.Singleton;
import java.util.Base64;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import postrider.api.endpoint.EndpointRequests;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.destination.ExtraHeaders;
import postrider.core.destination.HttpUrl;
import postrider.core.destination.Identity;
import postrider.core.destination.Target;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.EndpointSpec;
import postrider.core.endpoint.EndpointWithSecrets;
import postrider.core.endpoint.EventTypes;
import postrider.core.endpoint.Labels;
import postrider.core.endpoint.Options;
import postrider.core.endpoint.Pause;
import postrider.core.endpoint.SvixTraits;
import postrider.core.event.Channels;
import postrider.core.project.Metadata;
import postrider.core.signing.Scheme;
import postrider.core.signing.SigningSecret;
import postrider.runtime.json.Fields;
import postrider.runtime.settings.Settings;

/** Reads the bodies that create and change an endpoint. */
@Singleton
record EndpointBodies(EndpointRequests requests, Settings settings) {
  private static final int MAX_NAME_LENGTH = 256;

  EndpointSpec ofNew(Fields body, Optional<String> defaultUid) {
    Target target = requests.url(body);
    String description = description(body);
    String name = nameOf(description, target);
    Optional<String> former = body.optionalText("importedId");
    if (!former.map(SvixEndpoints::isName).orElse(true)) {
      throw Refusal.field("importedId", "must be an endpoint's id.");
    }
    return new EndpointSpec(
        name,
        target,
        options(body, requests.defaultOptions().likeSvix(), false),
        new Labels(
            body.optionalText("uid").or(() -> defaultUid).orElse(null),
            body.metadata("metadata").orElse(Metadata.NONE),
            traits(description, name, former.orElse(null))),
        Identity.Change.of(
            body.object("headers")
                .map(given -> headers(given.each(given::text)))
                .or(requests::defaultHeaders)),
        secret(body, "secret").map(SigningSecret::new),
        pauses(body, body.flag("paused").orElse(false)));
  }

  /** With {@code replace}, as for a PUT, every field that is left out is reset, except the uid. */
  EndpointSpec ofChange(Fields body, EndpointWithSecrets read, boolean replace) {
    SvixCall.refuse(body, "secret", "rotate it instead");
    Endpoint current = SvixEndpoints.changeable(read.endpoint());
    Target target = replace || body.has("url") ? requests.url(body) : current.target();
    if (!read.secrets().headers().values().isEmpty() && !target.isSameServerAs(current.target())) {
      throw Refusal.invalid(
          "The new 'url' has another host or port, to which headers never follow. Remove them first, and set them again afterwards.");
    }
    SvixTraits svix = current.labels().svix();
    String name = current.name();
    if (replace || body.has("description")) {
      String description = description(body);
      name = nameOf(description, target);
      svix = svix == null ? null : traits(description, name, svix.formerId());
    }
    var labels =
        new Labels(
            body.has("uid") ? body.optionalText("uid").orElse(null) : current.labels().alias(),
            replace || body.has("metadata")
                ? body.metadata("metadata").orElse(Metadata.NONE)
                : current.labels().metadata(),
            svix);
    return new EndpointSpec(
        name,
        target,
        options(body, current.options(), replace),
        labels,
        Identity.Change.NONE,
        Optional.empty(),
        pauses(body, false));
  }

  /** Muting alone would let the retries of a disabled endpoint go on. */
  private static Set<Pause> pauses(Fields body, boolean requested) {
    var pauses = EnumSet.noneOf(Pause.class);
    if (requested) {
      pauses.add(Pause.REQUESTED);
    }
    if (body.flag("disabled").orElse(false)) {
      pauses.add(Pause.WHILE_MUTED);
    }
    return pauses;
  }

  ExtraHeaders headers(Map<String, String> given) {
    return ExtraHeaders.checked(given, settings.headerPrefix());
  }

  /** Svix also accepts a secret without its prefix or its padding. */
  static Optional<String> secret(Fields body, String field) {
    return body.optionalText(field)
        .map(
            text -> {
              try {
                byte[] key = Base64.getDecoder().decode(text.replaceFirst("^whsec_", ""));
                return Scheme.SVIX
                    .imported("whsec_" + Base64.getEncoder().encodeToString(key))
                    .text();
              } catch (IllegalArgumentException | Refusal e) {
                throw Refusal.field(
                    field,
                    "must be 24 to 75 bytes in base64, after an optional whsec_. Asymmetric keys are not supported.");
              }
            });
  }

  private static Options options(Fields body, Options current, boolean replace) {
    String types = spelling(body, "eventTypes", "filterTypes");
    String rate = spelling(body, "throttleRate", "rateLimit");
    return new Options(
        replace || body.has(types)
            ? body.texts(types, EventTypes.MAX_STORED).map(EventTypes::new).orElse(null)
            : current.eventTypes(),
        replace || body.has(rate)
            ? body.integer(rate, 1, 65_535)
                .map(given -> (int) Math.min(given, Options.MAX_RATE))
                .orElse(null)
            : current.rateLimitPerSecond(),
        current.captureResponseBody(),
        current.circuitBreaker(),
        current.bodyFormat(),
        current.signatureScheme(),
        body.flag("disabled").orElse(!replace && current.muted()),
        replace || body.has("channels") ? body.channels(Channels.MAX_NAMES) : current.channels(),
        current.filter(),
        current.template(),
        current.ordering(),
        current.bodySignature());
  }

  /** Returns a field's current name, unless the body has only the name from Svix 1.x. */
  private static String spelling(Fields body, String currentName, String legacyName) {
    return body.hasValue(currentName) || !body.has(legacyName) ? currentName : legacyName;
  }

  private static String description(Fields body) {
    return body.optionalText("description")
        .filter(text -> !text.isEmpty())
        .map(text -> Text.sized("description", text, 4096))
        .orElse("");
  }

  private static String nameOf(String description, Target target) {
    String text = description.isBlank() ? HttpUrl.of(target.address()).host() : description.strip();
    return text.substring(
        0,
        text.offsetByCodePoints(
            0, Math.min(text.codePointCount(0, text.length()), MAX_NAME_LENGTH)));
  }

  private static SvixTraits traits(String description, String name, @Nullable String formerId) {
    return new SvixTraits(description.equals(name) ? null : description, formerId);
  }
}
