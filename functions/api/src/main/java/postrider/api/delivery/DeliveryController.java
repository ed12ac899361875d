package postrider.api.delivery;

import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Body;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.annotation.QueryValue;
import io.micronaut.http.annotation.RequestBean;
import io.micronaut.http.annotation.Status;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.validation.constraints.Size;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import postrider.api.access.Access;
import postrider.api.event.EventView;
import postrider.api.http.JsonOf;
import postrider.api.http.Page;
import postrider.api.http.Paging;
import postrider.api.http.Query;
import postrider.api.http.Views;
import postrider.core.Refusal;
import postrider.core.delivery.Attempt;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.DeliveryAttempt;
import postrider.core.delivery.DeliveryStatus;
import postrider.core.event.EventType;
import postrider.core.id.DeliveryId;
import postrider.core.id.EndpointId;
import postrider.core.id.EventId;
import postrider.core.json.Json;
import postrider.service.delivery.AttemptDetails;
import postrider.service.delivery.Deliveries;
import postrider.service.endpoint.Endpoints;
import postrider.service.resending.Resending;
import postrider.store.delivery.DeliveryFilter;
import postrider.store.delivery.DeliveryLists;
import postrider.store.delivery.StoredDelivery;
import postrider.store.event.EventStore;
import postrider.store.event.StoredEvent;
import postrider.store.list.ListPage;
import postrider.store.list.PageRequest;

@Controller("/projects/{projectId}")
@Tag(name = "Deliveries")
record DeliveryController(
    Deliveries deliveries,
    Resending resending,
    Endpoints endpoints,
    DeliveryLists lists,
    AttemptDetails attempts,
    EventStore events,
    Views views) {
  private static final String ONE = "/webhook-deliveries/{deliveryId}";

  /**
   * A single delivery, with its event.
   *
   * @param canSendAgain whether the send route, given this delivery as 'after', would create a new
   *     delivery
   */
  @Schema(allOf = DeliveryView.class)
  record DeliveryWithEvent(boolean canSendAgain, EventView.@Nullable EnvelopeSchema event) {}

  /**
   * The body may be left out.
   *
   * @param after a delivered or skipped delivery of this event to this endpoint, to send it once
   *     more
   */
  record Sending(Optional<DeliveryId> after) {}

  /**
   * Lists deliveries, by when their events were accepted.
   *
   * @param blocking if true, lists only deliveries that have failed at least once and block their
   *     ordering group, oldest first
   */
  @Get("/webhook-deliveries")
  Page<DeliveryView> listDeliveries(
      Access.Reader access,
      @QueryValue Optional<DeliveryStatus> status,
      @QueryValue @Size(min = 1, max = 256) Optional<String> endpointId,
      @QueryValue @Schema(pattern = EventId.PATTERN) Optional<EventId> eventId,
      @QueryValue @Schema(pattern = EventType.PATTERN) Optional<EventType> eventType,
      @QueryValue Optional<Instant> since,
      @QueryValue Optional<Instant> until,
      @QueryValue Optional<Boolean> blocking,
      @RequestBean Paging paging) {
    Query.requireInOrder(since, until);
    Optional<String> endpoint =
        endpointId.map(
            name ->
                endpoints.named(access.projectId(), name).map(EndpointId::toString).orElse(name));
    var filter =
        new DeliveryFilter(
            status, endpoint, eventId, eventType, since, until, blocking.orElse(false));
    // The head of an ordering group is older than those behind it, so list the oldest first.
    PageRequest request = filter.blocking() ? paging.request().fromOldest() : paging.request();
    ListPage<StoredDelivery> page = deliveries.list(access.projectId(), filter, request);
    List<Delivery> found = page.items().stream().map(StoredDelivery::delivery).toList();
    return new Page<>(
        resending.details(access.projectId(), found).stream().map(DeliveryView::of).toList(),
        page.nextCursor());
  }

  /** Gives a delivery, with its event's envelope, or null if that is gone. */
  @Get(ONE)
  JsonOf<DeliveryWithEvent> getDelivery(Access.Reader access, String deliveryId) {
    Delivery delivery = deliveries.get(access.projectId(), id(deliveryId)).delivery();
    Optional<StoredEvent> event = events.eventOf(delivery);
    boolean canSendAgain =
        event.filter(found -> resending.canSendAgain(delivery, found)).isPresent();
    String view = views.json(DeliveryView.of(resending.details(delivery)));
    String envelope = event.map(found -> found.envelope().json()).orElse("null");
    return new JsonOf<>(
        Json.append(
            Json.append(view, "canSendAgain", String.valueOf(canSendAgain)), "event", envelope));
  }

  /** Lists a delivery's last 50 attempts. */
  @Get(ONE + "/attempts")
  Page<AttemptView> listAttempts(
      Access.Reader access, String deliveryId, @RequestBean Paging paging) {
    Delivery delivery = deliveries.get(access.projectId(), id(deliveryId)).delivery();
    ListPage<Attempt> page = lists.attempts(delivery, paging.request());
    // After an erasure, captured replies stay in the table until a purge removes them.
    boolean withReplies =
        page.items().stream().anyMatch(Attempt::captured)
            && events.eventOf(delivery).filter(one -> one.event().header().erased()).isEmpty();
    var details =
        attempts.of(access.projectId(), DeliveryAttempt.of(delivery, page.items()), withReplies);
    return Page.of(
        page, one -> AttemptView.of(one, details.apply(new DeliveryAttempt(delivery, one))));
  }

  /** Asks for an attempt now. It does not reset the count of attempts. */
  @Post(ONE + "/retry")
  @Status(HttpStatus.NO_CONTENT)
  void retryDelivery(Access.Manager access, String deliveryId) {
    if (resending.retry(access.projectId(), id(deliveryId))) {
      access.auditLog().changed("delivery.retry", deliveryId);
    }
  }

  /** Skips a delivery of an ordered endpoint, so that the deliveries behind it can go ahead. */
  @Post(ONE + "/skip")
  @Status(HttpStatus.NO_CONTENT)
  void skipDelivery(Access.Manager access, String deliveryId) {
    if (resending.skip(access.projectId(), id(deliveryId))) {
      access.auditLog().changed("delivery.skip", deliveryId);
    }
  }

  /** Sends one event to the endpoint now. A repeat sends nothing, whoever makes it. */
  @Post("/webhook-endpoints/{endpointId}/events/{eventId}/send")
  @Status(HttpStatus.CREATED)
  DeliveryView sendEvent(
      Access.Manager access, String endpointId, String eventId, @Body Optional<Sending> body) {
    EndpointId id = endpoints.id(access.projectId(), endpointId);
    Optional<DeliveryId> after = body.flatMap(Sending::after);
    Delivery delivery = resending.send(access.projectId(), id, EventId.inPath(eventId), after);
    access.auditLog().changed("delivery.send", delivery.id());
    return DeliveryView.of(resending.details(delivery));
  }

  private static DeliveryId id(String deliveryId) {
    return DeliveryId.parse(deliveryId).orElseThrow(() -> Refusal.notFound("delivery"));
  }
}
