package postrider.store.delivery;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.DeliveryStatus;
import postrider.core.event.EventType;
import postrider.core.id.EndpointId;
import postrider.core.id.EventId;
import postrider.core.id.ProjectId;
import postrider.store.list.ListSource;
import postrider.store.table.KeyRange;

/**
 * Which deliveries to list. The endpoint is as the caller spelt it: an unknown one has no
 * deliveries. The times are of the event's acceptance. *
 *
 * @param blocking only deliveries that have failed at least once, and block their ordering group
 */
public record DeliveryFilter(
    Optional<DeliveryStatus> status,
    Optional<String> endpointId,
    Optional<EventId> eventId,
    Optional<EventType> eventType,
    Optional<Instant> since,
    Optional<Instant> until,
    boolean blocking) {
  public DeliveryFilter(
      Optional<DeliveryStatus> status,
      Optional<String> endpointId,
      Optional<EventId> eventId,
      Optional<EventType> eventType,
      Optional<Instant> since,
      Optional<Instant> until) {
    this(status, endpointId, eventId, eventType, since, until, false);
  }

  /** Returns a filter with no time range. */
  public static DeliveryFilter of(Optional<DeliveryStatus> status, Optional<EndpointId> endpoint) {
    return new DeliveryFilter(
        status,
        endpoint.map(EndpointId::toString),
        Optional.empty(),
        Optional.empty(),
        Optional.empty(),
        Optional.empty());
  }

  String listOf(ProjectId project) {
    return ListSource.name(
        "deliveries#" + project,
        Map.of(
            "status",
            status.map(DeliveryStatus::code),
            "endpointId",
            endpointId,
            "eventId",
            eventId,
            "eventType",
            eventType,
            "since",
            since,
            "until",
            until,
            "blocking",
            blocking ? Optional.of("true") : Optional.empty()));
  }

  KeyRange range() {
    return KeyRange.between(since, until).and(IndexPartitions.POSITIONS);
  }

  boolean matches(Delivery delivery, Instant now) {
    return delivery.isServedAt(now)
        && (!blocking || (delivery.isInGroupAt(now) && delivery.lastError().isPresent()))
        && endpointId.map(delivery.id().endpoint().toString()::equals).orElse(true)
        && status.map(delivery.status()::equals).orElse(true)
        && eventType.map(delivery.eventType()::equals).orElse(true)
        && range().contains(delivery.id().digits());
  }
}
