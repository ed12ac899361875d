package postrider.service.pull;

import static java.util.Objects.requireNonNull;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import postrider.core.ErrorCode;
import postrider.core.Refusal;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.SignedPayload;
import postrider.core.delivery.State;
import postrider.core.delivery.Transition;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.EndpointWithSecrets;
import postrider.core.event.Envelope;
import postrider.core.id.DeliveryId;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.runtime.Parallel;
import postrider.runtime.settings.Settings;
import postrider.service.delivery.Transitions;
import postrider.service.endpoint.HealthTracker;
import postrider.service.ordering.Sequencer;
import postrider.service.routing.ContentEvaluator;
import postrider.store.admission.RateLimits;
import postrider.store.backlog.Backlog;
import postrider.store.delivery.DeliveryStore;
import postrider.store.delivery.StoredDelivery;
import postrider.store.endpoint.EndpointStore;
import postrider.store.endpoint.StoredEndpoint;
import postrider.store.erasure.ErasedEvents;
import postrider.store.event.StoredEvent;

/** Hands out the deliveries in a pull endpoint's backlog, and records their acknowledgements. */
@Singleton
public record Pulling(
    EndpointStore endpoints,
    Backlog backlog,
    DeliveryStore store,
    ErasedEvents events,
    RateLimits rateLimits,
    Transitions transitions,
    Sequencer sequencer,
    HealthTracker health,
    Parallel parallel,
    Settings settings,
    Clock clock) {
  /** A function's reply may have 6 MB, in which a body is escaped twice. */
  private static final int MAX_BYTES = 1 << 20;

  /** Payloads are large, so only this many are read at a time. */
  private static final int READ_TOGETHER = 20;

  /** A delivery, with the payload that a POST would carry. */
  public record Item(DeliveryId id, SignedPayload payload) {}

  /**
   * Leases roughly the oldest deliveries. It reads more than the limit, because the index lags and
   * others may be pulling too.
   */
  public List<Item> pull(ProjectId project, EndpointId id, int limit, Duration lease) {
    StoredEndpoint endpoint = load(project, id);
    List<StoredDelivery> offered =
        endpoint.endpoint().hold() != null
            ? List.of()
            : backlog.oldest(project, id, 2 * limit + READ_TOGETHER).stream()
                .filter(one -> one.delivery().state() instanceof State.Backlogged)
                .toList();
    Integer rate = endpoint.endpoint().options().rateLimitPerSecond();
    int wanted =
        rate == null || offered.isEmpty()
            ? limit
            : rateLimits.take(project, id, rate, Math.min(limit, offered.size()));
    var items = new ArrayList<Item>();
    int room = MAX_BYTES;
    while (!offered.isEmpty() && items.size() < wanted && room > 0) {
      int count = Math.min(READ_TOGETHER, wanted - items.size());
      List<StoredDelivery> next = offered.stream().limit(count).toList();
      offered = offered.subList(next.size(), offered.size());
      var found =
          events.findAll(project, next.stream().map(one -> one.delivery().eventId()).toList());
      EndpointWithSecrets to = endpoint.withSecrets();
      var payloads = new HashMap<DeliveryId, SignedPayload>();
      for (int i = 0; i < next.size() && room > 0; i++) {
        StoredDelivery one = next.get(i);
        Optional<SignedPayload> payload = payload(one, to, found.apply(one.delivery().eventId()));
        payload.ifPresent(made -> payloads.put(one.delivery().id(), made));
        room -= payload.map(made -> made.body().length).orElse(0);
      }

      transitions
          .performAll(
              next.stream().filter(one -> payloads.containsKey(one.delivery().id())).toList(),
              one -> one.pulled(clock.instant(), lease, settings.delivery()).map(Transition::to))
          .saved()
          .forEach(one -> items.add(new Item(one.id(), requireNonNull(payloads.get(one.id())))));
    }
    return items;
  }

  /** Ignores deliveries that are finished or gone, so that a repeat does no harm. */
  public void acknowledge(ProjectId project, EndpointId id, List<DeliveryId> ids) {
    Endpoint endpoint = load(project, id).endpoint();
    for (DeliveryId one : ids) {
      if (!one.endpoint().equals(id)) {
        throw Refusal.field("deliveryIds", "has " + one + ", which is another endpoint's.");
      }
    }

    List<StoredDelivery> read = store.findAll(project, ids.stream().distinct().toList());
    // Any refusal comes before the first write.
    List<Delivery> open = read.stream().flatMap(one -> acknowledged(one).stream()).toList();
    parallel.each(read, this::acknowledge);
    if (!open.isEmpty()) {
      health.succeeded(project, endpoint);
    }
  }

  private Optional<Delivery> acknowledged(StoredDelivery read) {
    return read.delivery().acknowledged(clock.instant(), settings.delivery());
  }

  private void acknowledge(StoredDelivery read) {
    Delivery delivery = read.delivery();
    Optional<Delivery> next = acknowledged(read);
    if (next.isEmpty()) {
      sequencer.advanceGroup(delivery);
    } else if (!sequencer.finish(read, next.get())) {
      store.find(delivery.project(), delivery.id()).ifPresent(this::acknowledge);
    }
  }

  /** If there is nothing to hand out, this fails the delivery and returns empty. */
  private Optional<SignedPayload> payload(
      StoredDelivery read, EndpointWithSecrets to, Optional<StoredEvent> found) {
    Delivery delivery = read.delivery();
    Instant now = clock.instant();
    Optional<Envelope> envelope =
        found
            .filter(one -> one.event().key().equals(delivery.id().event()))
            .map(StoredEvent::envelope);
    ErrorCode cause = envelope.isEmpty() ? ErrorCode.EVENT_EXPIRED : ErrorCode.EVENT_ERASED;
    if (envelope.filter(one -> !one.header().erased()).isPresent()) {
      try {
        return Optional.of(
            ContentEvaluator.payload(
                delivery.id(), to, envelope.get(), settings.headerPrefix(), now));
      } catch (SignedPayload.Undeliverable e) {
        cause = e.error();
      }
    }
    sequencer.finish(read, delivery.givenUp(cause, now, settings.delivery()));
    return Optional.empty();
  }

  private StoredEndpoint load(ProjectId project, EndpointId id) {
    StoredEndpoint found =
        endpoints.load(project, id).orElseThrow(() -> Refusal.notFound("endpoint"));
    var unused = found.endpoint().pulled();
    return found;
  }
}
