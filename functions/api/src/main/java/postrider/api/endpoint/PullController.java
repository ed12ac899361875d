package postrider.api.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Body;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.annotation.Status;
import io.micronaut.serde.annotation.Serdeable;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import postrider.api.access.Access;
import postrider.api.access.PullTokens;
import postrider.api.http.Routes;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.id.DeliveryId;
import postrider.core.id.EndpointId;
import postrider.runtime.json.Fields;
import postrider.service.endpoint.Endpoints;
import postrider.service.pull.Pulling;

@Controller(EndpointController.ONE)
@Routes
@Tag(name = "Pulling")
record PullController(Endpoints endpoints, Pulling pulling, RandomGenerator random) {
  private static final int MAX_DELIVERIES = 100;

  /**
   * The body may be left out.
   *
   * @param limit 10 by default
   * @param leaseSeconds a delivery that is not acknowledged within this time can be pulled again;
   *     60 by default
   */
  record Pull(
      @Schema(minimum = "1", maximum = "100") @Nullable Integer limit,
      @Schema(minimum = "1", maximum = "3600") @Nullable Integer leaseSeconds) {}

  /** Up to 100 deliveries that have been pulled and dealt with. */
  record Acknowledgement(List<String> deliveryIds) {}

  /** A delivery, signed as its request would be. */
  @Serdeable.Serializable
  record PulledDelivery(String deliveryId, Map<String, String> headers, String body) {}

  @Serdeable.Serializable
  record PulledDeliveries(List<PulledDelivery> items) {}

  /** A pull endpoint's token, which is shown only in this reply. */
  @Serdeable.Serializable
  record PullToken(String pullToken) {}

  /** Takes a pull endpoint's next deliveries, roughly oldest first. */
  @Post("/pull")
  PulledDeliveries pullDeliveries(
      Access.Puller access,
      String endpointId,
      @Body @Schema(implementation = Pull.class) Optional<Fields> body) {
    EndpointId id = access.own(endpoints.id(access.projectId(), endpointId));
    Fields given = body.orElse(Fields.of("{}")).only("limit", "leaseSeconds");
    return new PulledDeliveries(
        pulling
            .pull(
                access.projectId(),
                id,
                given.integer("limit", 1, MAX_DELIVERIES).orElse(10L).intValue(),
                Duration.ofSeconds(given.integer("leaseSeconds", 1, 3600).orElse(60L)))
            .stream()
            .map(
                item ->
                    new PulledDelivery(
                        item.id().toString(),
                        item.payload().headers(),
                        new String(item.payload().body(), UTF_8)))
            .toList());
  }

  /** Marks pulled deliveries as delivered. A repeat does no harm. */
  @Post("/ack")
  @Status(HttpStatus.NO_CONTENT)
  void acknowledgeDeliveries(
      Access.Puller access,
      String endpointId,
      @Body @Schema(implementation = Acknowledgement.class) Fields body) {
    EndpointId id = access.own(endpoints.id(access.projectId(), endpointId));
    pulling.acknowledge(
        access.projectId(),
        id,
        body
            .only("deliveryIds")
            .texts("deliveryIds", MAX_DELIVERIES)
            .orElseThrow(() -> body.missing("deliveryIds"))
            .stream()
            .map(
                text ->
                    DeliveryId.parse(text)
                        .orElseThrow(
                            () ->
                                Refusal.field(
                                    "deliveryIds",
                                    "has " + Text.quoted(text) + ", which is no delivery's id.")))
            .toList());
  }

  /** Makes a new pull token. The previous token stops working. */
  @Post("/replace-pull-token")
  PullToken replacePullToken(Access.Manager access, String endpointId) {
    String secret = PullTokens.secret(random);
    EndpointId id =
        endpoints
            .replacePullToken(
                access.projectId(), endpoints.id(access.projectId(), endpointId), secret)
            .id();
    access.auditLog().changed("endpoint.replacePullToken", id);
    return new PullToken(PullTokens.of(access.projectId(), id, secret));
  }
}
