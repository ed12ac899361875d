package postrider.core.endpoint;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import postrider.core.event.Channels;
import postrider.core.event.EventHeader;
import postrider.core.signing.BodySigner;
import postrider.core.signing.Scheme;
import postrider.core.signing.Signer;

/**
 * What an endpoint has opted into, apart from what is secret.
 *
 * @param filter an event pattern, as JSON
 * @param template the body, as JSON, in place of what the body format gives
 * @param bodySignature null unless the signature scheme is {@code body}
 */
public record Options(
    @Nullable EventTypes eventTypes,
    @Nullable Integer rateLimitPerSecond,
    boolean captureResponseBody,
    boolean circuitBreaker,
    BodyFormat bodyFormat,
    Scheme signatureScheme,
    boolean muted,
    Channels channels,
    @Nullable String filter,
    @Nullable String template,
    @Nullable Ordering ordering,
    @Nullable BodySigner bodySignature) {
  public static final Options NONE =
      new Options(
          null,
          null,
          false,
          false,
          BodyFormat.ENVELOPE,
          Scheme.TIMESTAMPED,
          false,
          Channels.NONE,
          null,
          null,
          null,
          null);
  public static final int MAX_RATE = 500;

  /** What a request's body is. */
  public enum BodyFormat {
    ENVELOPE,
    /** The event's {@code data} alone. */
    DATA
  }

  /** What the events that wait for each other have in common. */
  public enum Ordering {
    RESOURCE
  }

  /** With no patterns, as with {@code *}, every published event matches. */
  public Optional<Exclusion> mismatch(EventHeader event) {
    if (eventTypes == null ? event.type().isService() : !eventTypes.matches(event.type())) {
      return Optional.of(Exclusion.EVENT_TYPES);
    }
    return channels.admit(event.metadata().channels())
        ? Optional.empty()
        : Optional.of(Exclusion.CHANNELS);
  }

  public Signer signer() {
    return bodySignature == null ? signatureScheme.signer() : bodySignature;
  }

  /** Sets the options that every Svix endpoint has. */
  public Options likeSvix() {
    return new Options(
        eventTypes,
        rateLimitPerSecond,
        true,
        circuitBreaker,
        BodyFormat.DATA,
        Scheme.SVIX,
        muted,
        channels,
        filter,
        template,
        ordering,
        null);
  }

  /**
   * A deleted endpoint's options. They tell its purge whether to look for ordering groups or
   * replies.
   */
  Options blank() {
    return NONE.only(false, null, captureResponseBody, ordering);
  }

  /** Removes the template, and everything else that only shapes a request. */
  public Options forRouting() {
    return only(muted, filter, captureResponseBody, ordering);
  }

  /** Removes the filter. Nobody can then tell which events passed it, so no event matches. */
  public Options withoutFilter() {
    return only(muted || filter != null, null, captureResponseBody, ordering);
  }

  private Options only(
      boolean isMuted, @Nullable String ownFilter, boolean captures, @Nullable Ordering order) {
    return new Options(
        eventTypes,
        null,
        captures,
        false,
        NONE.bodyFormat,
        NONE.signatureScheme,
        isMuted,
        channels,
        ownFilter,
        null,
        order,
        null);
  }

  /** Removes the options that apply only to HTTP requests. */
  public Options withoutHttpOptions(boolean keepsBreaker) {
    return new Options(
        eventTypes,
        rateLimitPerSecond,
        false,
        circuitBreaker && keepsBreaker,
        bodyFormat,
        signatureScheme,
        muted,
        channels,
        filter,
        template,
        ordering,
        bodySignature);
  }
}
