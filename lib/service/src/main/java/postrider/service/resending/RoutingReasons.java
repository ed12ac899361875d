package postrider.service.resending;

import static java.util.stream.Collectors.toSet;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import postrider.core.Refusal;
import postrider.core.delivery.Delivery;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.Exclusion;
import postrider.core.event.Event;
import postrider.core.event.RoutableEvent;
import postrider.core.id.DeliveryId;
import postrider.core.id.EndpointId;
import postrider.core.id.EventId;
import postrider.core.id.ProjectId;
import postrider.service.delivery.Deliveries;
import postrider.service.routing.ContentEvaluator;
import postrider.service.routing.Router;
import postrider.store.delivery.DeliveryStore;
import postrider.store.delivery.StoredDelivery;
import postrider.store.endpoint.EndpointCache;
import postrider.store.erasure.ErasedEvents;
import postrider.store.event.EventStore;

/** Says why endpoints did not get an event, and whether it can be sent to them by hand. */
@Singleton
public record RoutingReasons(
    EventStore events,
    ErasedEvents erased,
    EndpointCache endpoints,
    DeliveryStore deliveries,
    Clock clock) {
  /**
   * The answer for one endpoint.
   *
   * @param exclusion why the endpoint's options at the time left the event out; empty if they did
   *     not
   * @param canSend whether its current options allow a send
   * @param latest the event's last stored delivery to it, which a send must follow
   */
  public record Reason(
      Optional<Exclusion> exclusion, boolean canSend, Optional<DeliveryId> latest) {}

  /** Answers for these endpoints, whose filters share the budget of one call. */
  public Function<Endpoint, Reason> of(ProjectId project, EventId id, List<Endpoint> asked) {
    RoutableEvent routable =
        events
            .routable(project, id)
            .filter(found -> found.event().isServedAt(clock.instant()))
            .orElseThrow(() -> Refusal.notFound("event"))
            .asAccepted();
    Event event = routable.event();
    Map<EndpointId, Delivery> latest =
        Deliveries.latest(
            deliveries.of(project, event.key()).stream().map(StoredDelivery::delivery).toList());
    Function<Endpoint, Optional<Delivery>> last =
        endpoint -> Optional.ofNullable(latest.get(endpoint.id()));
    if (erased.isErased(event)) {
      return endpoint ->
          new Reason(
              Optional.of(Exclusion.EVENT_ERASED), false, last.apply(endpoint).map(Delivery::id));
    }
    Set<DeliveryId> ids =
        asked.stream().map(one -> new DeliveryId(event.key(), one.id())).collect(toSet());
    var evaluator = new ContentEvaluator(routable.envelope());
    Map<EndpointId, Exclusion> leftOut =
        Router.forReader(endpoints.read(List.of(project)), ids::contains)
            .leftOut(routable, evaluator);
    return endpoint ->
        new Reason(
            // The router does not load endpoints that were disabled long before the event.
            Optional.ofNullable(leftOut.get(endpoint.id())).or(() -> endpoint.inactivity(routable)),
            last.apply(endpoint).map(Resending::mayBeSentAgain).orElse(true)
                && Resending.canSend(endpoint, event, evaluator),
            last.apply(endpoint).map(Delivery::id));
  }
}
