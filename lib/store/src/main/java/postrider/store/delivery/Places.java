package postrider.store.delivery;

import static java.util.Objects.requireNonNull;

import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.DeliveryId;
import postrider.core.endpoint.EndpointId;
import postrider.core.event.Event;
import postrider.core.event.EventKey;
import postrider.core.event.Ticket;
import postrider.core.project.ProjectId;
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
 * The lines of ordered endpoints, one for each resource. A delivery has a row in its line from its
 * event's publish until it is out of the way. One more row says whose turn it is, since of two
 * publishes that overlap, the one with the earlier place can be stored later.
 */
@Singleton
public record Places(DeliveryTable table, Batches batches, Parallel parallel) {
  /** Unlike the shards, this can never change. */
  private static final int PARTITIONS = 4;

  public static final String SUFFIX = "#lines";

  /** Sorts before every place. */
  private static final String TURN = "#";

  /**
   * A delivery in its line.
   *
   * @param rememberedUntil afterwards, a delivery with no row has expired
   */
  public record Entry(
      ProjectId project, DeliveryId id, String place, Instant rememberedUntil, boolean hasTurn) {}

  public static List<String> partitions(ProjectId project) {
    return IntStream.range(0, PARTITIONS)
        .mapToObj(number -> Keys.of(project, number) + SUFFIX)
        .toList();
  }

  /** One that is behind all that are in this line now, at any of these endpoints. */
  public long nextNumber(ProjectId project, String line, List<EndpointId> endpoints) {
    long last =
        parallel.map(endpoints, endpoint -> one(project, endpoint, line, "", false)).stream()
            .flatMap(Optional::stream)
            .mapToLong(
                entry -> HexFormat.fromHexDigitsToLong(entry.place().substring(Ticket.LINE_DIGITS)))
            .max()
            .orElse(0);
    return last + 1;
  }

  /** The steps that go with storing the event. */
  public List<Write> entering(Event event, Ticket ticket) {
    return ticket.endpoints().stream()
        .map(
            endpoint ->
                table.putting(
                    Row.at(
                            key(
                                event.project(),
                                new DeliveryId(event.key(), endpoint),
                                ticket.place()))
                        .setTime(
                            Column.EXPIRES_AT,
                            Event.rememberedUntil(event.key(), event.expiresAt())),
                    null))
        .toList();
  }

  /** In this delivery's line: the one whose turn it is, or else the first. */
  public Optional<Entry> front(Delivery delivery) {
    return one(delivery.project(), delivery.id().endpoint(), lineOf(placeOf(delivery)), "", true);
  }

  public Optional<Entry> before(Delivery delivery) {
    return one(
        delivery.project(),
        delivery.id().endpoint(),
        lineOf(placeOf(delivery)),
        requireNonNull(key(delivery).sk()),
        false);
  }

  /** The first of those that wait for this delivery, which has the turn. */
  public Optional<DeliveryId> behind(ProjectId project, DeliveryId id, String place) {
    // The turn's row, its own place, and one more.
    return some(project, id.endpoint(), lineOf(place), "", true, 3)
        .map(Entry::id)
        .filter(other -> !other.equals(id))
        .findFirst();
  }

  public boolean has(Delivery delivery) {
    return key(delivery).get().isPresent();
  }

  /** False if it is somebody's turn already. */
  public boolean giveTurn(Entry entry) {
    return table.put(
        Row.at(turnKey(entry))
            .set(DeliveryTable.PLACE, entry.place() + entry.id().event().value())
            .setTime(Column.EXPIRES_AT, entry.rememberedUntil()),
        Clause.ABSENT);
  }

  public void remove(Delivery delivery) {
    table.delete(key(delivery));
  }

  /** Its place first, so that it cannot be given the turn again. */
  public void remove(Entry entry) {
    table.delete(key(entry.project(), entry.id(), entry.place()));
    endTurn(entry);
  }

  /** The step that removes its place. Its condition fails if somebody else has done so. */
  public Write leaving(Entry entry) {
    return table.deleting(key(entry.project(), entry.id(), entry.place()), Clause.PRESENT);
  }

  public void endTurn(Entry entry) {
    table.delete(
        turnKey(entry),
        Clause.holds(DeliveryTable.PLACE, entry.place() + entry.id().event().value()));
  }

  /** Removes up to about so many rows of an endpoint's lines, and says how many. */
  public int forget(ProjectId project, EndpointId endpoint, int limit) {
    return partitions(project).stream()
        .mapToInt(
            partition ->
                batches.deleteSome(table, partition, endpoint.digits(), limit / PARTITIONS))
        .sum();
  }

  private Optional<Entry> one(
      ProjectId project, EndpointId endpoint, String line, String below, boolean rising) {
    return some(project, endpoint, line, below, rising, 1).findAny();
  }

  private Stream<Entry> some(
      ProjectId project,
      EndpointId endpoint,
      String line,
      String below,
      boolean rising,
      int limit) {
    String prefix = endpoint.digits() + line;
    KeyRange all = KeyRange.startingWith(prefix);
    return table
        .page(
            Index.TABLE,
            partition(project, line),
            below.isEmpty() ? all : all.below(below),
            rising,
            limit,
            null)
        .rows()
        .stream()
        .map(Row::known)
        .map(
            row -> {
              Optional<String> turn = row.find(DeliveryTable.PLACE);
              String text = turn.orElse(row.get(Column.SK).substring(endpoint.digits().length()));
              int end = text.length() - EventKey.LENGTH;
              return new Entry(
                  project,
                  new DeliveryId(new EventKey(text.substring(end)), endpoint),
                  text.substring(0, end),
                  row.time(Column.EXPIRES_AT),
                  turn.isPresent());
            });
  }

  private RowKey key(Delivery delivery) {
    return key(delivery.project(), delivery.id(), placeOf(delivery));
  }

  private RowKey key(ProjectId project, DeliveryId id, String place) {
    return new RowKey(
        table,
        partition(project, lineOf(place)),
        id.endpoint().digits() + place + id.event().value());
  }

  private RowKey turnKey(Entry entry) {
    String line = lineOf(entry.place());
    return new RowKey(
        table, partition(entry.project(), line), entry.id().endpoint().digits() + line + TURN);
  }

  private static String partition(ProjectId project, String line) {
    return partitions(project).get(HexFormat.fromHexDigit(line.charAt(0)) % PARTITIONS);
  }

  private static String placeOf(Delivery delivery) {
    return requireNonNull(delivery.place());
  }

  private static String lineOf(String place) {
    return place.substring(0, Ticket.LINE_DIGITS);
  }
}
