package postrider.core.event;

import java.time.Duration;
import java.time.Instant;
import postrider.core.Refusal;
import postrider.core.Times;

/**
 * An event that is to be stored. Every way of publishing makes one with {@link #checked}.
 *
 * @param sentAt when the publisher sent it. It is routed by the filters that endpoints had at that
 *     time
 * @param occurredBy the latest that it can have occurred, which is the time in its envelope unless
 *     that was written in whole seconds
 */
public record Publication(Envelope envelope, Instant sentAt, Instant occurredBy) {
  private static final Duration CLOCK_SKEW = Duration.ofMinutes(5);

  /** One of Postrider's own events. */
  public static Publication of(Envelope envelope) {
    Instant occurredAt = envelope.header().occurredAt();
    return new Publication(envelope, occurredAt, occurredAt);
  }

  /** Validates a publisher's event. A delay since it was sent does not change who gets it. */
  public static Publication checked(
      EventHeader given, boolean inWholeSeconds, String data, Instant sentAt, Instant now) {
    if (given.type().isService()) {
      throw Refusal.field(
          "type",
          "must not start with 'webhook_delivery.' or 'webhook_endpoint.': those are Postrider's own events.");
    }
    if (given.occurredAt().isAfter(now.plus(CLOCK_SKEW))) {
      String rule = "is more than 5 minutes in the future; it is now %s. Check its offset.";
      throw Refusal.field("occurredAt", rule.formatted(Times.format(now)));
    }
    Instant occurredAt = Times.earlier(given.occurredAt(), now);
    Envelope envelope =
        Envelope.of(
            new EventHeader(given.id(), given.type(), given.version(), occurredAt, given.resource())
                .with(given.metadata()),
            data);
    int size = envelope.bytes().length;
    if (size > Envelope.MAX_BYTES) {
      throw Refusal.tooLarge(
              "With this 'data' the envelope has %s bytes; the limit is %s. Send a link to large content."
                  .formatted(size, Envelope.MAX_BYTES))
          .about("data");
    }
    Instant sent = Times.earlier(sentAt, now);
    Instant last = Times.earlier(occurredAt.plusMillis(inWholeSeconds ? 999 : 0), sent);
    return new Publication(envelope, sent, Times.later(occurredAt, last));
  }

  public Publication with(OrderingPosition orderingPosition) {
    EventHeader header = envelope.header();
    EventHeader next = header.with(header.metadata().with(orderingPosition));
    return new Publication(
        new Envelope(next, envelope.head(), envelope.data()), sentAt, occurredBy);
  }
}
