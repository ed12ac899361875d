package postrider.ingest;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.Optional;
import postrider.catalog.CatalogCheck;
import postrider.core.ErrorCode;
import postrider.core.Refusal;
import postrider.core.event.Event;
import postrider.core.event.Publication;
import postrider.core.id.EventId;
import postrider.core.id.ProjectId;
import postrider.runtime.json.Fields;
import postrider.service.project.Projects;
import postrider.service.publishing.PublishBody;
import postrider.service.publishing.Publishing;
import postrider.store.erasure.ErasedEvents;
import postrider.store.erasure.ErasureMarkers;

/**
 * Publishes for a producer that is authorized by its write access to the outbox or the queue. It
 * throws a refusal for an invalid body.
 */
@Singleton
record Ingest(
    Publishing publishing,
    CatalogCheck catalog,
    ErasureMarkers erasures,
    ErasedEvents erased,
    Clock clock) {
  /**
   * Returns the project, and the erasures that would cover the body if it was sent at {@code
   * earliest}.
   */
  ErasureMarkers.Found find(String projectId, Fields body, Instant earliest) {
    return erasures
        .find(ProjectId.of("projectId", projectId), PublishBody.resourceId(() -> body), earliest)
        .orElseThrow(Projects::noneNamed);
  }

  /** The default id is derived from the item or message, so doing this twice creates one event. */
  void publish(ErasureMarkers.Found found, Fields body, String defaultId, Instant sentAt) {
    Instant now = clock.instant();
    Optional<String> erasure =
        found.erasures().stream()
            .filter(marker -> !marker.at().isBefore(sentAt))
            .map(ErasureMarkers.Marker::job)
            .findFirst();
    try {
      Publication publication =
          PublishBody.read(body, () -> EventId.of("id", defaultId), sentAt, now);
      if (erasure.isPresent()) {
        Event event = publishing.accepted(found.project(), publication.envelope().header(), now);
        erased.add(event, publication, erasure.get());
      } else {
        publishing.publish(found.project(), publication, catalog, now);
      }
    } catch (Refusal refusal) {
      // A rejected item keeps its data. So one that an erasure covers, or that repeats an erased
      // event, is dropped.
      if (erasure.isEmpty() && !refusal.code().equals(ErrorCode.EVENT_ERASED.code())) {
        throw refusal;
      }
    }
  }
}
