package postrider.api.event;

import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Delete;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.QueryValue;
import io.micronaut.http.annotation.RequestBean;
import io.micronaut.http.annotation.Status;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Clock;
import java.util.Optional;
import postrider.api.access.Access;
import postrider.api.http.Page;
import postrider.api.http.Paging;
import postrider.api.http.Query;
import postrider.api.http.Routes;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.event.EventType;
import postrider.core.id.EventId;
import postrider.service.erasure.Erasures;
import postrider.store.event.EventFilter;
import postrider.store.event.EventStore;

@Controller("/projects/{projectId}/events")
@Routes
@Tag(name = "Events")
record EventController(EventStore events, Erasures erasures, Clock clock) {

  /**
   * Lists events, without their data.
   *
   * @param since accepted at or after this time
   * @param until accepted before this time
   * @param service false leaves out Postrider's own events, and true lists only those
   */
  @Get
  Page<EventView> listEvents(
      Access.Reader access,
      @QueryValue @Schema(pattern = EventType.PATTERN) Optional<String> type,
      @QueryValue @Schema(minLength = 1, maxLength = 256) Optional<String> resourceId,
      @QueryValue @Schema(format = "date-time") Optional<String> since,
      @QueryValue @Schema(format = "date-time") Optional<String> until,
      @QueryValue @Schema(type = "boolean") Optional<String> service,
      @RequestBean Paging paging) {
    Query.Span span = Query.span(since, until);
    var filter =
        new EventFilter(
            type.map(EventType::new),
            resourceId.map(id -> Text.sized("resourceId", id, 256)),
            span.since(),
            span.until(),
            service.map(text -> Query.flag("service", text)));
    return Page.of(
        events.list(access.projectId(), filter, paging.request(), clock.instant()), EventView::of);
  }

  /** Gives an event's envelope, as receivers get it. */
  @Get("/{eventId}")
  @ApiResponse(
      responseCode = "200",
      content = @Content(schema = @Schema(implementation = EventSchemas.EnvelopeSchema.class)))
  String getEvent(Access.Reader access, String eventId) {
    return EventId.parse(eventId)
        .flatMap(id -> events.find(access.projectId(), id))
        .filter(stored -> stored.event().isServedAt(clock.instant()))
        .orElseThrow(() -> Refusal.notFound("event"))
        .envelope()
        .json();
  }

  /** Erases an event's data and resource, and the replies to it. It is never sent again. */
  @Delete("/{eventId}")
  @Status(HttpStatus.NO_CONTENT)
  void eraseEvent(Access.Eraser access, String eventId) {
    erasures.erase(
        access.projectId(), EventId.parse(eventId).orElseThrow(() -> Refusal.notFound("event")));
    access.auditLog().changed("event.erase", eventId);
  }
}
