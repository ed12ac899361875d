package postrider.api.endpoint;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.micronaut.serde.annotation.Serdeable;
import io.swagger.v3.oas.annotations.Hidden;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import postrider.core.ErrorCode;
import postrider.core.destination.Target;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.Health;
import postrider.core.endpoint.Hold;
import postrider.core.id.ProjectId;
import postrider.destination.DestinationTypes;

/**
 * Where a project's events are sent.
 *
 * @param url null unless its kind is http
 * @param pausedWhileMuted it was disabled through the Svix API, and stays paused until it is
 *     unmuted
 * @param secretPrefix the start of the signing secret, to tell secrets apart
 * @param stagedSecretPrefix the start of the next secret, during a rotation
 * @param stagedSecretActivatesAt when the staged secret is activated automatically
 */
@Serdeable.Serializable
@Schema(name = "Endpoint")
record EndpointView(
    String id,
    String projectId,
    @Nullable String alias,
    String name,
    String kind,
    @Nullable String url,
    @Schema(implementation = AwsTarget.class) @Nullable Map<String, String> target,
    Map<String, String> metadata,
    @Schema(
            type = "string",
            allowableValues = {"active", "disabled"})
        String status,
    @Schema(description = "why nothing is being sent: paused, or suspended by the circuit breaker")
        @Nullable Hold hold,
    boolean pausedWhileMuted,
    HealthView health,
    String secretPrefix,
    @Nullable String stagedSecretPrefix,
    @Nullable Instant stagedSecretActivatesAt,
    Instant createdAt,
    @Nullable Instant disabledAt,
    @JsonUnwrapped OptionsShape.Shown options) {
  /**
   * An endpoint becomes failing after three failed attempts in a row that span some minutes. One
   * success makes it healthy again.
   *
   * @param failingSince the first of those attempts; null while it is ok
   */
  @Serdeable.Serializable
  @Schema(name = "EndpointHealth")
  record HealthView(
      @Schema(
              type = "string",
              allowableValues = {"ok", "failing"})
          String state,
      @Nullable Instant failingSince,
      @Schema(description = "null once an attempt has succeeded")
          @Nullable ErrorCode lastErrorCode) {
    static HealthView of(Health health) {
      return new HealthView(
          health.failing() ? "failing" : "ok",
          health.failing() ? health.since() : null,
          health.lastError());
    }
  }

  /**
   * An endpoint with its secret, which is shown only when the secret is created.
   *
   * @param pullToken only when a pull endpoint is created
   */
  @Serdeable.Serializable
  @Schema(allOf = EndpointView.class)
  record EndpointWithSecret(
      @JsonUnwrapped @Hidden EndpointView endpoint,
      String signingSecret,
      @Nullable String pullToken) {}

  /**
   * A queue or a bus, with the two policies that its role needs.
   *
   * @param externalId the role's trust policy must require this value
   */
  record AwsTarget(
      String arn,
      String roleArn,
      String externalId,
      String trustPolicy,
      String permissionsPolicy) {}

  static EndpointView of(ProjectId project, Endpoint endpoint, DestinationTypes types) {
    Target target = endpoint.target();
    return new EndpointView(
        endpoint.id().toString(),
        project.value(),
        endpoint.labels().alias(),
        endpoint.name(),
        target.kind(),
        target.isHttp() ? target.address() : null,
        types.of(target).show(target).orElse(null),
        endpoint.labels().metadata().values(),
        endpoint.disabledAt() == null ? "active" : "disabled",
        endpoint.hold(),
        endpoint.isPausedWhileMuted(),
        HealthView.of(endpoint.health()),
        endpoint.hints().secretPrefix(),
        endpoint.hints().stagedSecretPrefix(),
        endpoint.hints().activatesAt(),
        endpoint.createdAt(),
        endpoint.disabledAt(),
        OptionsShape.show(endpoint));
  }
}
