package postrider.api.event;

import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Delete;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.QueryValue;
import io.micronaut.http.annotation.RequestBean;
import io.micronaut.http.annotation.Status;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.validation.constraints.Size;
import java.time.Clock;
import java.time.Instant;
import java.util.Optional;
import postrider.api.access.Access;
import postrider.api.http.JsonOf;
import postrider.api.http.Page;
import postrider.api.http.Paging;
import postrider.api.http.Query;
import postrider.core.Refusal;
import postrider.core.event.EventType;
import postrider.core.id.EventId;
import postrider.service.erasure.Erasures;
import postrider.store.event.EventFilter;
import postrider.store.event.EventStore;
import postrider.store.event.StoredEvent;

@Controller("/projects/{projectId}/events")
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
      @QueryValue @Schema(pattern = EventType.PATTERN) Optional<EventType> type,
      @QueryValue @Size(min = 1, max = 256) Optional<String> resourceId,
      @QueryValue Optional<Instant> since,
      @QueryValue Optional<Instant> until,
      @QueryValue Optional<Boolean> service,
      @RequestBean Paging paging) {
    Query.requireInOrder(since, until);
    var filter = new EventFilter(type, resourceId, since, until, service);
    return Page.of(
        events.list(access.projectId(), filter, paging.request(), clock.instant()), EventView::of);
  }

  /** Gives an event's envelope, as receivers get it. */
  @Get("/{eventId}")
  JsonOf<EventView.EnvelopeSchema> getEvent(Access.Reader access, String eventId) {
    StoredEvent stored =
        events
            .find(access.projectId(), EventId.inPath(eventId))
            .filter(found -> found.event().isServedAt(clock.instant()))
            .orElseThrow(() -> Refusal.notFound("event"));
    return new JsonOf<>(stored.envelope().json());
  }

  /** Erases an event's data and resource, and the replies to it. It is never sent again. */
  @Delete("/{eventId}")
  @Status(HttpStatus.NO_CONTENT)
  void eraseEvent(Access.Eraser access, String eventId) {
    erasures.erase(access.projectId(), EventId.inPath(eventId));
    access.auditLog().changed("event.erase", eventId);
  }
}
