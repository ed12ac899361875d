package postrider.store.event;

import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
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
import postrider.store.list.ListSource.Part;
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
import postrider.store.table.RowKey;

/** Stores events. Once {@link #add} returns, the event is durable and will be fanned out. */
@Singleton
public record EventStore(
    EventTable table, Batches batches, Lists lists, ShardCount shards, Settings settings) {

  private static final int FILTERED_SCAN = 100;

  /** Stores the event and returns empty, or returns the stored envelope if the id is taken. */
  public Optional<Envelope> add(Event event, Publication publication) {
    Row row = EventRows.row(table, event, publication);
    Row stored = table.putIfAbsent(row);
    return stored.equals(row) ? Optional.empty() : Optional.of(EventRows.envelope(stored));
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

  /** Reads from the table what decides who gets an event. Empty if it is gone. */
  public Optional<RoutableEvent> routable(ProjectId project, EventId id, EventKey key) {
    return rowOf(project, id, key).map(EventRows::routable);
  }

  public Optional<RoutableEvent> routable(ProjectId project, EventId id) {
    return EventRows.key(table, project, id).get().map(EventRows::routable);
  }

  /** Empty if it is gone, or if the index does not show it yet. */
  public Optional<Event> withKey(ProjectId project, EventKey key) {
    String partition = Keys.of(project, key.shard());
    return table.first(EventTable.BY_TIME, partition, key.value()).map(EventRows::event);
  }

  private Optional<Row> rowOf(ProjectId project, EventId id, EventKey key) {
    return EventRows.key(table, project, id).get().filter(row -> EventRows.isOf(row, key));
  }

  /** Keeps the row of the delivery's event until at least the given time. */
  public void keep(Delivery delivery, Instant until) {
    long ttl = until.getEpochSecond() + 1;
    Clause same = Clause.holds(EventTable.POSITION, delivery.id().event().value());
    RowKey key = EventRows.key(table, delivery.project(), delivery.eventId());
    table.update(key, Clause.set(Column.TTL, ttl), Clause.of("? < ?", Column.TTL, ttl).and(same));
  }

  public ListPage<Event> list(
      ProjectId project, EventFilter filter, PageRequest request, Instant now) {
    return page(source(project, filter, now), request, event -> filter.matches(event, now));
  }

  /** Like {@link #list}, with an extra test that the cursor is not bound to. */
  public ListPage<Event> listMatching(
      ProjectId project,
      EventFilter filter,
      Predicate<EventHeader> test,
      PageRequest request,
      Instant now) {
    ListSource source = source(project, filter, now).scanning(FILTERED_SCAN);
    return page(source, request, event -> filter.matches(event, now) && test.test(event.header()));
  }

  private ListSource source(ProjectId project, EventFilter filter, Instant now) {
    Instant since = retained(filter.since().orElse(Instant.EPOCH), now);
    KeyRange range = KeyRange.between(Optional.of(since), filter.until());
    ListSource all = byTime(filter.listOf(project), project).within(range);
    return filter.rowFilter().map(all::filtered).orElse(all);
  }

  private Instant retained(Instant since, Instant now) {
    return Times.later(since, now.minus(settings.delivery().retention()));
  }

  private ListPage<Event> page(ListSource source, PageRequest request, Predicate<Event> test) {
    return lists.page(
        source, request, rows -> row -> Optional.of(EventRows.event(row)).filter(test));
  }

  /**
   * Returns the next events of a period, newest first, for a job that scans them. Fewer than the
   * limit means that there are no more. It stops at the retention, beyond which deliveries have
   * expired.
   *
   * @param below the key of the last event that was dealt with, or empty
   */
  public List<Event> acceptedIn(
      ProjectId project, Period period, String below, int limit, Instant now) {
    KeyRange range = KeyRange.between(retained(period.since(), now), period.until());
    ListSource source = byTime("", project).within(below.isEmpty() ? range : range.below(below));
    return page(source, new PageRequest(limit, null), event -> true).items();
  }

  public ListSource byTime(String name, ProjectId project) {
    IntFunction<Part> part = shard -> new Part(EventTable.BY_TIME, Keys.of(project, shard));
    return ListSource.of(name, table, shards.all().mapToObj(part).toList());
  }
}
