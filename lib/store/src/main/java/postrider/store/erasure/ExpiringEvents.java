package postrider.store.erasure;

import jakarta.inject.Singleton;
import java.util.Optional;
import postrider.core.event.Event;
import postrider.core.id.ProjectId;
import postrider.core.job.Task;
import postrider.store.event.EventFilter;
import postrider.store.event.EventRows;
import postrider.store.event.EventStore;
import postrider.store.list.ListPage;
import postrider.store.list.ListSource;
import postrider.store.list.Lists;
import postrider.store.list.PageRequest;
import postrider.store.table.Clause;
import postrider.store.table.EventTable;
import postrider.store.table.KeyRange;

/** Finds the events that have a retention of their own, and removes their data. */
@Singleton
public record ExpiringEvents(EventTable table, EventStore events, Lists lists) {
  /** Takes the place of an erasing job's mark, and is followed by the job's round. */
  static final String MARK = "retention.";

  /** An event, and whether an earlier round has removed its data. */
  public record Found(Event event, boolean isLeftToPurge) {}

  /**
   * Returns the task's next events that still have their data, or lost it in this round or the one
   * before. *
   *
   * @param below the page's cursor, which is an event's key, or empty
   */
  public ListPage<Found> of(
      ProjectId project, Task.Expire task, int round, String below, int limit) {
    String own = EventFilter.field("erasedBy", MARK + round);
    ListSource source =
        events
            .byTime("", project)
            .within(KeyRange.between(task.period().since(), task.period().until()))
            .filtered(
                Clause.of(
                    "contains(?, ?) AND (NOT contains(?, ?) OR contains(?, ?) OR contains(?, ?))",
                    EventTable.HEAD,
                    EventFilter.field("keep", task.retention().toString()),
                    EventTable.HEAD,
                    EventFilter.field("erased", true),
                    EventTable.HEAD,
                    EventFilter.field("erasedBy", MARK + (round - 1)),
                    EventTable.HEAD,
                    own));
    return lists.page(
        source,
        PageRequest.past(below.isEmpty() ? null : below, false, limit),
        rows ->
            row ->
                Optional.of(EventRows.event(row))
                    .filter(event -> task.retention().equals(event.header().metadata().retention()))
                    .map(
                        event ->
                            new Found(
                                event,
                                event.header().erased()
                                    && !row.get(EventTable.HEAD).contains(own))));
  }

  /** Does nothing if the event is gone or erased. */
  public void removeData(Event event, int round) {
    table.update(
        EventRows.key(table, event.project(), event.header().id()),
        ErasedEvents.change(event.header().withoutData(), MARK + round, MARK + round),
        ErasedEvents.intact(event));
  }
}
