package postrider.store.delivery;

import static java.util.Map.entry;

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
 * deliveries. The times are of the event's acceptance.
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
  public static DeliveryFilter of(
      EndpointId endpoint,
      Optional<DeliveryStatus> status,
      Optional<Instant> since,
      Optional<Instant> until) {
    Optional<String> id = Optional.of(endpoint.toString());
    return new DeliveryFilter(status, id, Optional.empty(), Optional.empty(), since, until, false);
  }

  String listOf(ProjectId project) {
    return ListSource.name(
        "deliveries#" + project,
        Map.ofEntries(
            entry("status", status.map(DeliveryStatus::code)),
            entry("endpointId", endpointId),
            entry("eventId", eventId),
            entry("eventType", eventType),
            entry("since", since),
            entry("until", until),
            entry("blocking", blocking ? Optional.of("true") : Optional.empty())));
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
