package postrider.store.erasure;

import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.function.Function;
import postrider.core.event.Event;
import postrider.core.id.ProjectId;
import postrider.core.job.Task;
import postrider.store.event.EventRows;
import postrider.store.event.EventStore;
import postrider.store.event.StoredHeader;
import postrider.store.list.ListPage;
import postrider.store.list.ListSource;
import postrider.store.list.Lists;
import postrider.store.list.PageRequest;
import postrider.store.table.Clause;
import postrider.store.table.EventTable;
import postrider.store.table.KeyRange;
import postrider.store.table.Row;

/** Finds the events that have a retention of their own, and removes their data. */
@Singleton
public record ExpiringEvents(EventTable table, EventStore events, Lists lists) {
  /** Takes the place of an erasing job's mark, and is followed by the job's round. */
  static final String MARK = "retention.";

  /** An event, and whether an earlier round has removed its data. */
  public record Found(Event event, boolean isLeftToPurge) {}

  /**
   * Returns the task's next events that still have their data, or lost it in this round or the one
   * before.
   *
   * @param below the page's cursor, which is an event's key, or empty
   */
  public ListPage<Found> of(
      ProjectId project, Task.Expire task, int round, String below, int limit) {
    Clause recently =
        StoredHeader.has(ErasedEvents.JOB, MARK + (round - 1))
            .or(StoredHeader.has(ErasedEvents.JOB, MARK + round));
    Clause finished = StoredHeader.has("erased", true).and(recently.not());
    ListSource source =
        events
            .byTime("", project)
            .within(KeyRange.between(task.period().since(), task.period().until()))
            .filtered(StoredHeader.has("keep", task.retention().toString()).and(finished.not()));
    Function<Row, Optional<Found>> read =
        row -> {
          Event event = EventRows.event(row);
          boolean isLeft = event.header().erased() && !ErasedEvents.isErasedBy(row, MARK + round);
          return task.retention().equals(event.header().metadata().retention())
              ? Optional.of(new Found(event, isLeft))
              : Optional.empty();
        };
    return lists.page(
        source, PageRequest.past(below.isEmpty() ? null : below, false, limit), rows -> read);
  }

  /** Does nothing if the event is gone or erased. */
  public void removeData(Event event, int round) {
    table.update(
        EventRows.key(table, event.project(), event.header().id()),
        ErasedEvents.change(event.header().withoutData(), MARK + round, MARK + round),
        ErasedEvents.intact(event));
  }
}
