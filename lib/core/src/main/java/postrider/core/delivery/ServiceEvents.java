package postrider.core.delivery;

import java.time.Instant;
import java.util.Optional;
import java.util.random.RandomGenerator;
import postrider.core.ErrorCode;
import postrider.core.endpoint.Endpoint;
import postrider.core.event.CatalogEntry;
import postrider.core.event.Envelope;
import postrider.core.event.EventHeader;
import postrider.core.event.EventMetadata;
import postrider.core.event.EventType;
import postrider.core.event.Resource;
import postrider.core.id.DeliveryId;
import postrider.core.id.EventId;
import postrider.core.json.Json;

/**
 * The events in which Postrider tells a project about its own deliveries and endpoints. Their data
 * repeats their type, because some endpoints receive only the data.
 */
public final class ServiceEvents {
  private ServiceEvents() {}

  /** Empty for the delivery of a service event, which must never cause another. */
  public static Optional<Envelope> about(
      Delivery delivery, EventType type, Instant now, RandomGenerator random) {
    if (delivery.eventType().isService()) {
      return Optional.empty();
    }
    Optional<Outcome> last = delivery.lastAttempt().map(Attempt::outcome);
    Json data =
        Json.object()
            .put("type", type)
            .put("deliveryId", delivery.id())
            .put("endpointId", delivery.id().endpoint())
            .put("eventId", delivery.eventId())
            .put("eventType", delivery.eventType())
            .put("attemptCount", delivery.attemptCount())
            .put("lastStatusCode", last.map(Outcome::statusCode).orElse(null))
            .put("lastErrorCode", delivery.lastError().map(ErrorCode::code).orElse(null));
    return Optional.of(about(delivery.id(), type, data, now, random));
  }

  /** Reports a gap in an ordering group. It has only the delivery's id, as the row may be gone. */
  public static Envelope expired(
      DeliveryId delivery, Optional<DeliveryId> next, Instant now, RandomGenerator random) {
    Json data =
        Json.object()
            .put("type", EventType.DELIVERY_EXPIRED)
            .put("deliveryId", delivery)
            .put("endpointId", delivery.endpoint())
            .put("nextDeliveryId", next.orElse(null));
    return about(delivery, EventType.DELIVERY_EXPIRED, data, now, random);
  }

  private static Envelope about(
      DeliveryId delivery, EventType type, Json data, Instant now, RandomGenerator random) {
    var resource = new Resource("webhook_delivery", delivery.toString());
    return Envelope.of(
        new EventHeader(EventId.random(random), type, 1, now, resource), data.toString());
  }

  /**
   * Leaves out the URL, which can hold a token, since the event goes to other endpoints and to the
   * operator.
   */
  public static Envelope about(
      Endpoint endpoint, EventType type, Instant now, RandomGenerator random) {
    Json data =
        Json.object()
            .put("type", type)
            .put("endpointId", endpoint.id())
            .put("name", endpoint.name());
    ErrorCode error = endpoint.health().lastError();
    if (type.equals(EventType.ENDPOINT_FAILING) && error != null) {
      data.put("failingSince", endpoint.health().since()).put("lastErrorCode", error.code());
    }
    var header = new EventHeader(EventId.random(random), type, 1, now, resourceOf(endpoint));
    return Envelope.of(header, data.toString());
  }

  /** A test event with a type's example, which only this endpoint gets. */
  public static Envelope sample(
      Endpoint endpoint, CatalogEntry type, Instant now, RandomGenerator random) {
    String example = type.exampleToSend();
    EventId id = EventId.random(random);
    var header =
        new EventHeader(
            id, type.name(), 1, now, resourceOf(endpoint), true, false, EventMetadata.NONE);
    return Envelope.of(header, example);
  }

  private static Resource resourceOf(Endpoint endpoint) {
    return new Resource("webhook_endpoint", endpoint.id().toString());
  }
}
