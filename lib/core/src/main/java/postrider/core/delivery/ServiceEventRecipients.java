package postrider.core.delivery;

import static java.util.stream.Collectors.toSet;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.EndpointId;
import postrider.core.endpoint.EventTypes;
import postrider.core.event.EventHeader;
import postrider.core.event.Resource;
import postrider.core.event.RoutableEvent;

/**
 * Who may hear of trouble. Each endpoint of a project can cause a service event, so if each could
 * also get them all, one event would cause deliveries by the square of their number.
 */
public final class ServiceEventRecipients {
  /** Besides the endpoint that a service event is about. */
  private static final int MAX = 5;

  /** It goes by nothing that changes later, such as health, so that a repair finds the same. */
  private static final Comparator<Endpoint> FIRST =
      Comparator.comparing(ServiceEventRecipients::takesPublished)
          .thenComparing(Endpoint::createdAt)
          .thenComparing(one -> one.id().digits());

  private ServiceEventRecipients() {}

  /** These endpoints in their order, without those that are too many for a service event. */
  public static List<Endpoint> of(RoutableEvent routable, List<Endpoint> all) {
    EventHeader event = routable.event().header();
    if (!event.type().isAlert()) {
      return all;
    }
    Set<EndpointId> first =
        all.stream()
            .filter(one -> one.receives(routable))
            .sorted(FIRST)
            .limit(MAX)
            .map(Endpoint::id)
            .collect(toSet());
    Optional<EndpointId> subject =
        Optional.ofNullable(event.resource())
            .map(Resource::id)
            .flatMap(
                id ->
                    DeliveryId.parse(id).map(DeliveryId::endpoint).or(() -> EndpointId.parse(id)));
    return all.stream()
        .filter(one -> first.contains(one.id()) || subject.equals(Optional.of(one.id())))
        .toList();
  }

  private static boolean takesPublished(Endpoint endpoint) {
    EventTypes types = endpoint.options().eventTypes();
    return types == null || !types.namesOnlyServiceEvents();
  }
}
