package postrider.store.erasure;

import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import postrider.core.ErrorCode;
import postrider.core.Times;
import postrider.core.delivery.Delivery;
import postrider.core.event.Envelope;
import postrider.core.event.Event;
import postrider.core.event.EventHeader;
import postrider.core.event.Publication;
import postrider.core.event.Resource;
import postrider.core.event.RoutableEvent;
import postrider.core.id.EventId;
import postrider.core.id.EventKey;
import postrider.core.id.ProjectId;
import postrider.core.job.Job;
import postrider.runtime.Parallel;
import postrider.store.UnreadableRow;
import postrider.store.Write;
import postrider.store.event.EventRows;
import postrider.store.event.EventStore;
import postrider.store.event.StoredEvent;
import postrider.store.event.StoredHeader;
import postrider.store.list.ListPage;
import postrider.store.list.ListSource;
import postrider.store.list.Lists;
import postrider.store.list.PageRequest;
import postrider.store.table.Batches;
import postrider.store.table.Clause;
import postrider.store.table.Column;
import postrider.store.table.ControlTable;
import postrider.store.table.EventTable;
import postrider.store.table.Row;
import postrider.store.table.RowKey;

/**
 * Takes the data and the resource out of events. To its readers an event is erased as soon as an
 * erasure covers it, even if that erasure's job has not reached it yet.
 */
