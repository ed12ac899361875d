package postrider.store.ordering;

import static java.util.Objects.requireNonNull;

import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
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
import postrider.store.table.Table;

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
   * A delivery in its ordering group.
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
    var lasts =
        parallel.map(endpoints, one -> entries(project, one, group, KeyRange.ALL, false, 1));
    return lasts.stream()
        .flatMap(List::stream)
        .map(last -> last.orderingKey().substring(OrderingPosition.GROUP_DIGITS))
        .mapToLong(sequence -> HexFormat.fromHexDigitsToLong(sequence) + 1)
        .max()
        .orElse(1);
  }

  /** Returns the writes that belong in the transaction that stores the event. */
  public List<Write> entering(Event event, OrderingPosition position) {
    Instant rememberedUntil = Event.rememberedUntil(event.key(), event.expiresAt());
    return position.endpoints().stream()
        .map(one -> key(event.project(), new DeliveryId(event.key(), one), position.orderingKey()))
        .map(key -> table.putting(Row.at(key).setTime(Column.EXPIRES_AT, rememberedUntil), null))
        .toList();
  }

  /** Returns the head of this delivery's group, or its first entry if it has no head. */
  public Optional<Entry> first(Delivery delivery) {
    return nearest(delivery, KeyRange.ALL, true);
  }

  public Optional<Entry> before(Delivery delivery) {
    return nearest(delivery, KeyRange.ALL.below(requireNonNull(key(delivery).sk())), false);
  }

  /** Returns the first delivery that is blocked by this one, which is the head. */
  public Optional<DeliveryId> behind(ProjectId project, DeliveryId id, String orderingKey) {
    // The three rows are the head row, the head's own entry and the next entry.
    return entries(project, id.endpoint(), groupOf(orderingKey), KeyRange.ALL, true, 3).stream()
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
    String head = entry.orderingKey() + entry.id().event().value();
    table.delete(headKey(entry), Clause.holds(DeliveryTable.ORDERING_KEY, head));
  }

  /** Removes up to about {@code limit} rows of an endpoint's groups, and returns how many. */
  public int forget(ProjectId project, EndpointId endpoint, int limit) {
    int each = limit / Keys.ORDERING_PARTITIONS;
    return Keys.ofOrdering(project).stream()
        .mapToInt(partition -> batches.deleteSome(table, partition, endpoint.digits(), each))
        .sum();
  }

  private Optional<Entry> nearest(Delivery delivery, KeyRange within, boolean rising) {
    String group = groupOf(requireNonNull(delivery.orderingKey()));
    EndpointId endpoint = delivery.id().endpoint();
    return entries(delivery.project(), endpoint, group, within, rising, 1).stream().findAny();
  }

  private List<Entry> entries(
      ProjectId project,
      EndpointId endpoint,
      String group,
      KeyRange within,
      boolean rising,
      int limit) {
    KeyRange range = KeyRange.startingWith(endpoint.digits() + group).and(within);
    Table.Rows page =
        table.page(Index.TABLE, partition(project, group), range, rising, limit, null);
    return page.map(row -> entry(project, endpoint, row.known()));
  }

  private static Entry entry(ProjectId project, EndpointId endpoint, Row row) {
    Optional<String> head = row.find(DeliveryTable.ORDERING_KEY);
    String text = head.orElse(row.get(Column.SK).substring(endpoint.digits().length()));
    int end = text.length() - EventKey.LENGTH;
    var id = new DeliveryId(new EventKey(text.substring(end)), endpoint);
    Instant rememberedUntil = row.time(Column.EXPIRES_AT);
    return new Entry(project, id, text.substring(0, end), rememberedUntil, head.isPresent());
  }

  private RowKey key(Delivery delivery) {
    return key(delivery.project(), delivery.id(), requireNonNull(delivery.orderingKey()));
  }

  private RowKey key(ProjectId project, DeliveryId id, String orderingKey) {
    String sortKey = id.endpoint().digits() + orderingKey + id.event().value();
    return new RowKey(table, partition(project, groupOf(orderingKey)), sortKey);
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

  private static String groupOf(String orderingKey) {
    return orderingKey.substring(0, OrderingPosition.GROUP_DIGITS);
  }
}
