package postrider.service.publishing;

import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;
import postrider.core.Refusal;
import postrider.core.Times;
import postrider.core.event.EventHeader;
import postrider.core.event.EventMetadata;
import postrider.core.event.EventType;
import postrider.core.event.Publication;
import postrider.core.event.Resource;
import postrider.core.id.EventId;
import postrider.runtime.json.Fields;

/** Reads the publish body that the API, the outbox and the ingest queue have in common. */
public final class PublishBody {
  private static final int MAX_CHANNELS = 5;

  private PublishBody() {}

  public static Publication read(
      Fields body, Supplier<EventId> defaultId, Instant sentAt, Instant now) {
    body.only("id", "type", "version", "occurredAt", "resource", "channels", "data");
    var type = new EventType(body.text("type"));
    var header =
        new EventHeader(
                body.optionalText("id").map(EventId::new).orElseGet(defaultId),
                type,
                body.integer("version", 1, EventHeader.MAX_VERSION).orElse(1L),
                body.time("occurredAt").orElse(Times.earlier(sentAt, now)),
                body.object("resource")
                    .map(it -> new Resource(it.only("type", "id").text("type"), it.text("id")))
                    .orElse(null))
            .with(EventMetadata.of(body.channels(MAX_CHANNELS)));
    boolean inWholeSeconds =
        body.optionalText("occurredAt").filter(Times::isWholeSecond).isPresent();
    return Publication.checked(header, inWholeSeconds, body.rawObject("data"), sentAt, now);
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
