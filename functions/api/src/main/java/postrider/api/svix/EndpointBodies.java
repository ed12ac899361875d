package postrider.api.svix;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import jakarta.inject.Singleton;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.Size;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import postrider.api.endpoint.EndpointDefaults;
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
import postrider.runtime.json.PatchField;
import postrider.runtime.settings.Settings;

/** Reads the bodies that create and change an endpoint. */
@Singleton
record EndpointBodies(EndpointDefaults defaults, Settings settings) {
  private static final int MAX_NAME_LENGTH = 256;

  /** Only the import sends {@code importedId} and {@code paused}. */
  record NewEndpoint(
      @JsonUnwrapped Change fields,
      PatchField<Map<String, String>> headers,
      Optional<String> importedId,
      boolean paused) {}

  /** Clients of 1.x send filterTypes and rateLimit in place of eventTypes and throttleRate. */
  record Change(
      PatchField<String> url,
      PatchField<String> description,
      PatchField<String> uid,
      PatchField<Map<String, String>> metadata,
      @Size(max = EventTypes.MAX_STORED) PatchField<List<String>> eventTypes,
      @Size(max = EventTypes.MAX_STORED) PatchField<List<String>> filterTypes,
      @Min(1) @Max(65_535) PatchField<Integer> throttleRate,
      @Min(1) @Max(65_535) PatchField<Integer> rateLimit,
      Optional<Boolean> disabled,
      @Size(max = Channels.MAX_NAMES) PatchField<List<String>> channels,
      PatchField<String> secret) {
    /** With {@code replace}, each of these options that is left out is reset. */
    Options onto(Options now, boolean replace) {
      Options kept = replace ? Options.NONE : now;
      return now.copy()
          .eventTypes(either(eventTypes, filterTypes).map(EventTypes::new).apply(kept.eventTypes()))
          .rateLimitPerSecond(
              either(throttleRate, rateLimit)
                  .map(rate -> Math.min(rate, Options.MAX_RATE))
                  .apply(kept.rateLimitPerSecond()))
          .muted(disabled.orElse(kept.muted()))
          .channels(channels.map(Channels::checked).apply(kept.channels(), Channels.NONE))
          .build();
    }

    /** Muting alone would let the retries of a disabled endpoint go on. */
    Set<Pause> pauses() {
      return disabled.orElse(false) ? Set.of(Pause.WHILE_MUTED) : Set.of();
    }

    String checkedDescription() {
      return description
          .value()
          .filter(text -> !text.isEmpty())
          .map(text -> Text.sized("description", text, 4096))
          .orElse("");
    }

    Metadata checkedMetadata(Metadata kept) {
      return metadata.map(Metadata::checked).apply(kept, Metadata.NONE);
    }

    private static <T> PatchField<T> either(PatchField<T> current, PatchField<T> legacy) {
      return current.value().isPresent() || !legacy.isGiven() ? current : legacy;
    }
  }

  EndpointSpec ofNew(NewEndpoint body, Optional<String> defaultUid) {
    Change given = body.fields();
    Target target = target(given, Optional.empty());
    String description = given.checkedDescription();
    String name = nameOf(description, target);
    if (!body.importedId().map(SvixEndpoints::isName).orElse(true)) {
      throw Refusal.field("importedId", "must be an endpoint's id.");
    }
    var pauses = new HashSet<>(given.pauses());
    if (body.paused()) {
      pauses.add(Pause.REQUESTED);
    }
    return new EndpointSpec(
        name,
        target,
        given.onto(defaults.options().likeSvix(), false),
        new Labels(
            given.uid().value().or(() -> defaultUid).orElse(null),
            given.checkedMetadata(Metadata.NONE),
            traits(description, name, body.importedId().orElse(null))),
        Identity.Change.of(body.headers().value().map(this::headers).or(defaults::headers)),
        given.secret().value().map(text -> new SigningSecret(secret("secret", text))),
        pauses);
  }

  /** With {@code replace}, as for a PUT, every field that is left out is reset, except the uid. */
  EndpointSpec ofChange(Change body, EndpointWithSecrets read, boolean replace) {
    SvixCall.refuse("secret", body.secret().value(), "rotate it instead");
    Endpoint current = SvixEndpoints.changeable(read.endpoint());
    Target target = target(body, Optional.of(current.target()).filter(any -> !replace));
    if (!read.secrets().headers().values().isEmpty() && !target.isSameServerAs(current.target())) {
      throw Refusal.invalid(
              "The new 'url' has another host or port, to which headers never follow. Remove them first, and set them again afterwards.")
          .about("url");
    }
    SvixTraits svix = current.labels().svix();
    String name = current.name();
    if (replace || body.description().isGiven()) {
      String description = body.checkedDescription();
      name = nameOf(description, target);
      svix = svix == null ? null : traits(description, name, svix.formerId());
    }
    var labels =
        new Labels(
            body.uid().apply(current.labels().alias()),
            body.checkedMetadata(replace ? Metadata.NONE : current.labels().metadata()),
            svix);
    Options options = body.onto(current.options(), replace);
    return new EndpointSpec(
        name, target, options, labels, Identity.Change.NONE, Optional.empty(), body.pauses());
  }

  private Target target(Change body, Optional<Target> kept) {
    return body.url().map(url -> Target.http(url, settings.httpHosts())).required("url", kept);
  }

  ExtraHeaders headers(Map<String, String> given) {
    return ExtraHeaders.checked(given, settings.headerPrefix());
  }

  /** Svix also accepts a secret without its prefix or its padding. */
  static String secret(String field, String text) {
    try {
      byte[] key = Base64.getDecoder().decode(text.replaceFirst("^whsec_", ""));
      return Scheme.SVIX.imported("whsec_" + Base64.getEncoder().encodeToString(key)).text();
    } catch (IllegalArgumentException | Refusal e) {
      throw Refusal.field(
          field,
          "must be 24 to 75 bytes in base64, after an optional whsec_. Asymmetric keys are not supported.");
    }
  }

  private static String nameOf(String description, Target target) {
    String text = description.isBlank() ? HttpUrl.of(target.address()).host() : description.strip();
    int length = Math.min(text.codePointCount(0, text.length()), MAX_NAME_LENGTH);
    return text.substring(0, text.offsetByCodePoints(0, length));
  }

  private static SvixTraits traits(String description, String name, @Nullable String formerId) {
    return new SvixTraits(description.equals(name) ? null : description, formerId);
  }
}
