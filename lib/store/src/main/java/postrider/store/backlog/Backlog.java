package postrider.store.backlog;

import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.core.delivery.State;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.runtime.Parallel;
import postrider.store.delivery.DeliveryRows;
import postrider.store.delivery.IndexPartitions;
import postrider.store.delivery.StoredDelivery;
import postrider.store.list.ListPage;
import postrider.store.project.ShardCount;
import postrider.store.table.Batches;
import postrider.store.table.Column;
import postrider.store.table.DeliveryTable;
import postrider.store.table.KeyRange;
import postrider.store.table.Row;
import postrider.store.table.RowKey;
import postrider.store.table.Table;

/** An endpoint's backlogged deliveries, in the order of their events' acceptance. */
@Singleton
public record Backlog(DeliveryTable table, Batches batches, Parallel parallel, ShardCount shards) {

  private static final Logger LOG = LoggerFactory.getLogger(Backlog.class);

  /** Returns the current rows. The index lags, so some may have left the backlog. */
  public List<StoredDelivery> oldest(ProjectId project, EndpointId endpoint, int limit) {
    return read(project, endpoint, KeyRange.ALL, true, limit);
  }

  /**
   * The oldest of the deliveries whose events were accepted before a time.
   *
   * @param after the digits of the last delivery that was dealt with, or empty
   */
  public List<StoredDelivery> acceptedBefore(
      ProjectId project, EndpointId endpoint, Instant time, String after, int limit) {
    KeyRange range = KeyRange.between(Instant.EPOCH, time).above(after);
    return range.isEmpty() ? List.of() : read(project, endpoint, range, true, limit);
  }

  public Optional<StoredDelivery> newest(ProjectId project, EndpointId endpoint) {
    return read(project, endpoint, KeyRange.ALL, false, 1).stream().findAny();
  }

  /**
   * Returns the next page of a scan of every index partition. A row that cannot be decoded is left
   * out.
   *
   * @param checkpoint the cursor of the page before, or empty
   */
  public ListPage<StoredDelivery> ofAllProjects(String checkpoint, int limit) {
    List<String> partitions = IndexPartitions.WAITING.all(shards.everUsed());
    String[] parts = (checkpoint.isEmpty() ? "0 " : checkpoint).split(" ", -1);
    int partition = Integer.parseInt(parts[0]);
    KeyRange rest = KeyRange.ALL.above(parts[1]);
    Table.Rows page =
        table.page(DeliveryTable.BY_STATE, partitions.get(partition), rest, true, limit, null);
    List<RowKey> keys = page.map(table::keyOf);
    var rows = batches.get(keys);
    var backlogged = new ArrayList<StoredDelivery>();
    for (RowKey key : keys) {
      try {
        rows.apply(key)
            .map(DeliveryRows::stored)
            .filter(stored -> stored.delivery().state() instanceof State.Backlogged)
            .ifPresent(backlogged::add);
      } catch (RuntimeException e) {
        LOG.error("Could not read a waiting delivery", e);
      }
    }
    String nextPartition = partition + 1 < partitions.size() ? (partition + 1) + " " : null;
    return new ListPage<>(
        backlogged, page.stoppedAt() == null ? nextPartition : partition + " " + page.stoppedAt());
  }

  private List<StoredDelivery> read(
      ProjectId project, EndpointId endpoint, KeyRange range, boolean rising, int limit) {
    Comparator<Row> order = Comparator.comparing(row -> row.get(Column.SK));
    Function<Integer, List<Row>> ofShard =
        shard -> {
          String partition = DeliveryRows.backlogPartition(project, endpoint, shard);
          return table.page(DeliveryTable.BY_DUE, partition, range, rising, limit, null).rows();
        };
    List<RowKey> keys =
        parallel.map(shards.all().boxed().toList(), ofShard).stream()
            .flatMap(List::stream)
            .sorted(rising ? order : order.reversed())
            .limit(limit)
            .map(table::keyOf)
            .toList();
    return batches.existing(keys).map(DeliveryRows::stored).toList();
  }
}
