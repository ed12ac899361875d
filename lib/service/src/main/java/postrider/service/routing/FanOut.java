package postrider.service.routing;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import postrider.core.delivery.Route;
import postrider.core.delivery.Source;
import postrider.core.id.EventKey;
import postrider.store.delivery.Manifests;
import postrider.store.queue.DeliveryMessage;
import postrider.store.queue.DeliveryQueue;

/** Queues first attempts. It writes no delivery rows. */
@Singleton
public record FanOut(Manifests manifests, DeliveryQueue queue, Clock clock) {

  /**
   * Writes the manifest first, so that every delivery has a record. Returns the events for which a
   * message may not have been sent. If nobody tries again, the reconciler finds their deliveries.
   */
  public Set<EventKey> queue(List<Route> routes, Source source) {
    List<Manifests.Entry> entries =
        routes.stream()
            .filter(route -> !route.endpoints().isEmpty())
            .map(
                route ->
                    new Manifests.Entry(
                        route.projectDigest(), route.event().key(), route.endpoints()))
            .toList();
    if (entries.isEmpty()) {
      return Set.of();
    }
    Instant now = clock.instant();
    manifests.add(entries);
    List<DeliveryMessage> messages =
        routes.stream()
            .flatMap(
                route ->
                    route
                        .deliveries()
                        .map(id -> DeliveryMessage.first(route.event(), id, source, now)))
            .toList();
    return queue.send(messages).stream()
        .map(unsent -> unsent.delivery().event())
        .collect(Collectors.toSet());
  }
}
