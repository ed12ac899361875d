package postrider.service.delivery;

import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import postrider.core.delivery.DeliveryAttempt;
import postrider.core.id.EndpointId;
import postrider.core.reply.Capture;
import postrider.store.delivery.ResponseBodies;
import postrider.store.endpoint.EndpointStore;
import postrider.store.endpoint.StoredEndpoint;

/**
 * Reads captured replies for display. Formats 1 and 2 stored them unmasked, so those are masked
 * here. They are left out if the endpoint no longer has the credentials that they may quote.
 */
@Singleton
public record CapturedReplies(ResponseBodies bodies, EndpointStore endpoints) {
  public Function<DeliveryAttempt, Optional<String>> of(List<DeliveryAttempt> attempts) {
    var stored = bodies.of(attempts);
    var loaded = new HashMap<EndpointId, Optional<StoredEndpoint>>();
    return one ->
        stored
            .apply(one)
            .flatMap(
                body ->
                    body.masked()
                        ? Optional.of(body.text())
                        : loaded
                            .computeIfAbsent(
                                one.delivery().id().endpoint(),
                                id -> endpoints.load(one.delivery().project(), id))
                            .filter(
                                found ->
                                    one.attempt().startedAt().isAfter(found.credentialsSince()))
                            .map(found -> Capture.masked(body.text(), found.withSecrets())));
  }
}
