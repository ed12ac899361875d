package postrider.api.delivery;

import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.annotation.QueryValue;
import io.micronaut.http.annotation.RequestBean;
import io.micronaut.http.annotation.Status;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import postrider.api.access.Access;
import postrider.api.event.EventSchemas;
import postrider.api.http.Page;
import postrider.api.http.Paging;
import postrider.api.http.Query;
import postrider.api.http.Routes;
import postrider.api.http.Views;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.delivery.Attempt;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.DeliveryAttempt;
import postrider.core.delivery.DeliveryStatus;
import postrider.core.endpoint.Endpoint;
import postrider.core.event.Envelope;
import postrider.core.event.EventType;
import postrider.core.id.DeliveryId;
import postrider.core.id.EndpointId;
import postrider.core.id.EventId;
import postrider.core.json.Json;
import postrider.runtime.Parallel;
import postrider.service.delivery.CapturedReplies;
import postrider.service.delivery.Deliveries;
import postrider.service.endpoint.Endpoints;
import postrider.service.resending.Resending;
import postrider.store.delivery.DeliveryFilter;
import postrider.store.delivery.DeliveryLists;
import postrider.store.delivery.StoredDelivery;
import postrider.store.endpoint.EndpointHistory;
import postrider.store.event.EventStore;
import postrider.store.event.StoredEvent;
import postrider.store.list.ListPage;
import postrider.store.list.PageRequest;

@Controller("/projects/{projectId}/webhook-deliveries")
@Routes
@Tag(name = "Deliveries")
record DeliveryController(
    Deliveries deliveries,
    Resending resending,
    Endpoints endpoints,
    DeliveryLists lists,
    CapturedReplies responseBodies,
    EventStore events,
    EndpointHistory history,
    Parallel parallel,
    Views views) {
  /**
   * A single delivery, with its event.
   *
   * @param canSendAgain whether the send route, given this delivery as 'after', would create a new
   *     delivery
   */
  @Schema(allOf = DeliveryView.class)
  record DeliveryWithEvent(boolean canSendAgain, EventSchemas.@Nullable EnvelopeSchema event) {}

  /**
   * Lists deliveries, by when their events were accepted.
   *
   * @param blocking if true, lists only deliveries that have failed at least once and block their
   *     ordering group, oldest first
   */
  @Get
  Page<DeliveryView> listDeliveries(
      Access.Reader access,
      @QueryValue
          @Schema(
              type = "string",
              allowableValues = {"pending", "delivered", "failed"})
          Optional<String> status,
      @QueryValue @Schema(minLength = 1, maxLength = 256) Optional<String> endpointId,
      @QueryValue @Schema(pattern = EventId.PATTERN) Optional<String> eventId,
      @QueryValue @Schema(pattern = EventType.PATTERN) Optional<String> eventType,
      @QueryValue @Schema(format = "date-time") Optional<String> since,
      @QueryValue @Schema(format = "date-time") Optional<String> until,
      @QueryValue @Schema(type = "boolean") Optional<String> blocking,
      @RequestBean Paging paging) {
    Query.Span span = Query.span(since, until);
    var filter =
        new DeliveryFilter(
            status.map(DeliveryStatus::parse),
            endpointId.map(
                text ->
                    endpoints
                        .named(access.projectId(), Text.sized("endpointId", text, 256))
                        .map(EndpointId::toString)
                        .orElse(text)),
            eventId.map(id -> EventId.of("eventId", id)),
            eventType.map(type -> EventType.of("eventType", type)),
            span.since(),
            span.until(),
            blocking.map(text -> Query.flag("blocking", text)).orElse(false));
    // The head of an ordering group is older than all the deliveries behind it, so list the oldest
    // first.
    PageRequest request = filter.blocking() ? paging.request().fromOldest() : paging.request();
    ListPage<StoredDelivery> page = deliveries.list(access.projectId(), filter, request);
    Predicate<Delivery> retriable =
        resending.retriable(
            access.projectId(), page.items().stream().map(StoredDelivery::delivery).toList());
    Function<StoredDelivery, DeliveryView> view =
        stored -> DeliveryView.of(stored.delivery(), resending, retriable);
    // The view of an ordered delivery reads its ordering group, so those views are built in
    // parallel.
    boolean anyOrdered =
        page.items().stream().anyMatch(stored -> stored.delivery().orderingKey() != null);
    return new Page<>(
        anyOrdered ? parallel.map(page.items(), view) : page.items().stream().map(view).toList(),
        page.nextCursor());
  }

  /** Gives a delivery, with its event's envelope, or null if that is gone. */
  @Get("/{deliveryId}")
  @ApiResponse(
      responseCode = "200",
      content = @Content(schema = @Schema(implementation = DeliveryWithEvent.class)))
  String getDelivery(Access.Reader access, String deliveryId) {
    Delivery delivery = deliveries.get(access.projectId(), id(deliveryId)).delivery();
    Optional<StoredEvent> event = events.eventOf(delivery);
    boolean canSendAgain =
        event.filter(found -> resending.canSendAgain(delivery, found)).isPresent();
    String view = views.json(DeliveryView.of(delivery, resending));
    return Json.append(
        Json.append(view, "canSendAgain", String.valueOf(canSendAgain)),
        "event",
        event.map(StoredEvent::envelope).map(Envelope::json).orElse("null"));
  }

  /** Lists a delivery's last 50 attempts. */
  @Get("/{deliveryId}/attempts")
  Page<AttemptView> listAttempts(
      Access.Reader access, String deliveryId, @RequestBean Paging paging) {
    Delivery delivery = deliveries.get(access.projectId(), id(deliveryId)).delivery();
    ListPage<Attempt> page = lists.attempts(delivery, paging.request());
    Optional<Endpoint> endpoint =
        endpoints.store().find(access.projectId(), delivery.id().endpoint());
    // After a deletion or an erasure, captured replies stay in the table until a purge removes
    // them.
    boolean shown =
        endpoint.isPresent()
            && page.items().stream().anyMatch(Attempt::captured)
            && events.envelopeOf(delivery).filter(event -> event.header().erased()).isEmpty();
    var bodies = responseBodies.of(shown ? DeliveryAttempt.of(delivery, page.items()) : List.of());
    var urls =
        endpoint
            .map(found -> history.urls(access.projectId(), found, page.items()))
            .orElse(attempt -> Optional.empty());
    return Page.of(
        page,
        attempt ->
            AttemptView.of(
                attempt,
                urls.apply(attempt),
                bodies.apply(new DeliveryAttempt(delivery, attempt))));
  }

  /** Asks for an attempt now. It does not reset the count of attempts. */
  @Post("/{deliveryId}/retry")
  @Status(HttpStatus.NO_CONTENT)
  void retryDelivery(Access.Manager access, String deliveryId) {
    if (resending.retry(access.projectId(), id(deliveryId))) {
      access.auditLog().changed("delivery.retry", deliveryId);
    }
  }

  /** Skips a delivery of an ordered endpoint, so that the deliveries behind it can go ahead. */
  @Post("/{deliveryId}/skip")
  @Status(HttpStatus.NO_CONTENT)
  void skipDelivery(Access.Manager access, String deliveryId) {
    if (resending.skip(access.projectId(), id(deliveryId))) {
      access.auditLog().changed("delivery.skip", deliveryId);
    }
  }

  private static DeliveryId id(String deliveryId) {
    return DeliveryId.parse(deliveryId).orElseThrow(() -> Refusal.notFound("delivery"));
  }
}
