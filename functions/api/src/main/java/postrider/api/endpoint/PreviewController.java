package postrider.api.endpoint;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.micronaut.http.annotation.Body;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Post;
import io.micronaut.serde.annotation.Serdeable;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.Size;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import postrider.api.access.Access;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.Exclusion;
import postrider.core.endpoint.Options;
import postrider.core.event.Envelope;
import postrider.core.event.EventHeader;
import postrider.core.event.EventType;
import postrider.core.event.Resource;
import postrider.core.id.EventId;
import postrider.core.id.ProjectId;
import postrider.core.json.Json;
import postrider.service.endpoint.Endpoints;
import postrider.service.publishing.PublishBody;
import postrider.service.routing.ContentEvaluator;
import postrider.store.event.EventStore;

@Controller
@Tag(name = "Endpoints")
record PreviewController(
    Endpoints endpoints, EventStore events, EndpointDefaults defaults, Clock clock) {
  /**
   * The event to preview: an event's id, or else a type and data. A filter or a template given here
   * replaces the endpoint's, and null previews without one.
   *
   * @param endpoint other event types or channels for the endpoint
   */
  record NewPreview(
      @Schema(pattern = EventId.PATTERN) Optional<EventId> eventId,
      @Schema(pattern = EventType.PATTERN) Optional<EventType> type,
      Optional<Json.RawObject> data,
      @Size(max = PublishBody.MAX_CHANNELS) Optional<List<String>> channels,
      Optional<Resource> resource,
      @Min(1) @Max(EventHeader.MAX_VERSION) Optional<Long> version,
      @JsonUnwrapped OptionsShape.Content content,
      Optional<OptionsShape.Subscription> endpoint) {}

  /**
   * What the endpoint would get.
   *
   * @param matches whether the event passes its event types, channels and filter
   * @param reason why it would not get the event if that were published now, or null
   */
  @Serdeable.Serializable
  record Preview(boolean matches, @Nullable String reason, String body) {}

  /** Shows what an endpoint would get of an event, and sends nothing. */
  @Post(EndpointController.ONE + "/preview")
  Preview previewEndpoint(Access.Reader access, String endpointId, @Body NewPreview body) {
    Endpoint endpoint = endpoints.get(access.projectId(), endpointId);
    return preview(access.projectId(), Optional.of(endpoint), body);
  }

  /** Shows what an endpoint that does not exist yet would get of an event. */
  @Post("/projects/{projectId}/preview")
  Preview previewNewEndpoint(Access.Reader access, @Body NewPreview body) {
    return preview(access.projectId(), Optional.empty(), body);
  }

  private Preview preview(ProjectId project, Optional<Endpoint> saved, NewPreview body) {
    Options stored = saved.map(Endpoint::options).orElseGet(defaults::options);
    Options options =
        body.content().onto(body.endpoint().map(given -> given.onto(stored)).orElse(stored));
    Optional<Endpoint> endpoint = saved.map(one -> one.with(options));
    Envelope envelope = envelope(project, body);
    var evaluator = new ContentEvaluator(() -> envelope);
    EventHeader event = envelope.header();
    Optional<String> filter =
        endpoint
            .map(one -> one.filterFor(event))
            .orElseGet(() -> Optional.ofNullable(options.filter()));
    boolean muted = endpoint.map(one -> one.isMutedFor(event)).orElse(options.muted());
    Optional<Exclusion> mismatch =
        endpoint
            .map(one -> one.mismatch(event))
            .orElseGet(() -> options.mismatch(event))
            .or(() -> evaluator.exclusionInCall(filter));
    if (mismatch.equals(Optional.of(Exclusion.FILTER_TOO_COSTLY))) {
      throw Refusal.field(
          "filter",
          "takes too long on this event for a preview. Try it on one with shorter lists.");
    }
    Optional<String> text = evaluator.body(options.bodyFormat(), options.template());
    if (text.isEmpty()) {
      throw Refusal.tooLarge(
          "'template' makes a body of over " + Envelope.MAX_BYTES + " bytes of this event.");
    }
    boolean disabled = endpoint.map(Endpoint::disabledAt).isPresent();
    Exclusion reason =
        mismatch.orElse(disabled ? Exclusion.DISABLED : muted ? Exclusion.MUTED : null);
    return new Preview(mismatch.isEmpty(), reason == null ? null : Text.code(reason), text.get());
  }

  private Envelope envelope(ProjectId project, NewPreview body) {
    Instant now = clock.instant();
    if (body.eventId().isPresent()
        == Stream.of(body.type(), body.data(), body.channels(), body.resource(), body.version())
            .anyMatch(Optional::isPresent)) {
      throw Refusal.invalid("Give either 'eventId', or 'type' and 'data'.");
    }
    if (body.eventId().isEmpty()) {
      var event =
          new PublishBody(
              Optional.empty(),
              body.type().orElseThrow(() -> Refusal.required("type")),
              body.version(),
              Optional.empty(),
              body.resource(),
              body.channels(),
              body.data().orElseThrow(() -> Refusal.required("data")));
      return event.publication(() -> new EventId("preview"), now, now).envelope();
    }
    String gone = "is no event of this project, or one that has expired or been erased.";
    return events
        .find(project, body.eventId().get())
        .filter(found -> found.event().isServedAt(now) && !found.event().header().erased())
        .orElseThrow(() -> Refusal.field("eventId", gone))
        .envelope();
  }
}
