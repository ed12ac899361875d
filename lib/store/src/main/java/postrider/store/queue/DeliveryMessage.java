package postrider.store.queue;

import java.time.Instant;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.Source;
import postrider.core.event.Event;
import postrider.core.id.DeliveryId;
import postrider.core.id.EventId;
import postrider.core.id.ProjectId;
import postrider.runtime.json.Fields;

/**
 * Tells the sender to check a delivery. It names the attempt that it is for, so a stale message can
 * be dropped. All but fresh messages travel on the slow queue.
 *
 * @param first whether fan-out sent it, in which case the delivery may have no row yet and {@code
 *     due} is the time of fan-out
 */
public record DeliveryMessage(
    ProjectId project,
    DeliveryId delivery,
    EventId event,
    Instant due,
    Source source,
    boolean first) {

  /** Returns the message for the next attempt of a pending delivery. */
  public static DeliveryMessage of(Delivery delivery, Source source) {
    return new DeliveryMessage(
        delivery.project(),
        delivery.id(),
        delivery.eventId(),
        delivery.pending().dueAt(),
        source,
        false);
  }

  public static DeliveryMessage first(Event event, DeliveryId id, Source source, Instant now) {
    return new DeliveryMessage(event.project(), id, event.header().id(), now, source, true);
  }

  public static DeliveryMessage parse(String body) {
    Fields fields = Messages.read(body);
    return new DeliveryMessage(
        new ProjectId(fields.text("project")),
        DeliveryId.parse(fields.text("delivery")).orElseThrow(),
        new EventId(fields.text("event")),
        fields.time("due").orElseThrow(),
        source(fields),
        fields.flag("first").orElse(false));
  }

  private static Source source(Fields fields) {
    if (fields.flag("probe").orElseThrow()) {
      return Source.PROBE;
    }
    if (fields.flag("released").orElse(false)) {
      return Source.RELEASED;
    }
    return fields.flag("slow").orElseThrow() ? Source.SLOW : Source.FRESH;
  }

  boolean slow() {
    return source != Source.FRESH;
  }

  DeliveryMessage requeued() {
    Source next = source == Source.PROBE ? source : Source.SLOW;
    return new DeliveryMessage(project, delivery, event, due, next, first);
  }

  String body() {
    return Messages.start()
        .putUnlessNull("first", first ? true : null)
        .put("project", project)
        .put("delivery", delivery)
        .put("event", event)
        .put("due", due)
        .put("slow", slow())
        .put("probe", source == Source.PROBE)
        .put("released", source == Source.RELEASED)
        .toString();
  }
}
