package postrider.service.delivery;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import postrider.core.Refusal;
import postrider.core.delivery.Delivery;
import postrider.core.event.Event;
import postrider.core.event.RoutableEvent;
import postrider.core.id.DeliveryId;
import postrider.core.id.EndpointId;
import postrider.core.id.EventId;
import postrider.core.id.EventKey;
import postrider.core.id.ProjectId;
import postrider.service.routing.Router;
import postrider.store.UnreadableRow;
import postrider.store.delivery.DeliveryFilter;
import postrider.store.delivery.DeliveryLists;
import postrider.store.delivery.DeliveryStore;
import postrider.store.delivery.StoredDelivery;
import postrider.store.endpoint.EndpointCache;
import postrider.store.event.EventStore;
import postrider.store.job.JobStore;
import postrider.store.list.ListPage;
import postrider.store.list.PageRequest;

/**
 * Reads deliveries. One whose first attempt is still in a queue has no row, so it is worked out by
 * routing its event.
 */
@Singleton
public record Deliveries(
    DeliveryStore store,
    DeliveryLists lists,
    EventStore events,
    JobStore jobs,
    EndpointCache endpoints,
    Clock clock) {
  /** After this long Lambda has given up on the event's batch, and a repair writes the rows. */
  private static final Duration OWED_FOR = Duration.ofHours(1);

  public StoredDelivery get(ProjectId project, DeliveryId id) {
    return store
        .find(project, id)
        .or(() -> owed(project, id))
        .filter(stored -> stored.delivery().isServedAt(clock.instant()))
        .orElseThrow(() -> Refusal.notFound("delivery"));
  }

  public ListPage<StoredDelivery> list(
      ProjectId project, DeliveryFilter filter, PageRequest request) {
    Instant now = clock.instant();
    if (filter.eventId().isEmpty()) {
      return lists.list(project, filter, request, now);
    }
    Optional<RoutableEvent> found = events.routable(project, filter.eventId().get());
    if (found.isEmpty()) {
      return lists.among(project, List.of(), filter, request, now);
    }
    Event event = found.get().event();
    if (!mayBeOwed(project, event.key())) {
      return lists.ofEvent(event, filter, request, now);
    }
    return lists.among(project, of(found.get()), filter, request, now);
  }

  /** Returns all deliveries of an event, including those that have no row yet. */
  public List<Delivery> of(ProjectId project, EventId id) {
    return events.routable(project, id).map(this::of).orElse(List.of()).stream()
        .map(StoredDelivery::delivery)
        .filter(delivery -> delivery.isServedAt(clock.instant()))
        .toList();
  }

  /** Returns each endpoint's latest delivery, among those of one event. */
  public static Map<EndpointId, Delivery> latest(List<Delivery> ofEvent) {
    Set<DeliveryId> ids = ofEvent.stream().map(Delivery::id).collect(Collectors.toSet());
    var later = BinaryOperator.maxBy(Comparator.comparing(Delivery::createdAt));
    return ofEvent.stream()
        // The creation times are not enough, because two clocks can differ.
        .filter(one -> !ids.contains(one.id().next()))
        .collect(Collectors.toMap(one -> one.id().endpoint(), one -> one, later));
  }

  private List<StoredDelivery> of(RoutableEvent routable) {
    Event event = routable.event();
    var all = new HashMap<DeliveryId, StoredDelivery>();
    Stream.concat(
            mayBeOwed(event.project(), event.key()) ? owed(routable, id -> true) : Stream.empty(),
            store.of(event.project(), event.key()).stream())
        .forEach(stored -> all.put(stored.delivery().id(), stored));
    return List.copyOf(all.values());
  }

  private Optional<StoredDelivery> owed(ProjectId project, DeliveryId id) {
    return Optional.of(id.event())
        .filter(key -> mayBeOwed(project, key))
        .flatMap(key -> events.withKey(project, key))
        .flatMap(event -> events.routable(project, event.header().id(), event.key()))
        .flatMap(routable -> owed(routable, id::equals).findAny());
  }

  private Stream<StoredDelivery> owed(RoutableEvent routable, Predicate<DeliveryId> asked) {
    Event event = routable.event();
    Instant accepted = event.key().acceptedAt();
    try {
      Router router = Router.forReader(endpoints.read(List.of(event.project())), asked);
      return router.apply(routable.asAccepted()).endpoints().stream()
          .map(id -> StoredDelivery.unwritten(event, Delivery.fromFanOut(event, id, accepted)));
    } catch (UnreadableRow e) {
      // Fan-out has quarantined the project, and has logged that.
      return Stream.empty();
    }
  }

  private boolean mayBeOwed(ProjectId project, EventKey key) {
    return clock.instant().isBefore(key.acceptedAt().plus(OWED_FOR))
        || jobs.hasDeferredFanOut(project);
  }
}