@Singleton
public record ErasedEvents(
    EventTable table,
    EventStore events,
    ControlTable control,
    ErasureMarkers markers,
    Batches batches,
    Lists lists,
    Parallel parallel) {
  /**
   * What tells whether an event is erased, in its own row and its project's. It leaves out the
   * payload.
   */
  private static final Column<?>[] ERASURE_COLUMNS = {
    EventTable.POSITION,
    EventTable.HEAD,
    Column.EXPIRES_AT,
    EventTable.SENT_AT,
    EventTable.ERASED_BY,
    ControlTable.ERASURES_UNTIL
  };

  /** The mark of an event that was erased before it was stored, until its job has counted it. */
  private static final String ON_ARRIVAL = "arrival";

  /** The field of an erased header that names the job, which finds the event by it in the index. */
  static final String JOB = "erasedBy";

  /** Stores only what the job's erasure would leave of the event, unless its id is taken. */
  public void add(Event event, Publication publication, String job) {
    Row row = EventRows.row(table, event, publication).set(EventTable.ERASED_BY, ON_ARRIVAL);
    row.set(EventTable.HEAD, erasedHeader(event.header().afterErasure(), job));
    table.putIfAbsent(row.set(EventTable.DATA, null).set(EventTable.ZIPPED_DATA, null));
  }

  /** Reads the events in one call. An erased one is returned as the job leaves it. */
  public Function<EventId, Optional<StoredEvent>> findAll(ProjectId project, List<EventId> ids) {
    var rows = batches.get(keys(project, ids));
    Function<Row, StoredEvent> read =
        row ->
            isCovered(rows.apply(control.projectKey(project)), row)
                ? erased(row)
                : EventRows.stored(row);
    return id -> rows.apply(EventRows.key(table, project, id)).map(read);
  }

  public Optional<StoredEvent> find(ProjectId project, EventId id) {
    return findAll(project, List.of(id)).apply(id);
  }

  /** Finds the events that are gone or erased. An event that can be sent has no entry. */
  public Map<EventKey, ErrorCode> unsendable(ProjectId project, Map<EventKey, EventId> ids) {
    if (ids.isEmpty()) {
      return Map.of();
    }
    var rows = batches.getColumns(keys(project, ids.values()), ERASURE_COLUMNS);
    var causes = new ConcurrentHashMap<EventKey, ErrorCode>();
    parallel.each(
        List.copyOf(ids.entrySet()),
        one -> {
          try {
            Optional<Row> event = rows.apply(EventRows.key(table, project, one.getValue()));
            if (event.isEmpty() || !EventRows.isOf(event.get(), one.getKey())) {
              causes.put(one.getKey(), ErrorCode.EVENT_EXPIRED);
            } else if (isErased(rows.apply(control.projectKey(project)), event.get())) {
              causes.put(one.getKey(), ErrorCode.EVENT_ERASED);
            }
          } catch (UnreadableRow damaged) {
            // The sender reports the damage, and there it delays no other delivery.
          }
        });
    return causes;
  }

  /** Tells which of these deliveries' events are erased. */
  public Predicate<Delivery> among(ProjectId project, List<Delivery> deliveries) {
    var ids = new LinkedHashMap<EventKey, EventId>();
    deliveries.forEach(one -> ids.put(one.id().event(), one.eventId()));
    Map<EventKey, ErrorCode> causes = unsendable(project, ids);
    return one -> causes.get(one.id().event()) == ErrorCode.EVENT_ERASED;
  }

  public boolean isErased(Event event) {
    return unsendable(event.project(), Map.of(event.key(), event.header().id()))
        .containsValue(ErrorCode.EVENT_ERASED);
  }

  /** Decides from the rows of the event and of its project. It may also read erasure markers. */
  public boolean isErased(Optional<Row> project, Row event) {
    return EventRows.isErased(event) || isCovered(project, event);
  }

  private boolean isCovered(Optional<Row> project, Row event) {
    if (project.isEmpty() || !ErasureMarkers.hasAny(project.get())) {
      return false;
    }
    RoutableEvent routable = EventRows.routable(event);
    Resource resource = routable.event().header().resource();
    return resource != null
        && !markers.since(project.get(), resource.id(), routable.sentAt()).isEmpty();
  }

  private List<RowKey> keys(ProjectId project, Collection<EventId> ids) {
    Stream<RowKey> own = ids.stream().map(id -> EventRows.key(table, project, id));
    return Stream.concat(Stream.of(control.projectKey(project)), own).toList();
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
    Clause own = Clause.of("? IN (?, ?)", EventTable.ERASED_BY, mark, ON_ARRIVAL);
    return table.update(
        key(event), change(event.header().afterErasure(), job, mark), unerasedOr(event, own));
  }

  /**
   * Returns the next events that were sent before the job began, and have the resource or were
   * erased by the job. Expired events that are still stored are included.
   *
   * @param checkpoint a cursor, or empty
   */
  public ListPage<Event> of(
      ProjectId project, String resourceId, Job job, String checkpoint, int limit) {
    Clause candidates = StoredHeader.has("id", resourceId).or(StoredHeader.has(JOB, job.id()));
    ListSource source = events.byTime(job.id(), project).filtered(candidates);
    Function<Row, Optional<Event>> read =
        row -> {
          Event event = EventRows.event(row);
          Resource resource = event.header().resource();
          boolean found =
              resource == null
                  ? isErasedBy(row, job.id())
                  : resource.id().equals(resourceId) && wasSentBefore(event, job);
          return found ? Optional.of(event) : Optional.empty();
        };
    return lists.page(source, PageRequest.resuming(job.id(), checkpoint, limit), rows -> read);
  }

  static boolean isErasedBy(Row event, String job) {
    return event.get(EventTable.HEAD).contains(StoredHeader.field(JOB, job));
  }

  /** Ingest stores a whole event only if it checked for erasures before the marker was written. */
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
    return StoredHeader.write(left.toJson().putUnlessNull(JOB, job).toString(), left.metadata());
  }

  static Clause change(EventHeader left, @Nullable String job, String mark) {
    return Clause.set(EventTable.HEAD, erasedHeader(left, job))
        .andSet(EventTable.ERASED_BY, mark)
        .andRemove(EventTable.DATA, EventTable.ZIPPED_DATA);
  }

  /** Nobody has erased it, though its own retention may have ended. */
  static Clause intact(Event event) {
    return unerasedOr(
        event, Clause.of("begins_with(?, ?)", EventTable.ERASED_BY, ExpiringEvents.MARK));
  }

  /** The row still holds this event, which has its data or else a mark that passes the test. */
  private static Clause unerasedOr(Event event, Clause marked) {
    return Clause.holds(EventTable.POSITION, event.key().value())
        .and(Clause.either(Clause.absent(EventTable.ERASED_BY), marked));
  }
}
