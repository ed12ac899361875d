package postrider.core.event;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What is kept with an event, and is not in its envelope.
 *
 * @param reference the publisher's own id for it, from which the event id is derived
 * @param call a hash of the key of the call that published it; set only with a reference
 * @param retention how long its publisher wants its data kept, if that is shorter than the default
 * @param orderingPosition only in a project that has had an ordered endpoint
 */
public record EventMetadata(
    Channels channels,
    @Nullable String reference,
    @Nullable String call,
    @Nullable Duration retention,
    @Nullable OrderingPosition orderingPosition) {
  public static final EventMetadata NONE = of(Channels.NONE);

  public static EventMetadata of(Channels channels) {
    return new EventMetadata(channels, null, null, null, null);
  }

  public EventMetadata with(@Nullable OrderingPosition other) {
    return new EventMetadata(channels, reference, call, retention, other);
  }
}
