package postrider.sweeper.job;

import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import postrider.core.delivery.Delivery;
import postrider.runtime.Parallel;
import postrider.store.delivery.DeliveryStore;
import postrider.store.delivery.StoredDelivery;
import postrider.store.queue.DeliveryMessage;
import postrider.store.queue.DeliveryQueue;

/** Saves deliveries that a job has made due, and queues them behind fresh events. */
@Singleton
final class Dispatch {
  private final DeliveryStore deliveries;
  private final DeliveryQueue queue;
  private final Parallel parallel;

  Dispatch(DeliveryStore deliveries, DeliveryQueue queue, Parallel parallel) {
    this.deliveries = deliveries;
    this.queue = queue;
    this.parallel = parallel;
  }

  /** Applies a change to each delivery for which it is not empty. Returns how many were saved. */
  int change(List<StoredDelivery> read, Function<Delivery, Optional<Delivery>> change) {
    return send(
        read,
        stored ->
            change
                .apply(stored.delivery())
                .flatMap(next -> deliveries.save(stored, next))
                .map(saved -> DeliveryMessage.of(saved.delivery(), true)));
  }

  /** Does the writes side by side. If one throws, the others' messages are still sent. */
  <T> int send(List<T> items, Function<T, Optional<DeliveryMessage>> write) {
    Queue<DeliveryMessage> messages = new ConcurrentLinkedQueue<>();
    try {
      parallel.each(items, item -> write.apply(item).ifPresent(messages::add));
    } catch (RuntimeException e) {
      queue.send(List.copyOf(messages));
      throw e;
    }
    queue.send(List.copyOf(messages));
    return messages.size();
  }
}
