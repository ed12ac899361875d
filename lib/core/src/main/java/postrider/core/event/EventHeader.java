package postrider.core.event;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import postrider.core.id.EventId;
import postrider.core.json.Json;

/**
 * An envelope's fields other than {@code data}, and the event's metadata.
 *
 * @param sample whether it is the catalog's example, sent as a test to the endpoint that it names
 * @param erased whether its data and its resource are gone
 */
public record EventHeader(
    EventId id,
    EventType type,
    long version,
    Instant occurredAt,
    @Nullable Resource resource,
    boolean sample,
    boolean erased,
    EventMetadata metadata) {
  /** The largest integer that every JSON library reads exactly. */
  public static final long MAX_VERSION = (1L << 53) - 1;

  public EventHeader(
      EventId id, EventType type, long version, Instant occurredAt, @Nullable Resource resource) {
    this(id, type, version, occurredAt, resource, false, false, EventMetadata.NONE);
  }

  public EventHeader with(EventMetadata other) {
    return new EventHeader(id, type, version, occurredAt, resource, sample, erased, other);
  }

  public boolean isTest() {
    return sample || type.equals(EventType.ENDPOINT_TEST);
  }

  public EventHeader afterErasure() {
    EventMetadata kept = EventMetadata.NONE.with(metadata.orderingPosition());
    return new EventHeader(id, type, version, occurredAt, null, sample, true, kept);
  }

  /**
   * The header after the event's own retention has ended. Unlike an erasure, this keeps the
   * metadata.
   */
  public EventHeader withoutData() {
    return afterErasure().with(metadata);
  }

  /** Only events with a resource are ordered. Service events and tests wait for no other event. */
  public boolean needsOrderingPosition() {
    return resource != null && !type.isService() && !isTest();
  }

  public Json toJson() {
    return Json.object()
        .put("id", id)
        .put("type", type)
        .put("version", version)
        .put("occurredAt", occurredAt)
        .put("resource", resource == null ? null : resource.toJson())
        .putUnlessNull("test", sample ? true : null)
        .putUnlessNull("erased", erased ? true : null);
  }
}
