package postrider.service;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import postrider.core.job.Job;
import postrider.core.project.ProjectId;
import postrider.runtime.Deadline;
import postrider.runtime.Parallel;
import postrider.runtime.json.Fields;
import postrider.store.ingest.Outbox;
import postrider.store.project.ErasureMarkers;

/**
 * An erasure's walks through the outbox. An item bears no time, so the first walk marks those of
 * the resource. The call makes that one if it has the time, and otherwise the job does.
 */
@Singleton
public record OutboxEraser(Outbox outbox, ErasureMarkers notes, Parallel parallel, Clock clock) {
  /** Says whether it has seen all items. It removes nothing, since the call may yet be refused. */
  boolean mark(ProjectId project, String resourceId) {
    return walk(project, resourceId, "", item -> outbox.mark(item, clock.instant())).isEmpty();
  }

  /**
   * The job's walk, which also erases the rejected items that the erasure covers.
   *
   * @param after the id of an item, or empty
   * @return the id after which it has to go on, unless it has ended
   */
  public Optional<String> erase(ProjectId project, String resourceId, Job job, String after) {
    Optional<ErasureMarkers.Note> found = notes.of(project, resourceId, job);
    if (found.isEmpty()) {
      // An earlier release began it, and marked nothing.
      return Optional.empty();
    }
    ErasureMarkers.Note note = found.get();
    boolean first = note.outboxSeenBy().isEmpty();
    Optional<String> stoppedAt =
        walk(
            project,
            resourceId,
            after,
            item -> {
              if (item.rejected() && note.covers(item)) {
                outbox.eraseRejected(item);
              } else if (first) {
                outbox.mark(item, clock.instant());
              }
            });
    if (first && stoppedAt.isEmpty()) {
      notes.noteOutboxSeen(project, resourceId, job, clock.instant());
    }
    return stoppedAt;
  }

  private Optional<String> walk(
      ProjectId project, String resourceId, String after, Consumer<Outbox.Item> action) {
    Instant end = clock.instant().plus(Deadline.WORK_OF_CALL);
    Optional<String> place = Optional.of(after);
    do {
      Outbox.Mentions page = outbox.mentioning(project, resourceId, place.get());
      parallel.each(page.items().stream().filter(one -> isAbout(one, resourceId)).toList(), action);
      place = page.stoppedAt();
    } while (place.isPresent() && clock.instant().isBefore(end));
    return place;
  }

  private static boolean isAbout(Outbox.Item item, String resourceId) {
    return PublishBody.resourceId(() -> Fields.of(item.body().orElse("")))
        .equals(Optional.of(resourceId));
  }
}
