package postrider.core.delivery;

import static java.util.stream.Collectors.toSet;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.EventTypes;
import postrider.core.event.EventHeader;
import postrider.core.event.Resource;
import postrider.core.event.RoutableEvent;
import postrider.core.id.DeliveryId;
import postrider.core.id.EndpointId;

/**
 * Limits how many endpoints get a service event. Every endpoint of a project can cause one, so
 * without a limit the deliveries would grow with the square of the number of endpoints.
 */
public final class ServiceEventRecipients {
  /** The endpoint that a service event is about does not count towards this limit. */
  private static final int MAX_RECIPIENTS = 5;

  /**
   * The order uses nothing that changes later, such as health, so a repair picks the same
   * endpoints.
   */
  private static final Comparator<Endpoint> PRIORITY =
      Comparator.comparing(ServiceEventRecipients::wantsPublishedEvents)
          .thenComparing(Endpoint::createdAt)
          .thenComparing(one -> one.id().digits());

  private ServiceEventRecipients() {}

  /** Returns the endpoints in the given order, without those over the limit for a service event. */
  public static List<Endpoint> of(RoutableEvent routable, List<Endpoint> all) {
    EventHeader event = routable.event().header();
    if (!event.type().isAlert()) {
      return all;
    }
    Set<EndpointId> chosen =
        all.stream()
            .filter(one -> one.receives(routable))
            .sorted(PRIORITY)
            .limit(MAX_RECIPIENTS)
            .map(Endpoint::id)
            .collect(toSet());
    Optional<EndpointId> subject =
        Optional.ofNullable(event.resource())
            .map(Resource::id)
            .flatMap(
                id ->
                    DeliveryId.parse(id).map(DeliveryId::endpoint).or(() -> EndpointId.parse(id)));
    return all.stream()
        .filter(one -> chosen.contains(one.id()) || subject.equals(Optional.of(one.id())))
        .toList();
  }

  private static boolean wantsPublishedEvents(Endpoint endpoint) {
    EventTypes types = endpoint.options().eventTypes();
    return types == null || !types.namesOnlyServiceEvents();
  }
}
