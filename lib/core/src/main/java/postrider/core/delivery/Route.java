package postrider.core.delivery;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import postrider.core.event.Event;
import postrider.core.id.DeliveryId;
import postrider.core.id.EndpointId;

/**
 * An event, and the endpoints that get it, in the order of their ids.
 *
 * @param projectDigest identifies the project without revealing its id
 * @param stoppedAt null unless content filters ran out of time; then the digits of the last
 *     delivery that was decided, or empty if none was
 */
public record Route(
    Event event, String projectDigest, List<EndpointId> endpoints, @Nullable String stoppedAt) {
  public Stream<DeliveryId> deliveries() {
    return endpoints.stream().map(endpoint -> new DeliveryId(event.key(), endpoint));
  }

  public Route to(List<EndpointId> some) {
    return new Route(event, projectDigest, some, stoppedAt);
  }
}
