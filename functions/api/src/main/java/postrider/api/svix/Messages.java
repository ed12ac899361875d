package postrider.api.svix;

import static java.util.Objects.requireNonNull;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import postrider.core.Bytes;
import postrider.core.Refusal;
import postrider.core.event.Envelope;
import postrider.core.event.EventHeader;
import postrider.core.id.EventId;
import postrider.core.id.ProjectId;
import postrider.core.json.Json;
import postrider.core.project.Project;
import postrider.store.event.EventStore;
import postrider.store.event.StoredEvent;

/**
 * Events as Svix's messages. A message's id is derived from its eventId, or else from the caller
 * and its idempotency key. So either name finds the same row, and a repeat is detected.
 */
@Singleton
record Messages(EventStore events, Clock clock) {
  /** Payloads are large, so only this many are kept in memory at a time. */
  private static final int READ_BATCH_SIZE = 20;

  static EventId idOfReference(Project project, String eventId) {
    return id(project, "eventId " + eventId);
  }

  static EventId idOfKey(Project project, String key) {
    return id(project, "key " + key);
  }

  private static EventId id(Project project, String source) {
    String hash =
        Bytes.hash(project.id() + " " + project.createdAt().toEpochMilli() + " " + source);
    return new EventId("msg_" + hash.substring(0, 27));
  }

  /** Finds a message by its id or its eventId. */
  StoredEvent get(Project project, String name) {
    return Stream.concat(EventId.parse(name).stream(), Stream.of(idOfReference(project, name)))
        .flatMap(id -> events.find(project.id(), id).stream())
        .filter(stored -> stored.event().isServedAt(clock.instant()))
        .findFirst()
        .orElseThrow(() -> Refusal.notFound("message"));
  }

  /** Loads the events lazily, in batches. They must be asked for in the order of {@code ids}. */
  Function<EventId, Optional<StoredEvent>> reader(ProjectId project, List<EventId> ids) {
    var loaded = new HashMap<EventId, Optional<StoredEvent>>();
    return id -> {
      if (!loaded.containsKey(id)) {
        List<EventId> next =
            ids.stream().skip(ids.indexOf(id)).distinct().limit(READ_BATCH_SIZE).toList();
        var found = events.findAll(project, next);
        loaded.clear();
        next.forEach(one -> loaded.put(one, found.apply(one)));
      }
      return requireNonNull(loaded.get(id));
    };
  }

  static Json view(StoredEvent stored, boolean withContent) {
    return view(
        stored.event().header(),
        stored.event().key().acceptedAt(),
        Optional.of(stored.envelope()).filter(any -> withContent));
  }

  static Json view(EventHeader event, Instant acceptedAt, Optional<Envelope> content) {
    return Json.object()
        .put("id", event.id())
        .put("eventId", event.metadata().reference())
        .put("eventType", event.type())
        .put("channels", event.metadata().channels().orNull())
        .put("timestamp", acceptedAt)
        .put("payload", content.map(Messages::payload).orElse(Json.object()));
  }

  /** Clients can read only an object. */
  private static Object payload(Envelope envelope) {
    if (envelope.header().erased()) {
      return Json.object().put("expired", true);
    }
    return envelope.data().stripLeading().startsWith("{")
        ? new Json.Raw(envelope.data())
        : Json.object().put("raw", envelope.data());
  }
}
