package postrider.api.delivery;

import io.micronaut.serde.annotation.Serdeable;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.State;

/** One event on its way to one endpoint. */
@Serdeable.Serializable
@Schema(name = "Delivery")
record DeliveryView(
    String id,
    String endpointId,
    String eventId,
    String eventType,
    @Schema(
            type = "string",
            allowableValues = {"pending", "delivered", "failed"})
        String status,
    int attemptCount,
    @Nullable Instant nextAttemptAt,
    @Nullable Instant lastAttemptAt,
    @Nullable Integer lastStatusCode,
    @Nullable String lastErrorCode,
    Instant createdAt,
    @Nullable Instant deliveredAt,
    @Nullable Instant failedAt) {
  static DeliveryView of(Delivery delivery) {
    Optional<AttemptView> last = delivery.lastAttempt().map(AttemptView::of);
    return new DeliveryView(
        delivery.id().toString(),
        delivery.id().endpoint().toString(),
        delivery.eventId().value(),
        delivery.eventType().value(),
        delivery.status().code(),
        delivery.attemptCount(),
        delivery.state() instanceof State.Pending pending ? pending.nextAttemptAt() : null,
        last.map(AttemptView::startedAt).orElse(null),
        last.map(AttemptView::statusCode).orElse(null),
        last.map(AttemptView::errorCode).orElse(null),
        delivery.createdAt(),
        delivery.state() instanceof State.Delivered delivered ? delivered.at() : null,
        delivery.state() instanceof State.Failed failed ? failed.at() : null);
  }
}
