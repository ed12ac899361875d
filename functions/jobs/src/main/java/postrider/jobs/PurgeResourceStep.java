package postrider.jobs;

import static postrider.core.job.Task.PurgeResource.IN_OUTBOX;

import jakarta.inject.Singleton;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import postrider.core.event.Event;
import postrider.core.id.ProjectId;
import postrider.core.job.Job;
import postrider.core.job.JobCounts;
import postrider.core.job.Progress;
import postrider.core.job.Task;
import postrider.runtime.Parallel;
import postrider.service.erasure.OutboxEraser;
import postrider.store.erasure.ErasedEvents;
import postrider.store.list.ListPage;

/** Erases and purges one resource's outbox items and events, until a round finds no more. */
@Singleton
record PurgeResourceStep(
    OutboxEraser outbox, ErasedEvents erased, EventPurger purger, Parallel parallel)
    implements Step<Task.PurgeResource> {
  private static final int PAGE_SIZE = 25;

  /**
   * Each round begins with the outbox, so the position is an outbox item or a cursor of the events.
   * A page is read again until its events are purged.
   */
  @Override
  public Progress run(Task.PurgeResource task, StepContext context) {
    ProjectId project = context.project();
    Job job = context.job();
    RepeatedScan before = RepeatedScan.of(context.checkpoint());
    String cursor = before.position();
    if (cursor.isEmpty() || cursor.startsWith(IN_OUTBOX)) {
      String after = Stage.of(cursor, IN_OUTBOX).cursor();
      Optional<String> stoppedAt = outbox.erase(project, task.resourceId(), job, after);
      if (stoppedAt.isPresent()) {
        return before.to(IN_OUTBOX + stoppedAt.get(), JobCounts.NONE, 0);
      }
      cursor = "";
    }
    ListPage<Event> page = erased.of(project, task.resourceId(), job, cursor, PAGE_SIZE);
    // This mark lets a repeated step recognise its own work.
    String mark = job.digits() + "." + before.number();
    int erasedCount =
        Collections.frequency(
            parallel.map(page.items(), event -> erased.erase(event, job.id(), mark)), true);
    RepeatedScan scan = before.changing(erasedCount > 0);
    int budgetPerEvent = BUDGET / Math.max(1, page.items().size());
    List<Integer> written =
        parallel.map(page.items(), event -> purger.purge(project, event.key(), budgetPerEvent));
    if (written.contains(budgetPerEvent)) {
      return scan.to(scan.position(), JobCounts.NONE, BUDGET);
    }
    int rows = erasedCount + written.stream().mapToInt(count -> count).sum();
    return page.nextCursor() == null
        ? scan.end(JobCounts.of(erasedCount), context.indexLag())
        : scan.to(page.nextCursor(), JobCounts.of(erasedCount), rows);
  }
}
