package postrider.api.event;

import io.micronaut.serde.annotation.Serdeable;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import postrider.core.event.Event;
import postrider.core.event.EventHeader;
import postrider.core.event.Resource;

/** An event without its data. */
@Serdeable.Serializable
@Schema(name = "Event")
public record EventView(
    String id,
    String type,
    long version,
    Instant occurredAt,
    @Nullable ResourceView resource,
    @Nullable List<String> channels,
    Instant acceptedAt,
    boolean erased) {
  /** The thing that an event is about. */
  @Serdeable.Serializable
  @Schema(name = "Resource")
  record ResourceView(
      @Schema(minLength = 1, maxLength = 256) String type,
      @Schema(minLength = 1, maxLength = 256) String id) {}

  /**
   * The body that receivers get.
   *
   * @param test present only when the catalog's example is sent as a test
   * @param erased present only once the event is erased; its data is then null
   * @param erasedBy present only if a job has erased the event
   */
  @Schema(name = "Envelope")
  public record EnvelopeSchema(
      String id,
      String type,
      long version,
      Instant occurredAt,
      @Nullable ResourceView resource,
      boolean test,
      boolean erased,
      String erasedBy,
      @Nullable Map<String, Object> data) {}

  static EventView of(Event event) {
    EventHeader header = event.header();
    Resource resource = header.resource();
    return new EventView(
        header.id().value(),
        header.type().value(),
        header.version(),
        header.occurredAt(),
        resource == null ? null : new ResourceView(resource.type(), resource.id()),
        header.metadata().channels().orNull(),
        event.key().acceptedAt(),
        header.erased());
  }
}
