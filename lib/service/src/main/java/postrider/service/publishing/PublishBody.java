package postrider.service.publishing;

import io.swagger.v3.oas.annotations.media.Schema;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.Size;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import postrider.core.Refusal;
import postrider.core.Times;
import postrider.core.event.Channels;
import postrider.core.event.EventHeader;
import postrider.core.event.EventMetadata;
import postrider.core.event.EventType;
import postrider.core.event.Publication;
import postrider.core.event.Resource;
import postrider.core.id.EventId;
import postrider.core.json.Json;
import postrider.runtime.json.Fields;

/**
 * The body that the API, the outbox and the ingest queue have in common. The annotations describe
 * it in the OpenAPI document.
 */
@Schema(name = "NewEvent", description = "An event to publish.")
public record PublishBody(
    @Schema(
            pattern = EventId.PATTERN,
            description =
                "publishing it again delivers nothing new; by default the Idempotency-Key, or an id that follows from it, or else a UUID")
        Optional<EventId> id,
    @Schema(pattern = EventType.PATTERN, example = "invoice.paid") EventType type,
    @Schema(description = "1 by default") @Min(1) @Max(EventHeader.MAX_VERSION)
        Optional<Long> version,
    @Schema(format = "date-time") Optional<String> occurredAt,
    Optional<Resource> resource,
    @Schema(
            description =
                "up to 5; an endpoint that has channels gets the event only if they share one")
        @Size(max = MAX_CHANNELS)
        Optional<List<String>> channels,
    @Schema(description = "reaches receivers byte for byte") Json.RawObject data) {
  public static final int MAX_CHANNELS = 5;

  public static Publication read(
      Fields body, Supplier<EventId> defaultId, Instant sentAt, Instant now) {
    return body.as(PublishBody.class).publication(defaultId, sentAt, now);
  }

  public Publication publication(Supplier<EventId> defaultId, Instant sentAt, Instant now) {
    Instant time =
        occurredAt.map(text -> Times.parse("occurredAt", text)).orElse(Times.earlier(sentAt, now));
    var header =
        new EventHeader(
            id.orElseGet(defaultId), type, version.orElse(1L), time, resource.orElse(null));
    return Publication.checked(
        header.with(EventMetadata.of(Channels.checked(channels))),
        occurredAt.filter(Times::isWholeSecond).isPresent(),
        data.text(),
        sentAt,
        now);
  }

  /** Returns the id of the resource that a body names, even if the rest of the body is invalid. */
  public static Optional<String> resourceId(Supplier<Fields> body) {
    try {
      return body.get().object("resource").flatMap(resource -> resource.optionalText("id"));
    } catch (Refusal unreadable) {
      return Optional.empty();
    }
  }
}
