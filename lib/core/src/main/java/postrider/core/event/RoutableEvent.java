package postrider.core.event;

import java.time.Instant;
import java.util.function.Supplier;
import postrider.core.Times;

/**
 * An event with the two times that decide who gets it. {@link Publication} describes them. An index
 * has neither, so this is always read from the event's own row.
 *
 * @param envelope decoded only for a content filter
 */
public record RoutableEvent(
    Event event, Instant sentAt, Instant occurredBy, Supplier<Envelope> envelope) {
  /**
   * Caps {@code occurredBy} at the acceptance. An event dated in the future could otherwise match
   * an endpoint that was created after its fan-out.
   */
  public RoutableEvent asAccepted() {
    return new RoutableEvent(
        event, sentAt, Times.earlier(occurredBy, event.key().acceptedAt()), envelope);
  }
}
