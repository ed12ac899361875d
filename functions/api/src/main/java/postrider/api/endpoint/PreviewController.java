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
import postrider.core.event.EventId;
import postrider.core.event.EventType;
import postrider.core.project.ProjectId;
import postrider.runtime.json.Fields;
import postrider.runtime.settings.Settings;
import postrider.service.Contents;
import postrider.service.Endpoints;
import postrider.service.PublishBody;
import postrider.store.event.EventStore;

@Controller
@Routes
@Tag(name = "Endpoints")
record PreviewController(
    Endpoints endpoints, EventStore events, Drafts drafts, Settings settings, Clock clock) {
  /**
   * An event's id, or else a type and data. A filter or a template takes the place of the
   * endpoint's, and null removes that.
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

  /** Each takes the place of the endpoint's, and null removes that. */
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
    return preview(access.projectId(), endpoint.options(), endpoint.disabledAt() != null, body);
  }

  /** The same for an endpoint that is yet to be created. */
  @Post("/projects/{projectId}/preview")
  Preview previewNewEndpoint(
      Access.Reader access, @Body @Schema(implementation = NewPreview.class) Fields body) {
    return preview(access.projectId(), drafts.defaultOptions(), false, body);
  }

  private Preview preview(ProjectId project, Options stored, boolean disabled, Fields body) {
    body.only(OptionsShape.namesOf(NewPreview.class).toArray(String[]::new));
    Options options =
        body.object("endpoint")
            .map(given -> given.only("eventTypes", "channels"))
            .map(given -> OptionsShape.read(given, stored, settings.headerPrefix()))
            .orElse(stored);
    Optional<String> filter = Optional.ofNullable(OptionsShape.filter(body, options));
    String template = OptionsShape.template(body, options);
    Envelope envelope = envelope(project, body);
    var contents = new Contents(() -> envelope);
    Optional<Exclusion> mismatch =
        options.mismatch(envelope.heading()).or(() -> contents.exclusionInCall(filter));
    if (mismatch.equals(Optional.of(Exclusion.FILTER_TOO_COSTLY))) {
      throw tooDear();
    }
    return new Preview(
        mismatch.isEmpty(),
        mismatch
            .or(() -> Optional.of(Exclusion.DISABLED).filter(any -> disabled))
            .or(() -> Optional.of(Exclusion.MUTED).filter(any -> options.muted()))
            .map(Text::code)
            .orElse(null),
        contents
            .body(options.bodyFormat(), template)
            .orElseThrow(
                () ->
                    Refusal.tooLarge(
                        "'template' makes a body of over "
                            + Envelope.MAX_BYTES
                            + " bytes of this event.")));
  }

  private static Refusal tooDear() {
    return Refusal.invalid(
        "'filter' takes too long on this event for a preview. Try it on one with shorter lists.");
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
        .filter(found -> found.event().isServedAt(now) && !found.event().heading().erased())
        .orElseThrow(
            () ->
                Refusal.invalid(
                    "'eventId' is no event of this project, or one that has expired or been erased."))
        .envelope();
  }
}
