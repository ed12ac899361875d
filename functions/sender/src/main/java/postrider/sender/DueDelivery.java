package postrider.sender;

import static postrider.service.routing.ContentEvaluator.failsDeferredFilter;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import postrider.core.ErrorCode;
import postrider.core.admission.AdmissionPolicy;
import postrider.core.delivery.Delivery;
import postrider.core.endpoint.Endpoint;
import postrider.core.event.Envelope;
import postrider.store.delivery.DeliveryLoader.DeliveryContext;
import postrider.store.delivery.StoredDelivery;
import postrider.store.endpoint.StoredEndpoint;
import postrider.store.queue.DeliveryMessage;

/**
 * A message whose delivery is due, with what the sender has read for it.
 *
 * @param envelope empty if the event is gone
 * @param abortCause why the delivery must never be sent. This applies even if its endpoint is
 *     paused, suspended or over a limit
 */
record DueDelivery(
    DeliveryMessage message,
    StoredDelivery stored,
    StoredEndpoint storedEndpoint,
    Supplier<Optional<Envelope>> envelope,
    Instant readAt,
    @Nullable ErrorCode abortCause) {
  static DueDelivery of(DeliveryMessage message, DeliveryContext read) {
    StoredEndpoint endpoint = read.endpoint().get();
    ErrorCode abortCause = abortCause(read, endpoint.endpoint());
    return new DueDelivery(
        message, read.stored(), endpoint, read.envelope(), read.readAt(), abortCause);
  }

  private static @Nullable ErrorCode abortCause(DeliveryContext read, Endpoint to) {
    if (to.isDeleted()) {
      return ErrorCode.ENDPOINT_DELETED;
    }
    if (read.erased()) {
      return ErrorCode.EVENT_ERASED;
    }
    Delivery delivery = read.stored().delivery();
    boolean filteredOut =
        delivery.orderingKey() != null
            && delivery.attempts().isEmpty()
            && to.options().filter() != null
            && read.envelope().get().stream().anyMatch(one -> failsDeferredFilter(to, one));
    return filteredOut ? ErrorCode.SKIPPED : null;
  }

  Delivery delivery() {
    return stored.delivery();
  }

  Endpoint endpoint() {
    return storedEndpoint.endpoint();
  }

  AdmissionPolicy admission() {
    return storedEndpoint.admission();
  }

  static List<DeliveryMessage> messagesOf(List<DueDelivery> due) {
    return due.stream().map(DueDelivery::message).toList();
  }
}
