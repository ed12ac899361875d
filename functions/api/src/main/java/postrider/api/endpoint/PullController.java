package postrider.api.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Body;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.annotation.Status;
import io.micronaut.serde.annotation.Serdeable;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.Size;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.random.RandomGenerator;
import postrider.api.access.Access;
import postrider.api.access.PullTokens;
import postrider.core.id.DeliveryId;
import postrider.core.id.EndpointId;
import postrider.service.endpoint.Endpoints;
import postrider.service.pull.Pulling;

@Controller(EndpointController.ONE)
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
      @Min(1) @Max(MAX_DELIVERIES) Optional<Integer> limit,
      @Min(1) @Max(3600) Optional<Integer> leaseSeconds) {}

  /** Up to 100 deliveries that have been pulled and dealt with. */
  record Acknowledgement(@Size(max = MAX_DELIVERIES) List<DeliveryId> deliveryIds) {}

  /** A delivery, signed as its request would be. */
  @Serdeable.Serializable
  record PulledDelivery(String deliveryId, Map<String, String> headers, String body) {
    static PulledDelivery of(Pulling.Item item) {
      return new PulledDelivery(
          item.id().toString(), item.payload().headers(), new String(item.payload().body(), UTF_8));
    }
  }

  @Serdeable.Serializable
  record PulledDeliveries(List<PulledDelivery> items) {}

  /** A pull endpoint's token, which is shown only in this reply. */
  @Serdeable.Serializable
  record PullToken(String pullToken) {}

  /** Takes a pull endpoint's next deliveries, roughly oldest first. */
  @Post("/pull")
  PulledDeliveries pullDeliveries(
      Access.Puller access, String endpointId, @Body Optional<Pull> body) {
    EndpointId id = access.own(endpoints.id(access.projectId(), endpointId));
    var lease = Duration.ofSeconds(body.flatMap(Pull::leaseSeconds).orElse(60));
    var items = pulling.pull(access.projectId(), id, body.flatMap(Pull::limit).orElse(10), lease);
    return new PulledDeliveries(items.stream().map(PulledDelivery::of).toList());
  }

  /** Marks pulled deliveries as delivered. A repeat does no harm. */
  @Post("/ack")
  @Status(HttpStatus.NO_CONTENT)
  void acknowledgeDeliveries(Access.Puller access, String endpointId, @Body Acknowledgement body) {
    EndpointId id = access.own(endpoints.id(access.projectId(), endpointId));
    pulling.acknowledge(access.projectId(), id, body.deliveryIds());
  }

  /** Makes a new pull token. The previous token stops working. */
  @Post("/replace-pull-token")
  PullToken replacePullToken(Access.Manager access, String endpointId) {
    String secret = PullTokens.secret(random);
    EndpointId id = endpoints.id(access.projectId(), endpointId);
    endpoints.replacePullToken(access.projectId(), id, secret);
    access.auditLog().changed("endpoint.replacePullToken", id);
    return new PullToken(PullTokens.of(access.projectId(), id, secret));
  }
}
