package postrider.api.delivery;

import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Body;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.annotation.Status;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import postrider.api.access.Access;
import postrider.api.http.Routes;
import postrider.core.Refusal;
import postrider.core.delivery.Delivery;
import postrider.core.id.DeliveryId;
import postrider.core.id.EventId;
import postrider.runtime.json.Fields;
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
  record Sending(@Nullable String after) {}

  /** Sends one event to the endpoint now. A repeat sends nothing, whoever makes it. */
  @Post("/events/{eventId}/send")
  @Status(HttpStatus.CREATED)
  DeliveryView sendEvent(
      Access.Manager access,
      String endpointId,
      String eventId,
      @Body @Schema(implementation = Sending.class) Optional<Fields> body) {
    Optional<DeliveryId> after =
        body.flatMap(fields -> fields.only("after").optionalText("after"))
            .map(
                text ->
                    DeliveryId.parse(text)
                        .orElseThrow(() -> Refusal.field("after", "must be a delivery's id.")));

    Delivery delivery =
        resending.send(
            access.projectId(),
            endpoints.id(access.projectId(), endpointId),
            EventId.parse(eventId).orElseThrow(() -> Refusal.notFound("event")),
            after);
    access.auditLog().changed("delivery.send", delivery.id());
    return DeliveryView.of(delivery, resending);
  }
}
