package postrider.core.endpoint;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import postrider.core.Refusal;
import postrider.core.destination.Identity;
import postrider.core.id.EndpointId;
import postrider.core.signing.Scheme;
import postrider.core.signing.SigningSecret;

/** An endpoint together with its secrets: what creating, changing and rotating work on. */
public record EndpointWithSecrets(Endpoint endpoint, Secrets secrets) {
  private static final int MAX_OLD_SECRETS = 10;

  public static EndpointWithSecrets create(EndpointSpec spec, Instant now, RandomGenerator random) {
    Scheme scheme = spec.options().signatureScheme();
    SigningSecret secret = spec.signingSecret().orElseGet(() -> scheme.generate(random));
    Identity identity = Identity.NONE.changed(spec.identity(), true, signatureHeader(spec));
    var secrets = new Secrets(secret, null, null, Map.of(), identity);
    return of(Endpoint.blank(EndpointId.random(random), now), spec, secrets);
  }

  public EndpointWithSecrets changed(EndpointSpec spec) {
    boolean sameServer = spec.target().isSameServerAs(endpoint.target());
    Identity next = secrets.identity().changed(spec.identity(), sameServer, signatureHeader(spec));
    return of(endpoint.active().copy(), spec, secrets.with(next));
  }

  private static EndpointWithSecrets of(
      EndpointBuilder endpoint, EndpointSpec spec, Secrets secrets) {
    endpoint.name(spec.name()).target(spec.target()).options(spec.options()).labels(spec.labels());
    return new EndpointWithSecrets(
        endpoint.hints(secrets.hints()).build().paused(spec.pauses()), secrets);
  }

  /** Stages the next secret, in place of any staged one. If none is given, it generates one. */
  public EndpointWithSecrets rotated(
      Optional<String> given, @Nullable Instant activatesAt, RandomGenerator random) {
    Scheme scheme = endpoint.options().signatureScheme();
    SigningSecret next = given.map(scheme::imported).orElseGet(() -> scheme.generate(random));
    return with(secrets.current(), next, activatesAt, secrets.retiring());
  }

  /**
   * Like {@link #rotated}, but an already staged secret is in use, so it becomes the current one.
   * Each earlier secret keeps signing until its own end time.
   */
  public EndpointWithSecrets rotatedWithOverlap(
      Optional<String> given, Instant activatesAt, RandomGenerator random) {
    if (secrets.staged() == null) {
      return rotated(given, activatesAt, random);
    }
    var retiring = new LinkedHashMap<>(secrets.retiring());
    retiring.put(secrets.current(), requireNonNullElse(secrets.activatesAt(), activatesAt));
    if (retiring.size() >= MAX_OLD_SECRETS) {
      String why = "The endpoint still signs with %s earlier secrets. Wait until one has ended.";
      throw Refusal.conflict("limit_reached", why.formatted(MAX_OLD_SECRETS));
    }
    return with(secrets.staged(), null, null, retiring).rotated(given, activatesAt, random);
  }

  /** Activates the staged secret. If a prefix is given, it must be that secret's. */
  public EndpointWithSecrets activated(Optional<String> stagedPrefix) {
    if (secrets.staged() == null) {
      throw Refusal.conflict("no_staged_secret", "No secret is staged. Call rotate-secret first.");
    }
    if (!stagedPrefix.map(secrets.staged().prefix()::equals).orElse(true)) {
      throw Refusal.conflict(
          "staged_secret_changed",
          "The staged secret is not the one that 'stagedSecretPrefix' names: somebody has rotated it since. Rotate again, and give the receiver that secret.");
    }
    return with(secrets.staged(), null, null, Map.of());
  }

  private EndpointWithSecrets with(
      SigningSecret current,
      @Nullable SigningSecret staged,
      @Nullable Instant activatesAt,
      Map<SigningSecret, Instant> retiring) {
    var next = new Secrets(current, staged, activatesAt, retiring, secrets.identity());
    return new EndpointWithSecrets(endpoint.copy().hints(next.hints()).build(), next);
  }

  private static String signatureHeader(EndpointSpec spec) {
    return spec.options().signer().customHeader().orElse("");
  }
}
