package postrider.store.delivery;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import postrider.core.delivery.Delivery;
import postrider.core.event.Envelope;
import postrider.core.id.DeliveryId;
import postrider.store.endpoint.EndpointRows;
import postrider.store.endpoint.StoredEndpoint;
import postrider.store.erasure.ErasedEvents;
import postrider.store.event.EventRows;
import postrider.store.queue.DeliveryMessage;
import postrider.store.table.Batches;
import postrider.store.table.ControlTable;
import postrider.store.table.DeliveryTable;
import postrider.store.table.EventTable;
import postrider.store.table.Row;
import postrider.store.table.RowKey;

/** Loads every row that a batch of messages needs in one consistent call, with no cache. */
@Singleton
public record DeliveryLoader(
    DeliveryTable deliveries,
    EventTable events,
    ControlTable control,
    EndpointRows endpoints,
    ErasedEvents erased,
    Batches batches,
    Clock clock) {

  /**
   * A delivery with its endpoint and envelope, which are decoded only if it is to be sent.
   *
   * @param envelope empty if the event is gone
   * @param erased also true if an erasure covers the event and its purge has not reached it yet
   * @param readAt a time no later than the start of the read
   */
  public record DeliveryContext(
      StoredDelivery stored,
      Supplier<StoredEndpoint> endpoint,
      Supplier<Optional<Envelope>> envelope,
      boolean erased,
      Instant readAt) {}

  /** The returned function gives nothing for a message whose delivery or project is gone. */
  public Function<DeliveryMessage, Optional<DeliveryContext>> load(List<DeliveryMessage> messages) {
    Instant now = clock.instant();
    var keys = new ArrayList<RowKey>();
    for (DeliveryMessage message : messages) {
      if (mayHaveRow(message, now)) {
        keys.add(deliveryKey(message));
      }
      keys.addAll(
          List.of(endpointKey(message), eventKey(message), control.projectKey(message.project())));
    }
    var rows = batches.get(keys);
    return message ->
        rows.apply(control.projectKey(message.project()))
            .filter(ControlTable::isLiveProject)
            .flatMap(project -> deliveryContext(message, project, rows, now));
  }

  /** A recent first message rarely has a row. If it has one, the conditional create finds it. */
  private static boolean mayHaveRow(DeliveryMessage message, Instant now) {
    return !message.first() || now.isAfter(message.due().plus(Manifests.RECONCILED_AFTER));
  }

  private Optional<DeliveryContext> deliveryContext(
      DeliveryMessage message, Row project, Function<RowKey, Optional<Row>> rows, Instant now) {
    DeliveryId id = message.delivery();
    Supplier<Optional<Row>> event =
        () -> rows.apply(eventKey(message)).filter(row -> EventRows.isOf(row, id.event()));
    Optional<StoredDelivery> stored = rows.apply(deliveryKey(message)).map(DeliveryRows::stored);
    if (stored.isEmpty() && message.first()) {
      stored =
          event
              .get()
              .map(EventRows::event)
              .filter(it -> it.takesDeliveriesAt(now))
              .map(it -> StoredDelivery.unwritten(it, Delivery.fromFanOut(it, id.endpoint(), now)));
    }
    if (stored.isEmpty()) {
      return Optional.empty();
    }
    Supplier<StoredEndpoint> endpoint =
        () -> endpoints.forSending(project, endpointRow(message, rows));
    Supplier<Optional<Envelope>> envelope = () -> event.get().map(EventRows::envelope);
    boolean isErased =
        event.get().filter(row -> erased.isErased(Optional.of(project), row)).isPresent();
    return Optional.of(new DeliveryContext(stored.get(), endpoint, envelope, isErased, now));
  }

  private Row endpointRow(DeliveryMessage message, Function<RowKey, Optional<Row>> rows) {
    String missing = "A pending delivery needs the missing row of " + message.delivery().endpoint();
    return rows.apply(endpointKey(message)).orElseThrow(() -> new IllegalStateException(missing));
  }

  private RowKey deliveryKey(DeliveryMessage message) {
    return DeliveryRows.key(deliveries, message.project(), message.delivery());
  }

  private RowKey endpointKey(DeliveryMessage message) {
    return endpoints.key(message.project(), message.delivery().endpoint());
  }

  private RowKey eventKey(DeliveryMessage message) {
    return EventRows.key(events, message.project(), message.event());
  }
}
