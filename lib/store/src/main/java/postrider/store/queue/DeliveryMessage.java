package postrider.store.queue;

import java.time.Instant;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.Source;
import postrider.core.event.Event;
import postrider.core.id.DeliveryId;
import postrider.core.id.EventId;
import postrider.core.id.ProjectId;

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

  /** The message's JSON. Every format has {@code slow} and {@code probe}, so they are required. */
  private record Body(
      boolean first,
      ProjectId project,
      String delivery,
      EventId event,
      Instant due,
      Boolean slow,
      Boolean probe,
      boolean released) {
    Source source() {
      if (probe || released) {
        return probe ? Source.PROBE : Source.RELEASED;
      }
      return slow ? Source.SLOW : Source.FRESH;
    }
  }

  /** Returns the message for the next attempt of a pending delivery. */
  public static DeliveryMessage of(Delivery delivery, Source source) {
    Instant due = delivery.scheduled().dueAt();
    return new DeliveryMessage(
        delivery.project(), delivery.id(), delivery.eventId(), due, source, false);
  }

  public static DeliveryMessage first(Event event, DeliveryId id, Source source, Instant now) {
    return new DeliveryMessage(event.project(), id, event.header().id(), now, source, true);
  }

  public static DeliveryMessage parse(String text) {
    Body body = Messages.read(text, Body.class);
    DeliveryId delivery = DeliveryId.parse(body.delivery).orElseThrow();
    return new DeliveryMessage(
        body.project, delivery, body.event, body.due, body.source(), body.first);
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
