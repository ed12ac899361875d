package postrider.store.delivery;

import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import postrider.core.delivery.DeliveryPolicy;
import postrider.store.project.ShardCount;
import postrider.store.table.Batches;
import postrider.store.table.Column;
import postrider.store.table.DeliveryTable;
import postrider.store.table.Index;
import postrider.store.table.KeyRange;
import postrider.store.table.Keys;
import postrider.store.table.Row;
import postrider.store.table.RowKey;
import postrider.store.table.Table;

/**
 * Finds, across all projects, the pending deliveries that may need a message: waiting ones whose
 * reminder has come, and new ones that should have been attempted by now.
 */
@Singleton
public record Overdue(
    DeliveryTable table, Batches batches, ShardCount shardCount, DeliveryPolicy policy) {
  private static final int PAGE = 100;

  /** Reads one partition, a page at a time. */
  public final class PartitionScan {
    private final Index index;
    private final String partition;
    private final Instant acceptedBefore;
    private KeyRange rest;
    private boolean done;

    private PartitionScan(Index index, String partition, KeyRange range, Instant acceptedBefore) {
      this.index = index;
      this.partition = partition;
      this.rest = range;
      this.acceptedBefore = acceptedBefore;
    }

    public boolean hasMore() {
      return !done && !rest.isEmpty();
    }

    /** The next deliveries, as the table has them now; each is decoded when it is asked for. */
    public List<Supplier<Optional<StoredDelivery>>> next() {
      done = true; // If this read fails, the next sweep covers it.
      Table.Rows page = table.page(index, partition, rest, true, PAGE, null);
      List<RowKey> keys = page.rows().stream().filter(this::isOld).map(table::keyOf).toList();
      var rows = batches.get(keys);
      if (page.stoppedAt() != null) {
        Optional<Row> recent =
            page.rows().stream().reduce((earlier, later) -> later).filter(last -> !isOld(last));
        // A project's new rows are in order of acceptance, so every row after a recent one is
        // recent too.
        Optional<String> project = recent.map(row -> Keys.project(row.get(Column.PK)) + "#");
        rest =
            rest.above(
                project.map(KeyRange::startingWith).map(KeyRange::high).orElse(page.stoppedAt()));
        done = false;
      }
      return keys.stream()
          .<Supplier<Optional<StoredDelivery>>>map(
              key -> () -> rows.apply(key).map(DeliveryRows::stored))
          .toList();
    }

    private boolean isOld(Row row) {
      return !DeliveryRows.id(row).event().acceptedAt().isAfter(acceptedBefore);
    }
  }

  public List<PartitionScan> scans(Instant now) {
    int shards = shardCount.everUsed();
    KeyRange untilNow = KeyRange.between(Instant.EPOCH, now.plusMillis(1));
    Instant lostBefore = now.minus(policy.lostAfter());
    var scans = new ArrayList<PartitionScan>();
    for (String partition : IndexPartitions.DUE.all(shards)) {
      scans.add(new PartitionScan(DeliveryTable.BY_DUE, partition, untilNow, Instant.MAX));
    }
    for (String partition : IndexPartitions.NEW.all(shards)) {
      scans.add(new PartitionScan(DeliveryTable.BY_STATE, partition, KeyRange.ALL, lostBefore));
    }
    return scans;
  }
}
