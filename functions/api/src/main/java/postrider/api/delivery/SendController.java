package postrider.api.delivery;

import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Body;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.annotation.Status;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.Optional;
import postrider.api.access.Access;
import postrider.api.http.Routes;
import postrider.core.delivery.Delivery;
import postrider.core.id.DeliveryId;
import postrider.core.id.EndpointId;
import postrider.core.id.EventId;
import postrider.service.endpoint.Endpoints;
import postrider.service.resending.Resending;

@Controller("/projects/{projectId}/webhook-endpoints/{endpointId}")
@Routes
@Tag(name = "Deliveries")
record SendController(Resending resending, Endpoints endpoints) {
  /**
   * The body may be left out.
   *
   * @param after a delivered or skipped delivery of this event to this endpoint, to send it once
   *     more
   */
  record Sending(Optional<DeliveryId> after) {}

  /** Sends one event to the endpoint now. A repeat sends nothing, whoever makes it. */
  @Post("/events/{eventId}/send")
  @Status(HttpStatus.CREATED)
  DeliveryView sendEvent(
      Access.Manager access, String endpointId, String eventId, @Body Optional<Sending> body) {
    EndpointId id = endpoints.id(access.projectId(), endpointId);
    Delivery delivery =
        resending.send(
            access.projectId(), id, EventId.inPath(eventId), body.flatMap(Sending::after));
    access.auditLog().changed("delivery.send", delivery.id());
    return DeliveryView.of(resending.details(delivery));
  }
}
