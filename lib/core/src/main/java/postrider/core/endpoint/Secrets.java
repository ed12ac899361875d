package postrider.core.endpoint;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import postrider.core.destination.ExtraHeaders;
import postrider.core.destination.Identity;
import postrider.core.signing.SigningSecret;

/**
 * The part of an endpoint that is stored encrypted.
 *
 * @param staged the next secret, during a rotation
 * @param activatesAt when the staged secret becomes the current one by itself
 * @param retiring secrets before the current one that still sign, each until its time
 */
public record Secrets(
    SigningSecret current,
    @Nullable SigningSecret staged,
    @Nullable Instant activatesAt,
    Map<SigningSecret, Instant> retiring,
    Identity identity) {
  /** The parts of the secrets that may be shown. They are stored unencrypted. */
  public record Hints(
      String secretPrefix,
      @Nullable String stagedSecretPrefix,
      @Nullable Instant activatesAt,
      List<String> headerNames,
      List<String> identityFields) {
    public static final Hints NONE = new Hints("", null, null, List.of(), List.of());

    public Hints at(Instant now) {
      return stagedSecretPrefix == null || activatesAt == null || now.isBefore(activatesAt)
          ? this
          : new Hints(stagedSecretPrefix, null, null, headerNames, identityFields);
    }
  }

  /**
   * The secrets in force at that time. Nothing is written when a secret becomes active, so readers
   * must call this.
   */
  public Secrets at(Instant now) {
    var left = new LinkedHashMap<>(retiring);
    left.values().removeIf(end -> !now.isBefore(end));
    return staged == null || activatesAt == null || now.isBefore(activatesAt)
        ? new Secrets(current, staged, activatesAt, left, identity)
        : new Secrets(staged, null, null, left, identity);
  }

  Secrets with(Identity other) {
    return new Secrets(current, staged, activatesAt, retiring, other);
  }

  public SigningSecret newest() {
    return requireNonNullElse(staged, current);
  }

  public List<SigningSecret> signing() {
    Stream<SigningSecret> newer = Stream.concat(Stream.of(current), Stream.ofNullable(staged));
    return Stream.concat(newer, retiring.keySet().stream()).toList();
  }

  public Hints hints() {
    return new Hints(
        current.prefix(),
        staged == null ? null : staged.prefix(),
        activatesAt,
        List.copyOf(headers().values().keySet()),
        identity.fieldNames());
  }

  public ExtraHeaders headers() {
    return identity.headers();
  }
}
