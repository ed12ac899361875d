package postrider.store.erasure;

import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import postrider.core.Times;
import postrider.core.event.Envelope;
import postrider.core.event.Event;
import postrider.core.event.EventHeader;
import postrider.core.event.Publication;
import postrider.core.event.Resource;
import postrider.core.event.RoutableEvent;
import postrider.core.id.EventId;
import postrider.core.id.ProjectId;
import postrider.core.job.Job;
import postrider.store.Write;
import postrider.store.event.EventFilter;
import postrider.store.event.EventRows;
import postrider.store.event.EventStore;
import postrider.store.event.StoredEvent;
import postrider.store.list.ListPage;
import postrider.store.list.ListSource;
import postrider.store.list.Lists;
import postrider.store.list.PageRequest;
import postrider.store.table.Batches;
import postrider.store.table.Clause;
import postrider.store.table.ControlTable;
import postrider.store.table.EventTable;
import postrider.store.table.Row;
import postrider.store.table.RowKey;

/** Takes the data and the resource out of events. */
@Singleton
public record ErasedEvents(
    EventTable table,
    EventStore events,
    ControlTable control,
    ErasureMarkers markers,
    Batches batches,
    Lists lists) {
  /** The mark of an event that was erased before it was stored, until its job has counted it. */
  private static final String ON_ARRIVAL = "arrival";

  /**
   * Stores only what is left after the job's erasure of an event, unless the event's id is taken.
   */
  public void add(Event event, Publication publication, String job) {
    var unused =
        table.putIfAbsent(
            EventRows.row(table, event, publication)
                .set(EventTable.HEAD, erasedHeader(event.header().afterErasure(), job))
                .set(EventTable.ERASED_BY, ON_ARRIVAL)
                .set(EventTable.DATA, null)
                .set(EventTable.ZIPPED_DATA, null));
  }

  /**
   * Reads the events in one call. An event that an erasure covers is returned as the purge will
   * leave it.
   */
  public Function<EventId, Optional<StoredEvent>> findAll(ProjectId project, List<EventId> ids) {
    RowKey own = control.projectKey(project);
    var rows =
        batches.get(
            Stream.concat(Stream.of(own), ids.stream().map(id -> EventRows.key(table, project, id)))
                .toList());
    return id ->
        rows.apply(EventRows.key(table, project, id))
            .map(
                row ->
                    rows.apply(own).filter(found -> isCovered(found, row)).isPresent()
                        ? erased(row)
                        : EventRows.stored(row));
  }

  /** Says whether an erasure covers the event, even if its purge has not reached the event yet. */
  public boolean isCovered(Row project, Row event) {
    if (!ErasureMarkers.hasAny(project)) {
      return false;
    }
    RoutableEvent routable = EventRows.routable(event);
    Resource resource = routable.event().header().resource();
    return resource != null && !markers.since(project, resource.id(), routable.sentAt()).isEmpty();
  }

  private static StoredEvent erased(Row row) {
    Event event = EventRows.event(row);
    EventHeader left = event.header().afterErasure();
    return new StoredEvent(
        new Event(event.project(), event.key(), left, event.expiresAt()),
        Envelope.of(left, "null"));
  }

  /** The write's condition fails if the event is gone, or is erased already. */
  public Write erasing(Event event) {
    return table.updating(
        key(event), change(event.header().afterErasure(), null, "call"), intact(event));
  }

  /**
   * Erases the event as part of a job, and stores the job's id so that the job can find it again.
   * Returns whether the event now has this mark.
   */
  public boolean erase(Event event, String job, String mark) {
    return table.update(
        key(event),
        change(event.header().afterErasure(), job, mark),
        Clause.of(
            "? = ? AND (attribute_not_exists(?) OR ? IN (?, ?))",
            EventTable.POSITION,
            event.key().value(),
            EventTable.ERASED_BY,
            EventTable.ERASED_BY,
            mark,
            ON_ARRIVAL));
  }

  /**
   * Returns the next events that were sent before the job began, and have the resource or were
   * erased by the job. Expired events that are still stored are included. *
   *
   * @param checkpoint a cursor, or empty
   */
  public ListPage<Event> of(
      ProjectId project, String resourceId, Job job, String checkpoint, int limit) {
    String own = EventFilter.field("erasedBy", job.id());
    ListSource source =
        events
            .byTime(job.id(), project)
            .filtered(
                Clause.of(
                    "contains(?, ?) OR contains(?, ?)",
                    EventTable.HEAD,
                    EventFilter.field("id", resourceId),
                    EventTable.HEAD,
                    own));
    return lists.page(
        source,
        PageRequest.resuming(job.id(), checkpoint, limit),
        rows ->
            row ->
                Optional.of(EventRows.event(row))
                    .filter(
                        event -> {
                          Resource resource = event.header().resource();
                          return resource == null
                              ? row.get(EventTable.HEAD).contains(own)
                              : resource.id().equals(resourceId) && wasSentBefore(event, job);
                        }));
  }

  /**
   * The ingest functions store a whole event only if they checked for erasures before the marker
   * was written.
   */
  private boolean wasSentBefore(Event event, Job job) {
    Instant accepted = event.key().acceptedAt();
    return !accepted.isAfter(job.createdAt())
        || (accepted.isBefore(job.createdAt().plus(Times.SETTLING))
            && events
                .routable(event.project(), event.header().id(), event.key())
                .filter(found -> !found.sentAt().isAfter(job.createdAt()))
                .isPresent());
  }

  private RowKey key(Event event) {
    return EventRows.key(table, event.project(), event.header().id());
  }

  private static String erasedHeader(EventHeader left, @Nullable String job) {
    return EventRows.storedHeader(
        left.toJson().putUnlessNull("erasedBy", job).toString(), left.metadata());
  }

  static Clause change(EventHeader left, @Nullable String job, String mark) {
    return Clause.of(
        "SET ? = ?, ? = ? REMOVE ?, ?",
        EventTable.HEAD,
        erasedHeader(left, job),
        EventTable.ERASED_BY,
        mark,
        EventTable.DATA,
        EventTable.ZIPPED_DATA);
  }

  /** Nobody has erased it, though its own retention may have ended. */
  static Clause intact(Event event) {
    return Clause.of(
        "? = ? AND (attribute_not_exists(?) OR begins_with(?, ?))",
        EventTable.POSITION,
        event.key().value(),
        EventTable.ERASED_BY,
        EventTable.ERASED_BY,
        ExpiringEvents.MARK);
  }
}
