package postrider.service;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import postrider.core.Refusal;
import postrider.core.event.Event;
import postrider.core.event.EventId;
import postrider.core.job.Job;
import postrider.core.job.Task;
import postrider.core.project.ProjectId;
import postrider.runtime.Parallel;
import postrider.runtime.json.Fields;
import postrider.store.event.ErasedEvents;
import postrider.store.event.EventStore;
import postrider.store.ingest.Outbox;
import postrider.store.project.ErasureNotes;

/** Erases single events, and starts the erasure of a resource. */
@Singleton
public record Erasing(
    EventStore events,
    ErasedEvents erased,
    ErasureNotes notes,
    Outbox outbox,
    Jobs jobs,
    Parallel parallel,
    Clock clock) {
  /** Leaves the call the time to end before API Gateway gives up, at 30 s. */
  private static final Duration TIME_FOR_OUTBOX = Duration.ofSeconds(18);

  /** Also one that has expired, and is only kept for its deliveries. A job sees to those. */
  public void erase(ProjectId project, EventId id) {
    Event event = events.arrival(project, id).orElseThrow(() -> Refusal.notFound("event")).event();
    // One whose own retention has ended still has its other name and its channels.
    if (!event.heading().equals(event.heading().afterErasure())) {
      var unused = jobs.follow(List.of(erased.erasing(event)), Job.scrub(event, clock.instant()));
    }
  }

  /**
   * Covers all that has been sent about the resource, and from here on none of that is delivered.
   */
  public Job eraseResource(ProjectId project, Task.Erasure task, Commit<Job> commit) {
    List<Outbox.Item> items = dateInOutbox(project, task.resourceId());
    Job started =
        jobs.start(
            project,
            task,
            (job, owner, writes) -> {
              var all = new ArrayList<>(writes);
              all.addAll(notes.adding(project, task.resourceId(), job));
              if (commit.of(job, owner, all).isPresent()) {
                throw Refusal.notFound("project");
              }
              return Optional.empty();
            });
    // Only now, because a call that is refused must remove nothing.
    parallel.each(items, outbox::eraseIfRejected);
    return started;
  }

  /**
   * An item bears no time, and its stream record only a second, so only a look can tell which were
   * written before the erasure. Returns those about the resource, the rejected ones too.
   */
  private List<Outbox.Item> dateInOutbox(ProjectId project, String resourceId) {
    var found = new ArrayList<Outbox.Item>();
    Instant end = clock.instant().plus(TIME_FOR_OUTBOX);
    for (Iterator<List<Outbox.Item>> pages = outbox.mentioning(project, resourceId);
        pages.hasNext(); ) {
      List<Outbox.Item> page =
          pages.next().stream()
              .filter(
                  item ->
                      PublishBody.resourceId(() -> Fields.of(item.body().orElse("")))
                          .equals(Optional.of(resourceId)))
              .toList();
      parallel.each(
          page.stream().filter(item -> !item.rejected()).toList(),
          item -> outbox.date(item, clock.instant()));
      found.addAll(page);
      if (pages.hasNext() && clock.instant().isAfter(end)) {
        throw Refusal.unavailable(
            "The project has too many items in the outbox to look through. Send the call again once they are published, or delete the rejected ones.");
      }
    }
    return found;
  }
}
