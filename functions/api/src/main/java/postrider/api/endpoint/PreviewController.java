package postrider.api.endpoint;

import io.micronaut.http.annotation.Body;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Post;
import io.micronaut.serde.annotation.Serdeable;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import postrider.api.access.Access;
import postrider.api.http.Routes;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.Exclusion;
import postrider.core.endpoint.Options;
import postrider.core.event.Envelope;
import postrider.core.event.EventHeader;
import postrider.core.event.EventType;
import postrider.core.id.EventId;
import postrider.core.id.ProjectId;
import postrider.runtime.json.Fields;
import postrider.runtime.settings.Settings;
import postrider.service.endpoint.Endpoints;
import postrider.service.publishing.PublishBody;
import postrider.service.routing.ContentEvaluator;
import postrider.store.event.EventStore;

@Controller
@Routes
@Tag(name = "Endpoints")
record PreviewController(
    Endpoints endpoints,
    EventStore events,
    EndpointRequests requests,
    Settings settings,
    Clock clock) {
  /**
   * The event to preview: an event's id, or else a type and data. A filter or a template given here
   * replaces the endpoint's, and null previews without one.
   *
   * @param endpoint other event types or channels for the endpoint
   */
  record NewPreview(
      @Schema(pattern = EventId.PATTERN) @Nullable String eventId,
      @Schema(pattern = EventType.PATTERN) @Nullable String type,
      @Nullable Map<String, Object> data,
      @Nullable List<String> channels,
      @Nullable Map<String, String> resource,
      @Nullable Long version,
      @Nullable Map<String, Object> filter,
      @Nullable Object template,
      @Nullable Subscription endpoint) {}

  /** Each field replaces the endpoint's value for this preview, and null previews without it. */
  record Subscription(@Nullable List<String> eventTypes, @Nullable List<String> channels) {}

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
  Preview previewEndpoint(
      Access.Reader access,
      String endpointId,
      @Body @Schema(implementation = NewPreview.class) Fields body) {
    Endpoint endpoint =
        endpoints.get(access.projectId(), endpoints.id(access.projectId(), endpointId));
    return preview(access.projectId(), Optional.of(endpoint), body);
  }

  /** Shows what an endpoint that does not exist yet would get of an event. */
  @Post("/projects/{projectId}/preview")
  Preview previewNewEndpoint(
      Access.Reader access, @Body @Schema(implementation = NewPreview.class) Fields body) {
    return preview(access.projectId(), Optional.empty(), body);
  }

  private Preview preview(ProjectId project, Optional<Endpoint> saved, Fields body) {
    body.only(OptionsShape.namesOf(NewPreview.class).toArray(String[]::new));
    Options stored = saved.map(Endpoint::options).orElseGet(requests::defaultOptions);
    Options subscribed =
        body.object("endpoint")
            .map(given -> given.only("eventTypes", "channels"))
            .map(given -> OptionsShape.read(given, stored, settings.headerPrefix()))
            .orElse(stored);
    // Only the filter and the template are options here. The body's channels belong to the event.
    Options options =
        OptionsShape.read(body.without("channels"), subscribed, settings.headerPrefix());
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
      throw tooExpensive();
    }
    return new Preview(
        mismatch.isEmpty(),
        mismatch
            .or(
                () ->
                    endpoint.filter(one -> one.disabledAt() != null).map(any -> Exclusion.DISABLED))
            .or(() -> Optional.of(Exclusion.MUTED).filter(any -> muted))
            .map(Text::code)
            .orElse(null),
        evaluator
            .body(options.bodyFormat(), options.template())
            .orElseThrow(
                () ->
                    Refusal.tooLarge(
                        "'template' makes a body of over "
                            + Envelope.MAX_BYTES
                            + " bytes of this event.")));
  }

  private static Refusal tooExpensive() {
    return Refusal.field(
        "filter", "takes too long on this event for a preview. Try it on one with shorter lists.");
  }

  private Envelope envelope(ProjectId project, Fields body) {
    Instant now = clock.instant();
    if (body.hasValue("eventId")
        == Stream.of("type", "data", "channels", "resource", "version").anyMatch(body::hasValue)) {
      throw Refusal.invalid("Give either 'eventId', or 'type' and 'data'.");
    }
    if (!body.hasValue("eventId")) {
      return PublishBody.read(
              body.without("eventId").without("filter").without("template").without("endpoint"),
              () -> new EventId("preview"),
              now,
              now)
          .envelope();
    }
    return events
        .find(project, EventId.of("eventId", body.text("eventId")))
        .filter(found -> found.event().isServedAt(now) && !found.event().header().erased())
        .orElseThrow(
            () ->
                Refusal.field(
                    "eventId",
                    "is no event of this project, or one that has expired or been erased."))
        .envelope();
  }
}
