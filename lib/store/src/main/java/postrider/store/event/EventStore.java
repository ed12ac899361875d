package postrider.store.event;

import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import postrider.core.Period;
import postrider.core.Times;
import postrider.core.delivery.Delivery;
import postrider.core.event.Envelope;
import postrider.core.event.Event;
import postrider.core.event.EventHeader;
import postrider.core.event.Publication;
import postrider.core.event.RoutableEvent;
import postrider.core.id.EventId;
import postrider.core.id.EventKey;
import postrider.core.id.ProjectId;
import postrider.runtime.settings.Settings;
import postrider.store.Write;
import postrider.store.list.ListPage;
import postrider.store.list.ListSource;
import postrider.store.list.Lists;
import postrider.store.list.PageRequest;
import postrider.store.project.ShardCount;
import postrider.store.table.Batches;
import postrider.store.table.Clause;
import postrider.store.table.Column;
import postrider.store.table.EventTable;
import postrider.store.table.KeyRange;
import postrider.store.table.Keys;
import postrider.store.table.Row;

/**
 * Stores events. Once {@link #add} returns, the event is durable and the stream will fan it out.
 */
@Singleton
public record EventStore(
    EventTable table, Batches batches, Lists lists, ShardCount shards, Settings settings) {

  private static final int FILTERED_SCAN = 100;

  /**
   * Stores the event unless its id is taken, in which case it returns the envelope that has the id.
   */
  public Optional<Envelope> add(Event event, Publication publication) {
    Row row = EventRows.row(table, event, publication);
    return Optional.of(table.putIfAbsent(row))
        .filter(stored -> !stored.equals(row))
        .map(stored -> EventRows.stored(stored).envelope());
  }

  public Write adding(Event event, Publication publication) {
    return table.putting(EventRows.row(table, event, publication), Clause.ABSENT);
  }

  /** Also finds an event that has expired and is only kept for its deliveries. */
  public Optional<StoredEvent> find(ProjectId project, EventId id) {
    return EventRows.key(table, project, id).get().map(EventRows::stored);
  }

  /** Reads the events in one call. */
  public Function<EventId, Optional<StoredEvent>> findAll(ProjectId project, List<EventId> ids) {
    var rows = batches.get(ids.stream().map(id -> EventRows.key(table, project, id)).toList());
    return id -> rows.apply(EventRows.key(table, project, id)).map(EventRows::stored);
  }

  /** Empty if the delivery's event is gone. */
  public Optional<StoredEvent> eventOf(Delivery delivery) {
    return rowOf(delivery.project(), delivery.eventId(), delivery.id().event())
        .map(EventRows::stored);
  }

  public Optional<Envelope> envelopeOf(Delivery delivery) {
    return eventOf(delivery).map(StoredEvent::envelope);
  }

  /** Reads from the table what decides who gets an event. Empty if it is gone. */
  public Optional<RoutableEvent> routable(ProjectId project, EventId id, EventKey key) {
    return rowOf(project, id, key).map(EventRows::routable);
  }

  public Optional<RoutableEvent> routable(ProjectId project, EventId id) {
    return EventRows.key(table, project, id).get().map(EventRows::routable);
  }

  /** Empty if it is gone, or if the index does not show it yet. */
  public Optional<Event> withKey(ProjectId project, EventKey key) {
    return table
        .first(EventTable.BY_TIME, Keys.of(project, key.shard()), key.value())
        .map(EventRows::event);
  }

  private Optional<Row> rowOf(ProjectId project, EventId id, EventKey key) {
    return EventRows.key(table, project, id).get().filter(row -> EventRows.isOf(row, key));
  }

  /** Keeps the row of the delivery's event until at least the given time. */
  public void keep(Delivery delivery, Instant until) {
    long ttl = until.getEpochSecond() + 1;
    table.update(
        EventRows.key(table, delivery.project(), delivery.eventId()),
        Clause.of("SET ? = ?", Column.TTL, ttl),
        Clause.of(
            "? < ? AND ? = ?",
            Column.TTL,
            ttl,
            EventTable.POSITION,
            delivery.id().event().value()));
  }

  public ListPage<Event> list(
      ProjectId project, EventFilter filter, PageRequest request, Instant now) {
    return page(project, filter, header -> true, 0, request, now);
  }

  /** Like {@link #list}, with an extra test that the cursor is not bound to. */
  public ListPage<Event> listMatching(
      ProjectId project,
      EventFilter filter,
      Predicate<EventHeader> test,
      PageRequest request,
      Instant now) {
    return page(project, filter, test, FILTERED_SCAN, request, now);
  }

  private ListPage<Event> page(
      ProjectId project,
      EventFilter filter,
      Predicate<EventHeader> test,
      int scan,
      PageRequest request,
      Instant now) {

    Instant oldest =
        Times.later(
            filter.since().orElse(Instant.EPOCH), now.minus(settings.delivery().retention()));
    ListSource all =
        byTime(filter.listOf(project), project)
            .within(KeyRange.between(Optional.of(oldest), filter.until()))
            .scanning(scan);
    ListSource source = filter.rowFilter().map(rowFilter -> all.filtered(rowFilter)).orElse(all);
    return lists.page(
        source,
        request,
        rows ->
            row ->
                Optional.of(EventRows.event(row))
                    .filter(
                        event ->
                            event.isServedAt(now)
                                && filter.matches(event.header())
                                && test.test(event.header())));
  }

  /**
   * Returns the next events of a period, newest first, for a job that scans them. Fewer than the
   * limit means that there are no more. It stops at the retention, beyond which deliveries have
   * expired. *
   *
   * @param below the key of the last event that was dealt with, or empty
   */
  public List<Event> acceptedIn(
      ProjectId project, Period period, String below, int limit, Instant now) {
    KeyRange range =
        KeyRange.between(
            Times.later(period.since(), now.minus(settings.delivery().retention())),
            period.until());
    ListSource source = byTime("", project).within(below.isEmpty() ? range : range.below(below));
    return lists
        .page(
            source, new PageRequest(limit, null), rows -> row -> Optional.of(EventRows.event(row)))
        .items();
  }

  public ListSource byTime(String name, ProjectId project) {
    return ListSource.of(
        name,
        table,
        shards
            .all()
            .mapToObj(shard -> new ListSource.Part(EventTable.BY_TIME, Keys.of(project, shard)))
            .toList());
  }
}
