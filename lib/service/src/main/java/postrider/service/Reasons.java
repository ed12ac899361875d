package postrider.service;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import postrider.core.Refusal;
import postrider.core.delivery.DeliveryId;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.EndpointId;
import postrider.core.endpoint.Exclusion;
import postrider.core.event.Arrival;
import postrider.core.event.Event;
import postrider.core.event.EventId;
import postrider.core.project.ProjectId;
import postrider.store.delivery.DeliveryStore;
import postrider.store.delivery.StoredDelivery;
import postrider.store.endpoint.EndpointCache;
import postrider.store.event.EventStore;

/** Says why endpoints did not get an event, and whether it can be sent to them by hand. */
@Singleton
public record Reasons(
    EventStore events, EndpointCache endpoints, DeliveryStore deliveries, Clock clock) {
  /**
   * What holds for one endpoint.
   *
   * @param exclusion by the endpoint as it was then; empty if the event is for it
   * @param canSend by the endpoint as it is now
   */
  public record Reason(Optional<Exclusion> exclusion, boolean canSend) {}

  /** Answers for these endpoints, whose filters share the budget of one call. */
  public Function<Endpoint, Reason> of(ProjectId project, EventId id, List<Endpoint> asked) {
    Arrival arrival =
        events
            .arrival(project, id)
            .filter(found -> found.event().isServedAt(clock.instant()))
            .orElseThrow(() -> Refusal.notFound("event"))
            .asAccepted();
    Event event = arrival.event();
    if (event.heading().erased()) {
      return endpoint -> new Reason(Optional.of(Exclusion.EVENT_ERASED), false);
    }
    Set<DeliveryId> ids =
        asked.stream().map(one -> new DeliveryId(event.key(), one.id())).collect(toSet());
    var contents = new Contents(arrival.envelope());
    Map<EndpointId, Exclusion> leftOut =
        Router.forReader(endpoints.read(List.of(project)), ids::contains)
            .leftOut(arrival, contents);
    Map<EndpointId, Boolean> followable =
        deliveries.findAll(project, List.copyOf(ids)).stream()
            .map(StoredDelivery::delivery)
            .collect(toMap(first -> first.id().endpoint(), Resending::mayBeSentAgain));
    return endpoint ->
        new Reason(
            // The router does not load those that were disabled long before.
            Optional.ofNullable(leftOut.get(endpoint.id())).or(() -> endpoint.inactivity(arrival)),
            followable.getOrDefault(endpoint.id(), true)
                && Resending.canSend(endpoint, event, contents));
  }
}
