package postrider.store.delivery;

import java.util.Optional;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.DeliveryId;
import postrider.core.delivery.DeliveryStatus;
import postrider.core.event.EventId;

/**
 * Which deliveries to list. The endpoint is as the caller spelt it: an unknown one has no
 * deliveries.
 */
public record DeliveryFilter(
    Optional<DeliveryStatus> status, Optional<String> endpointId, Optional<EventId> eventId) {
  boolean matches(DeliveryId id) {
    return endpointId.map(id.endpoint().toString()::equals).orElse(true);
  }

  boolean matches(Delivery delivery) {
    return matches(delivery.id()) && status.map(delivery.status()::equals).orElse(true);
  }
}
