package postrider.api.delivery;

import io.micronaut.serde.annotation.Serdeable;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import postrider.core.delivery.Attempt;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.ErrorCode;
import postrider.core.delivery.State;
import postrider.service.Order;

/**
 * One event on its way to one endpoint.
 *
 * @param eventAcceptedAt the time by which deliveries are listed, filtered and counted
 * @param inLine whether later events of its resource wait for it
 * @param blockedBy the delivery just ahead of it, while it waits for that
 * @param firstInLine the delivery whose turn it then is
 */
@Serdeable.Serializable
@Schema(name = "Delivery")
record DeliveryView(
    String id,
    String endpointId,
    String eventId,
    String eventType,
    Instant eventAcceptedAt,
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
    @Nullable Instant failedAt,
    boolean inLine,
    @Nullable String blockedBy,
    @Nullable String firstInLine) {
  static DeliveryView of(Delivery delivery, Order order) {
    Optional<Order.Wait> wait = order.waitOf(delivery);
    Optional<Attempt> last = delivery.lastAttempt();
    return new DeliveryView(
        delivery.id().toString(),
        delivery.id().endpoint().toString(),
        delivery.eventId().value(),
        delivery.eventType().value(),
        delivery.id().event().acceptedAt(),
        delivery.status().code(),
        delivery.attemptCount(),
        delivery.nextAttemptAt().orElse(null),
        last.map(Attempt::startedAt).orElse(null),
        last.map(attempt -> attempt.outcome().statusCode()).orElse(null),
        delivery.lastError().map(ErrorCode::code).orElse(null),
        delivery.createdAt(),
        delivery.state() instanceof State.Delivered delivered ? delivered.at() : null,
        delivery.state() instanceof State.Failed failed ? failed.at() : null,
        delivery.isInLineAt(order.clock().instant()),
        wait.map(own -> own.ahead().toString()).orElse(null),
        wait.map(own -> own.first().toString()).orElse(null));
  }
}
