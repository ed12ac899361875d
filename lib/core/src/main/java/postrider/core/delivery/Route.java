package postrider.core.delivery;

import java.util.List;
import java.util.stream.Stream;
import postrider.core.endpoint.EndpointId;
import postrider.core.event.Event;

/**
 * An event, and the endpoints that get it, in the order of their ids.
 *
 * @param projectDigest stands for the project without naming it
 */
public record Route(Event event, String projectDigest, List<EndpointId> endpoints) {
  public Stream<DeliveryId> deliveries() {
    return endpoints.stream().map(endpoint -> new DeliveryId(event.key(), endpoint));
  }

  public Route to(List<EndpointId> some) {
    return new Route(event, projectDigest, some);
  }
}
