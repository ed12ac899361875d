package postrider.core.endpoint;

import io.soabase.recordbuilder.core.RecordBuilder;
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
@RecordBuilder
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
      OptionsBuilder.builder()
          .bodyFormat(BodyFormat.ENVELOPE)
          .signatureScheme(Scheme.TIMESTAMPED)
          .channels(Channels.NONE)
          .build();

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

  /**
   * The options that a deleted endpoint keeps. They tell its purge whether to look for ordering
   * groups or replies.
   */
  Options blank() {
    return NONE.copy().captureResponseBody(captureResponseBody).ordering(ordering).build();
  }

  /** Removes the template, and everything else that only shapes a request. */
  public Options forRouting() {
    OptionsBuilder kept = blank().copy().eventTypes(eventTypes).channels(channels);
    return kept.muted(muted).filter(filter).build();
  }

  /** Removes the filter. Nobody can then tell which events passed it, so no event matches. */
  public Options withoutFilter() {
    return forRouting().copy().muted(muted || filter != null).filter(null).build();
  }

  /** Sets the options that every Svix endpoint has. */
  public Options likeSvix() {
    return copy()
        .captureResponseBody(true)
        .bodyFormat(BodyFormat.DATA)
        .signatureScheme(Scheme.SVIX)
        .bodySignature(null)
        .build();
  }

  public OptionsBuilder copy() {
    return OptionsBuilder.builder(this);
  }
}
