package postrider.api.event;

import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import postrider.core.event.EventType;
import postrider.core.id.EventId;

/**
 * Bodies that pass through as text, so that {@code data} is never rewritten. These records only
 * describe them for OpenAPI.
 */
public final class EventSchemas {
  private EventSchemas() {}

  /**
   * An event to publish.
   *
   * @param id publishing it again delivers nothing new; by default the Idempotency-Key, or an id
   *     that follows from it, or else a UUID
   * @param version 1 by default
   * @param channels up to 5; an endpoint that has channels gets the event only if they share one
   * @param data reaches receivers byte for byte
   */
  record NewEvent(
      @Schema(pattern = EventId.PATTERN) @Nullable String id,
      @Schema(pattern = EventType.PATTERN, example = "invoice.paid") String type,
      @Schema(minimum = "1", maximum = "9007199254740991") @Nullable Long version,
      @Nullable Instant occurredAt,
      EventView.@Nullable ResourceView resource,
      @Nullable List<String> channels,
      Map<String, Object> data) {}

  /** Up to 100 events. */
  record NewEvents(List<NewEvent> events) {}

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
      EventView.@Nullable ResourceView resource,
      boolean test,
      boolean erased,
      String erasedBy,
      @Nullable Map<String, Object> data) {}
}
