package postrider.service.erasure;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import postrider.core.id.ProjectId;
import postrider.core.job.Job;
import postrider.runtime.Deadline;
import postrider.runtime.Parallel;
import postrider.runtime.json.Fields;
import postrider.service.publishing.PublishBody;
import postrider.store.erasure.ErasureMarkers;
import postrider.store.ingest.Outbox;

/**
 * Scans the outbox for an erasure. An item has no time, so the first scan marks the resource's
 * items. The API call makes that scan if it has time, and otherwise the job does.
 */
@Singleton
public record OutboxEraser(Outbox outbox, ErasureMarkers markers, Parallel parallel, Clock clock) {
  /** Returns whether it saw all items. It removes nothing, as the call may still be refused. */
  boolean mark(ProjectId project, String resourceId) {
    return scan(project, resourceId, "", item -> outbox.mark(item, clock.instant())).isEmpty();
  }

  /**
   * Runs the job's scan, which also erases the rejected items that the erasure covers.
   *
   * @param after the id of the item to start after, or empty
   * @return the id after which the scan must go on, or empty if it has ended
   */
  public Optional<String> erase(ProjectId project, String resourceId, Job job, String after) {
    Optional<ErasureMarkers.Marker> found = markers.of(project, resourceId, job);
    if (found.isEmpty()) {
      // An earlier release began this erasure, and marked nothing.
      return Optional.empty();
    }
    ErasureMarkers.Marker marker = found.get();
    boolean first = marker.outboxSeenBy().isEmpty();
    Consumer<Outbox.Item> action =
        item -> {
          if (item.rejected() && marker.covers(item)) {
            outbox.eraseRejected(item);
          } else if (first) {
            outbox.mark(item, clock.instant());
          }
        };
    Optional<String> stoppedAt = scan(project, resourceId, after, action);
    if (first && stoppedAt.isEmpty()) {
      markers.saveOutboxSeen(project, resourceId, job, clock.instant());
    }
    return stoppedAt;
  }

  private Optional<String> scan(
      ProjectId project, String resourceId, String after, Consumer<Outbox.Item> action) {
    Instant end = clock.instant().plus(Deadline.API_WORK_TIMEOUT);
    Optional<String> position = Optional.of(after);
    do {
      Outbox.Mentions page = outbox.mentioning(project, resourceId, position.get());
      parallel.each(page.items().stream().filter(one -> isAbout(one, resourceId)).toList(), action);
      position = page.stoppedAt();
    } while (position.isPresent() && clock.instant().isBefore(end));
    return position;
  }

  private static boolean isAbout(Outbox.Item item, String resourceId) {
    return PublishBody.resourceId(() -> Fields.of(item.body().orElse("")))
        .equals(Optional.of(resourceId));
  }
}
