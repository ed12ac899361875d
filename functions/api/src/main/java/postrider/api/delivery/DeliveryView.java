package postrider.api.delivery;

import io.micronaut.serde.annotation.Serdeable;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import postrider.core.ErrorCode;
import postrider.core.delivery.Attempt;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.State;
import postrider.service.ordering.Sequencer;
import postrider.service.resending.Resending;

/**
 * One event on its way to one endpoint.
 *
 * @param eventAcceptedAt the time by which deliveries are listed, filtered and counted
 * @param inLine whether later events of its resource wait for it
 * @param blockedBy while it is blocked, the delivery just ahead of it
 * @param firstInLine while it is blocked, the head of its ordering group: the delivery that may go
 *     now
 * @param canRetry whether a retry would be accepted now, and would bring an attempt forward
 * @param canSkip whether a skip would be accepted now, and would take it out of its ordering group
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
    @Nullable String firstInLine,
    boolean canRetry,
    boolean canSkip) {
  static DeliveryView of(Delivery delivery, Resending resending) {
    return of(delivery, resending, resending.retriable(delivery.project(), List.of(delivery)));
  }

  static DeliveryView of(Delivery delivery, Resending resending, Predicate<Delivery> retriable) {
    Sequencer sequencer = resending.sequencer();
    Optional<Sequencer.Wait> wait = sequencer.waitOf(delivery);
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
        delivery.isInGroupAt(sequencer.clock().instant()),
        wait.map(own -> own.ahead().toString()).orElse(null),
        wait.map(own -> own.first().toString()).orElse(null),
        retriable.test(delivery),
        resending.canSkip(delivery));
  }
}
