package postrider.store.ordering;

import static java.util.Objects.requireNonNull;

import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import postrider.core.delivery.Delivery;
import postrider.core.event.Event;
import postrider.core.event.OrderingPosition;
import postrider.core.id.DeliveryId;
import postrider.core.id.EndpointId;
import postrider.core.id.EventKey;
import postrider.core.id.ProjectId;
import postrider.runtime.Parallel;
import postrider.store.Write;
import postrider.store.table.Batches;
import postrider.store.table.Clause;
import postrider.store.table.Column;
import postrider.store.table.DeliveryTable;
import postrider.store.table.Index;
import postrider.store.table.KeyRange;
import postrider.store.table.Keys;
import postrider.store.table.Row;
import postrider.store.table.RowKey;

/**
 * The ordering groups of ordered endpoints, one for each resource. A delivery has a row in its
 * group from its event's publish until it no longer blocks others. One more row names the head,
 * because when two publishes overlap, the one with the earlier ordering key can be stored later.
 */
@Singleton
public record OrderingGroups(DeliveryTable table, Batches batches, Parallel parallel) {

  /** Sorts before every ordering key. */
  private static final String HEAD = "#";

  /**
   * A delivery in its ordering group. *
   *
   * @param rememberedUntil after this time, a delivery with no row has expired
   */
  public record Entry(
      ProjectId project,
      DeliveryId id,
      String orderingKey,
      Instant rememberedUntil,
      boolean isHead) {}

  /** Returns a sequence number above all that are now in this group, at any of these endpoints. */
  public long nextSequence(ProjectId project, String group, List<EndpointId> endpoints) {
    long last =
        parallel.map(endpoints, endpoint -> one(project, endpoint, group, "", false)).stream()
            .flatMap(Optional::stream)
            .mapToLong(
                entry ->
                    HexFormat.fromHexDigitsToLong(
                        entry.orderingKey().substring(OrderingPosition.GROUP_DIGITS)))
            .max()
            .orElse(0);
    return last + 1;
  }

  /** Returns the writes that belong in the transaction that stores the event. */
  public List<Write> entering(Event event, OrderingPosition orderingPosition) {
    return orderingPosition.endpoints().stream()
        .map(
            endpoint ->
                table.putting(
                    Row.at(
                            key(
                                event.project(),
                                new DeliveryId(event.key(), endpoint),
                                orderingPosition.orderingKey()))
                        .setTime(
                            Column.EXPIRES_AT,
                            Event.rememberedUntil(event.key(), event.expiresAt())),
                    null))
        .toList();
  }

  /** Returns the head of this delivery's group, or its first entry if it has no head. */
  public Optional<Entry> first(Delivery delivery) {
    return one(
        delivery.project(), delivery.id().endpoint(), groupOf(orderingKeyOf(delivery)), "", true);
  }

  public Optional<Entry> before(Delivery delivery) {
    return one(
        delivery.project(),
        delivery.id().endpoint(),
        groupOf(orderingKeyOf(delivery)),
        requireNonNull(key(delivery).sk()),
        false);
  }

  /** Returns the first delivery that is blocked by this one, which is the head. */
  public Optional<DeliveryId> behind(ProjectId project, DeliveryId id, String orderingKey) {
    // The three rows are the head row, the head's own entry and the next entry.
    return some(project, id.endpoint(), groupOf(orderingKey), "", true, 3)
        .map(Entry::id)
        .filter(other -> !other.equals(id))
        .findFirst();
  }

  public boolean has(Delivery delivery) {
    return key(delivery).get().isPresent();
  }

  /** Returns false if the group already has a head. */
  public boolean makeHead(Entry entry) {
    return table.put(
        Row.at(headKey(entry))
            .set(DeliveryTable.ORDERING_KEY, entry.orderingKey() + entry.id().event().value())
            .setTime(Column.EXPIRES_AT, entry.rememberedUntil()),
        Clause.ABSENT);
  }

  public void remove(Delivery delivery) {
    table.delete(key(delivery));
  }

  /** Removes the entry before the head row, so that it cannot become the head again. */
  public void remove(Entry entry) {
    table.delete(key(entry.project(), entry.id(), entry.orderingKey()));
    clearHead(entry);
  }

  /** Returns the write that removes the entry. Its condition fails if the entry is already gone. */
  public Write leaving(Entry entry) {
    return table.deleting(key(entry.project(), entry.id(), entry.orderingKey()), Clause.PRESENT);
  }

  public void clearHead(Entry entry) {
    table.delete(
        headKey(entry),
        Clause.holds(DeliveryTable.ORDERING_KEY, entry.orderingKey() + entry.id().event().value()));
  }

  /**
   * Removes up to about {@code limit} rows of an endpoint's ordering groups, and returns how many.
   */
  public int forget(ProjectId project, EndpointId endpoint, int limit) {
    return Keys.ofOrdering(project).stream()
        .mapToInt(
            partition ->
                batches.deleteSome(
                    table, partition, endpoint.digits(), limit / Keys.ORDERING_PARTITIONS))
        .sum();
  }

  private Optional<Entry> one(
      ProjectId project, EndpointId endpoint, String group, String below, boolean rising) {
    return some(project, endpoint, group, below, rising, 1).findAny();
  }

  private Stream<Entry> some(
      ProjectId project,
      EndpointId endpoint,
      String group,
      String below,
      boolean rising,
      int limit) {
    String prefix = endpoint.digits() + group;
    KeyRange all = KeyRange.startingWith(prefix);
    return table
        .page(
            Index.TABLE,
            partition(project, group),
            below.isEmpty() ? all : all.below(below),
            rising,
            limit,
            null)
        .rows()
        .stream()
        .map(Row::known)
        .map(
            row -> {
              Optional<String> head = row.find(DeliveryTable.ORDERING_KEY);
              String text = head.orElse(row.get(Column.SK).substring(endpoint.digits().length()));
              int end = text.length() - EventKey.LENGTH;
              return new Entry(
                  project,
                  new DeliveryId(new EventKey(text.substring(end)), endpoint),
                  text.substring(0, end),
                  row.time(Column.EXPIRES_AT),
                  head.isPresent());
            });
  }

  private RowKey key(Delivery delivery) {
    return key(delivery.project(), delivery.id(), orderingKeyOf(delivery));
  }

  private RowKey key(ProjectId project, DeliveryId id, String orderingKey) {
    return new RowKey(
        table,
        partition(project, groupOf(orderingKey)),
        id.endpoint().digits() + orderingKey + id.event().value());
  }

  private RowKey headKey(Entry entry) {
    String group = groupOf(entry.orderingKey());
    return new RowKey(
        table, partition(entry.project(), group), entry.id().endpoint().digits() + group + HEAD);
  }

  private static String partition(ProjectId project, String group) {
    return Keys.ofOrdering(project)
        .get(HexFormat.fromHexDigit(group.charAt(0)) % Keys.ORDERING_PARTITIONS);
  }

  private static String orderingKeyOf(Delivery delivery) {
    return requireNonNull(delivery.orderingKey());
  }

  private static String groupOf(String orderingKey) {
    return orderingKey.substring(0, OrderingPosition.GROUP_DIGITS);
  }
}
