package postrider.api.endpoint;

import io.micronaut.serde.annotation.Serdeable;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import postrider.core.Text;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.ExtraHeaders;
import postrider.core.endpoint.Options;
import postrider.core.project.ProjectId;

/**
 * Where a project's events are sent.
 *
 * @param hold why nothing is being sent: paused, or suspended by the circuit breaker
 * @param secretPrefix the start of the signing secret, to tell secrets apart
 * @param stagedSecretPrefix the start of the next secret, during a rotation
 * @param headers with their values masked
 */
@Serdeable.Serializable
@Schema(name = "Endpoint")
record EndpointView(
    String id,
    String projectId,
    String name,
    String url,
    @Schema(
            type = "string",
            allowableValues = {"active", "disabled"})
        String status,
    @Nullable String hold,
    String secretPrefix,
    @Nullable String stagedSecretPrefix,
    Instant createdAt,
    @Nullable Instant disabledAt,
    @Nullable List<String> eventTypes,
    @Nullable Map<String, String> headers,
    @Nullable Integer rateLimitPerSecond,
    boolean captureResponseBody,
    boolean circuitBreaker,
    String bodyFormat,
    String signatureScheme) {
  /** Shown only when it is made. */
  @Serdeable.Serializable
  @Schema(allOf = EndpointView.class)
  record EndpointWithSecret(String signingSecret) {}

  static EndpointView of(ProjectId project, Endpoint endpoint) {
    Options options = endpoint.options();
    var headers = new LinkedHashMap<String, String>();
    endpoint.hints().headerNames().forEach(name -> headers.put(name, ExtraHeaders.MASK));
    return new EndpointView(
        endpoint.id().toString(),
        project.value(),
        endpoint.name(),
        endpoint.url(),
        endpoint.disabledAt() == null ? "active" : "disabled",
        endpoint.hold() == null ? null : Text.code(endpoint.hold()),
        endpoint.hints().secretPrefix(),
        endpoint.hints().stagedSecretPrefix(),
        endpoint.createdAt(),
        endpoint.disabledAt(),
        options.eventTypes() == null ? null : options.eventTypes().patterns(),
        headers.isEmpty() ? null : headers,
        options.rateLimitPerSecond(),
        options.captureResponseBody(),
        options.circuitBreaker(),
        Text.code(options.bodyFormat()),
        Text.code(options.signatureScheme()));
  }
}
