package postrider.api.endpoint;

import java.util.Optional;
import java.util.function.Function;
import postrider.core.Refusal;
import postrider.core.endpoint.EndpointId;

/** The endpoint that a route's path names. */
public final class EndpointPath {
  private EndpointPath() {}

  /** Does something with the endpoint, which comes out empty if there is none. */
  public static <T> T with(String endpointId, Function<EndpointId, Optional<T>> action) {
    return EndpointId.parse(endpointId)
        .flatMap(action)
        .orElseThrow(() -> Refusal.notFound("endpoint"));
  }
}
