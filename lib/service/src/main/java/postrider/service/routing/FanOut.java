package postrider.service.routing;

import static java.util.stream.Collectors.toSet;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import postrider.core.delivery.Route;
import postrider.core.delivery.Source;
import postrider.core.event.Event;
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
    Instant now = clock.instant();
    var entries = new ArrayList<Manifests.Entry>();
    var messages = new ArrayList<DeliveryMessage>();
    for (Route route : routes.stream().filter(one -> !one.endpoints().isEmpty()).toList()) {
      Event event = route.event();
      entries.add(new Manifests.Entry(route.projectDigest(), event.key(), route.endpoints()));
      route.deliveries().forEach(id -> messages.add(DeliveryMessage.first(event, id, source, now)));
    }
    if (entries.isEmpty()) {
      return Set.of();
    }
    manifests.add(entries);
    return queue.send(messages).stream().map(unsent -> unsent.delivery().event()).collect(toSet());
  }
}
