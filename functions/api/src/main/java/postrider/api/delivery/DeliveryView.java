package postrider.api.delivery;

import io.micronaut.serde.annotation.Serdeable;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import postrider.core.ErrorCode;
import postrider.core.delivery.Attempt;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.DeliveryStatus;
import postrider.core.delivery.State;
import postrider.service.ordering.Sequencer;
import postrider.service.resending.DeliveryDetails;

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
    DeliveryStatus status,
    int attemptCount,
    @Nullable Instant nextAttemptAt,
    @Nullable Instant lastAttemptAt,
    @Nullable Integer lastStatusCode,
    @Nullable ErrorCode lastErrorCode,
    Instant createdAt,
    @Nullable Instant deliveredAt,
    @Nullable Instant failedAt,
    boolean inLine,
    @Nullable String blockedBy,
    @Nullable String firstInLine,
    boolean canRetry,
    boolean canSkip) {
  static DeliveryView of(DeliveryDetails details) {
    Delivery delivery = details.delivery();
    Optional<Sequencer.Wait> wait = details.blockedBy();
    Optional<Attempt> last = delivery.lastAttempt();
    return new DeliveryView(
        delivery.id().toString(),
        delivery.id().endpoint().toString(),
        delivery.eventId().value(),
        delivery.eventType().value(),
        delivery.id().event().acceptedAt(),
        delivery.status(),
        delivery.attemptCount(),
        delivery.nextAttemptAt().orElse(null),
        last.map(Attempt::startedAt).orElse(null),
        last.map(attempt -> attempt.outcome().statusCode()).orElse(null),
        delivery.lastError().orElse(null),
        delivery.createdAt(),
        delivery.state() instanceof State.Delivered delivered ? delivered.at() : null,
        delivery.state() instanceof State.Failed failed ? failed.at() : null,
        details.inGroup(),
        wait.map(own -> own.ahead().toString()).orElse(null),
        wait.map(own -> own.first().toString()).orElse(null),
        details.canRetry(),
        details.canSkip());
  }
}
