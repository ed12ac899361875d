package postrider.store.delivery;

import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import postrider.core.delivery.DeliveryStatus;
import postrider.core.delivery.State;
import postrider.core.id.DeliveryId;
import postrider.core.id.EventKey;
import postrider.core.id.ProjectId;
import postrider.store.Write;
import postrider.store.table.Batches;
import postrider.store.table.Clause;
import postrider.store.table.DeliveryTable;
import postrider.store.table.Keys;
import postrider.store.table.Row;
import postrider.store.table.RowKey;
import postrider.store.table.Statements;
import software.amazon.awssdk.services.dynamodb.model.BatchStatementRequest;

/** Creates, loads and saves deliveries. Every write is conditional. */
@Singleton
public record DeliveryStore(DeliveryTable table, Batches batches, Statements statements) {
  /** A first claim stays out of {@code byState} if its lease ends this soon after acceptance. */
  static final Duration UNLISTED_CLAIMS_END = Duration.ofMinutes(2);

  /** The row is pending, and is not in {@code byState}. */
  static final Clause IS_UNLISTED =
      Clause.holds(DeliveryTable.STATUS, DeliveryStatus.PENDING.code())
          .and(Clause.absent(DeliveryTable.STATE));

  /** Whether the sweeper can see a delivery, as the reconciler finds it. */
  public enum Visibility {
    MISSING,
    /** The delivery is in its first attempt, or its sender died during that attempt. */
    UNLISTED,
    /** The delivery is finished, is in a backlog, or is in an index that the sweeper reads. */
    SAFE
  }

  /** Creates the delivery unless it exists, and returns the stored one. */
  public StoredDelivery add(StoredDelivery fresh) {
    Row row = firstRow(fresh);
    Row existing = table.putIfAbsent(row);
    return existing.equals(row) ? fresh : DeliveryRows.stored(existing);
  }

  /** Adds or saves each in one call, and says which of them are known to be written. */
  public List<Boolean> tryAll(List<StoredDelivery> read, List<StoredDelivery> next) {
    return statements.run(
        IntStream.range(0, read.size()).mapToObj(i -> write(read.get(i), next.get(i))).toList());
  }

  private BatchStatementRequest write(StoredDelivery read, StoredDelivery next) {
    if (!read.isWritten()) {
      return Statements.inserting(table, firstRow(next));
    }
    // The revision does not tell whether the row is in byState, so those columns are always set.
    Row before = DeliveryRows.row(table, read);
    before.set(DeliveryTable.STATE, "").set(DeliveryTable.STATE_POSITION, "");
    return Statements.replacing(table, before, DeliveryRows.row(table, next));
  }

  /**
   * A first attempt's claim stays out of {@code byState}, which saves two write units; its manifest
   * covers it. A late claim is listed, because statistics look for unlisted claims only among
   * recent events.
   */
  private Row firstRow(StoredDelivery fresh) {
    Row row = DeliveryRows.row(table, fresh);
    Instant late = fresh.delivery().id().event().acceptedAt().plus(UNLISTED_CLAIMS_END);
    return fresh.delivery().state() instanceof State.Leased leased && leased.until().isBefore(late)
        ? row.set(DeliveryTable.STATE, null).set(DeliveryTable.STATE_POSITION, null)
        : row;
  }

  /** Adds an unlisted delivery to the index. Its revision stays, so its sender can go on. */
  public void showToSweeper(ProjectId project, DeliveryId id) {
    String partition = IndexPartitions.NEW.of(project, id.event().shard());
    Clause change =
        Clause.set(DeliveryTable.STATE, partition)
            .andSet(DeliveryTable.STATE_POSITION, DeliveryRows.position(project, id));
    table.update(key(project, id), change, IS_UNLISTED);
  }

  /** The answer may be slightly stale. That does no harm, because a safe delivery stays safe. */
  public BiFunction<ProjectId, DeliveryId, Visibility> visibility(
      Map<ProjectId, List<DeliveryId>> ids) {
    var keys = new ArrayList<RowKey>();
    ids.forEach((project, own) -> own.forEach(id -> keys.add(key(project, id))));
    var rows = batches.getEventuallyConsistent(keys, DeliveryTable.STATUS, DeliveryTable.STATE);
    return (project, id) ->
        rows.apply(key(project, id)).map(DeliveryStore::visibilityOf).orElse(Visibility.MISSING);
  }

  private static Visibility visibilityOf(Row row) {
    boolean unlisted =
        row.find(DeliveryTable.STATE).isEmpty()
            && row.get(DeliveryTable.STATUS).equals(DeliveryStatus.PENDING.code());
    return unlisted ? Visibility.UNLISTED : Visibility.SAFE;
  }

  public Optional<StoredDelivery> find(ProjectId project, DeliveryId id) {
    return key(project, id).get().map(DeliveryRows::stored);
  }

  /** Leaves out the deliveries that do not exist. */
  public List<StoredDelivery> findAll(ProjectId project, List<DeliveryId> ids) {
    List<RowKey> keys = ids.stream().map(id -> key(project, id)).toList();
    return batches.existing(keys).map(DeliveryRows::stored).toList();
  }

  /** All deliveries of an event, read consistently. */
  public List<StoredDelivery> of(ProjectId project, EventKey event) {
    return table.all(Keys.of(project, event.shard()), event.value()).stream()
        .map(DeliveryRows::stored)
        .toList();
  }

  /** False if somebody else has written the delivery since it was read. */
  public boolean save(StoredDelivery read, StoredDelivery next) {
    return table.put(
        DeliveryRows.row(table, next), Clause.unchanged(read.revision(), next.revision()));
  }

  public Write saving(StoredDelivery read, StoredDelivery next) {
    return table.putting(
        DeliveryRows.row(table, next), Clause.unchanged(read.revision(), next.revision()));
  }

  private RowKey key(ProjectId project, DeliveryId id) {
    return DeliveryRows.key(table, project, id);
  }
}
