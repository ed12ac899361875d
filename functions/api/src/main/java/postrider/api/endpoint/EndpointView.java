package postrider.api.endpoint;

import io.micronaut.serde.annotation.Serdeable;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import postrider.core.endpoint.Endpoint;

/**
 * Where a project's events are sent.
 *
 * @param secretPrefix the start of the signing secret, to tell secrets apart
 */
@Serdeable.Serializable
@Schema(name = "Endpoint")
record EndpointView(
    String id,
    String name,
    String url,
    @Schema(
            type = "string",
            allowableValues = {"active", "disabled"})
        String status,
    String secretPrefix,
    Instant createdAt,
    @Nullable Instant disabledAt) {
  static EndpointView of(Endpoint endpoint) {
    return new EndpointView(
        endpoint.id().toString(),
        endpoint.name(),
        endpoint.url(),
        endpoint.disabledAt() == null ? "active" : "disabled",
        endpoint.secretPrefix(),
        endpoint.createdAt(),
        endpoint.disabledAt());
  }
}
