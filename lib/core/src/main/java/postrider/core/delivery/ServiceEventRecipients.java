package postrider.core.delivery;

import static java.util.stream.Collectors.toCollection;

import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.EventTypes;
import postrider.core.event.EventHeader;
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

  /** Says which of the endpoints are within the limit. Other events have no limit. */
  public static Predicate<Endpoint> of(RoutableEvent routable, List<Endpoint> all) {
    EventHeader event = routable.event().header();
    if (!event.type().isAlert()) {
      return one -> true;
    }
    Set<EndpointId> chosen =
        all.stream()
            .filter(one -> one.receives(routable))
            .sorted(PRIORITY)
            .limit(MAX_RECIPIENTS)
            .map(Endpoint::id)
            .collect(toCollection(HashSet::new));
    if (event.resource() != null) {
      String subject = event.resource().id();
      DeliveryId.parse(subject)
          .map(DeliveryId::endpoint)
          .or(() -> EndpointId.parse(subject))
          .ifPresent(chosen::add);
    }
    return one -> chosen.contains(one.id());
  }

  private static boolean wantsPublishedEvents(Endpoint endpoint) {
    EventTypes types = endpoint.options().eventTypes();
    return types == null || !types.namesOnlyServiceEvents();
  }
}
