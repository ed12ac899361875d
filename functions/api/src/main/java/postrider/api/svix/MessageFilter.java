package postrider.api.svix;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import postrider.core.delivery.Delivery;
import postrider.core.event.Event;
import postrider.core.event.EventHeader;
import postrider.core.event.EventType;

/** The filters that all lists of messages and attempts have. */
record MessageFilter(
    List<String> types,
    Optional<String> channel,
    Optional<Instant> after,
    Optional<Instant> before,
    boolean withContent) {
  static final MessageFilter NONE =
      new MessageFilter(List.of(), Optional.empty(), Optional.empty(), Optional.empty(), true);

  static MessageFilter of(SvixCall call) {
    call.refuse("tag");
    return new MessageFilter(
        call.texts("event_types"),
        call.text("channel"),
        call.time("after"),
        call.time("before"),
        call.flag("with_content", true));
  }

  boolean takes(EventType type) {
    return types.isEmpty() || types.contains(type.value());
  }

  boolean takes(EventHeader event) {
    return takes(event.type())
        && channel.map(event.metadata().channels().names()::contains).orElse(true);
  }

  /** False if the event is a later one that reuses the id of the delivery's event. */
  boolean takes(Event event, Delivery delivery) {
    return event.key().equals(delivery.id().event()) && takes(event.header());
  }

  boolean covers(Instant time) {
    return after.map(time::isAfter).orElse(true) && before.map(time::isBefore).orElse(true);
  }

  /** The first time that it covers. */
  Optional<Instant> since() {
    return after.map(time -> time.plusMillis(1));
  }
}
