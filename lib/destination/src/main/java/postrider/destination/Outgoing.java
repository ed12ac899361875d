package postrider.destination;

import static java.nio.charset.StandardCharsets.UTF_8;

import postrider.core.delivery.Delivery;
import postrider.core.delivery.SignedPayload;
import postrider.core.endpoint.EndpointWithSecrets;
import postrider.core.event.EventHeader;

/** A delivery that is signed, and ready to be sent. */
public record Outgoing(
    Delivery delivery,
    EventHeader event,
    EndpointWithSecrets to,
    SignedPayload payload,
    AttemptContext context) {
  public String body() {
    return new String(payload.body(), UTF_8);
  }
}
