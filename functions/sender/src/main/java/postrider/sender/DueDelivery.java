package postrider.sender;

import java.util.Optional;
import postrider.core.ErrorCode;
import postrider.core.delivery.Delivery;
import postrider.core.id.EndpointId;
import postrider.service.routing.ContentEvaluator;
import postrider.store.delivery.DeliveryLoader;
import postrider.store.endpoint.StoredEndpoint;
import postrider.store.queue.DeliveryMessage;

/** A message whose delivery is due. */
record DueDelivery(
    DeliveryMessage message,
    DeliveryLoader.DeliveryContext context,
    StoredEndpoint endpoint,
    boolean filteredOut) {
  static DueDelivery of(DeliveryMessage message, DeliveryLoader.DeliveryContext context) {
    StoredEndpoint endpoint = context.endpoint().get();
    Delivery delivery = context.stored().delivery();
    boolean filteredOut =
        delivery.orderingKey() != null
            && delivery.attempts().isEmpty()
            && endpoint.endpoint().options().filter() != null
            && !context.erased()
            && context
                .envelope()
                .get()
                .filter(
                    envelope -> ContentEvaluator.failsDeferredFilter(endpoint.endpoint(), envelope))
                .isPresent();
    return new DueDelivery(message, context, endpoint, filteredOut);
  }

  /**
   * Returns why the delivery must never be sent. This applies even if its endpoint is paused,
   * suspended or over a limit.
   */
  Optional<ErrorCode> aborted() {
    if (endpoint.endpoint().isDeleted()) {
      return Optional.of(ErrorCode.ENDPOINT_DELETED);
    }
    if (filteredOut) {
      return Optional.of(ErrorCode.SKIPPED);
    }
    return context.erased() ? Optional.of(ErrorCode.EVENT_ERASED) : Optional.empty();
  }

  EndpointId endpointId() {
    return message.delivery().endpoint();
  }
}
