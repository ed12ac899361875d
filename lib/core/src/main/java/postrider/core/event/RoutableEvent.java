package postrider.core.event;

import java.time.Instant;
import java.util.function.Supplier;
import postrider.core.Times;

/**
 * An event with the two times that decide who gets it. {@link Publication} describes them. An index
 * has neither, so an arrival is only ever read from the event's own row.
 *
 * @param envelope decoded only for a content filter
 */
public record RoutableEvent(
    Event event, Instant sentAt, Instant occurredBy, Supplier<Envelope> envelope) {
  /** An endpoint made since can be eligible for an event of the future, but fan-out was first. */
  public RoutableEvent asAccepted() {
    return new RoutableEvent(
        event, sentAt, Times.earlier(occurredBy, event.key().acceptedAt()), envelope);
  }
}
