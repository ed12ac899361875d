package postrider.jobs;

import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import postrider.core.ErrorCode;
import postrider.core.id.EventId;
import postrider.core.id.EventKey;
import postrider.core.id.ProjectId;
import postrider.runtime.Parallel;
import postrider.store.UnreadableRow;
import postrider.store.erasure.ErasedEvents;
import postrider.store.event.StoredEvent;

/**
 * Finds the events that have expired or been erased, including those that an erasure's job has not
 * yet reached.
 */
@Singleton
record UnsendableEvents(ErasedEvents events, Parallel parallel) {
  /** An event that can be sent has no entry. */
  Map<EventKey, ErrorCode> among(ProjectId project, Map<EventKey, EventId> ids) {
    if (ids.isEmpty()) {
      return Map.of();
    }
    var read = events.findAll(project, List.copyOf(ids.values()));
    var causes = new ConcurrentHashMap<EventKey, ErrorCode>();
    parallel.each(
        List.copyOf(ids.entrySet()),
        one -> {
          try {
            whyUnsendable(one.getKey(), read.apply(one.getValue()))
                .ifPresent(cause -> causes.put(one.getKey(), cause));
          } catch (UnreadableRow damaged) {
            // The sender reports the damage, and there it delays no other delivery.
          }
        });
    return causes;
  }

  /** An expired event's id can be published again, and then belongs to another event. */
  private static Optional<ErrorCode> whyUnsendable(EventKey key, Optional<StoredEvent> found) {
    if (found.isEmpty() || !found.get().event().key().equals(key)) {
      return Optional.of(ErrorCode.EVENT_EXPIRED);
    }
    return found.filter(one -> one.event().header().erased()).map(one -> ErrorCode.EVENT_ERASED);
  }
}
