package postrider.service.erasure;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import postrider.core.Refusal;
import postrider.core.event.Event;
import postrider.core.id.EventId;
import postrider.core.id.ProjectId;
import postrider.core.job.Job;
import postrider.core.job.Task;
import postrider.service.Commit;
import postrider.service.job.Jobs;
import postrider.store.erasure.ErasedEvents;
import postrider.store.erasure.ErasureMarkers;
import postrider.store.event.EventStore;

/** Erases single events, and starts the erasure of a resource. */
@Singleton
public record Erasures(
    EventStore events,
    ErasedEvents erased,
    ErasureMarkers markers,
    OutboxEraser outbox,
    Jobs jobs,
    Clock clock) {
  /** Also erases an expired event that is kept for its deliveries. A job purges the deliveries. */
  public void erase(ProjectId project, EventId id) {
    Event event = events.routable(project, id).orElseThrow(() -> Refusal.notFound("event")).event();
    // An event whose own retention has ended still has its other name and its channels to erase.
    if (!event.header().equals(event.header().afterErasure())) {
      var unused =
          jobs.follow(List.of(erased.erasing(event)), Job.purgeEvent(event, clock.instant()));
    }
  }

  /** Erases every event sent about the resource. None of them is delivered after this returns. */
  public Job eraseResource(ProjectId project, Task.PurgeResource task, Commit<Job> commit) {
    boolean outboxSeen = outbox.mark(project, task.resourceId());
    Commit<Job> marking =
        (job, owner, writes) -> {
          var all = new ArrayList<>(writes);
          all.addAll(markers.adding(project, task.resourceId(), job, outboxSeen));
          if (commit.of(job, owner, all).isPresent()) {
            throw Refusal.notFound("project");
          }
          return Optional.empty();
        };
    return jobs.start(project, task, marking);
  }
}
