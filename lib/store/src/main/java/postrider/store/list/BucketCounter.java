package postrider.store.list;

import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import postrider.core.Times;
import postrider.core.delivery.Buckets;
import postrider.store.table.KeyRange;
import postrider.store.table.Table;

/**
 * Counts one part of a list by the time that its positions begin with, from the top down.
 *
 * @param counts by the start of each bucket
 * @param reached the lowest position that is counted, if the calls ran out before the range did
 */
public record BucketCounter(Map<Instant, Long> counts, @Nullable String reached) {
  /** So few rows are read, which takes one call however many buckets they are in. */
  private static final int FEW = 200;

  /** About what the 1 MB of one call holds of an index. */
  private static final int MANY = 10_000;

  /** It makes a call for each bucket, and at most so many that do not finish one. */
  public static BucketCounter of(
      Table table, ListSource.Part part, KeyRange range, Buckets buckets, int calls) {
    var counts = new HashMap<Instant, Long>();
    Function<String, Instant> bucketOf = position -> buckets.startOf(Times.fromSortable(position));
    Table.Rows few =
        table.page(part.index(), part.partition(), part.keysOf(range), false, FEW, part.filter());
    few.rows()
        .forEach(
            row ->
                counts.merge(
                    bucketOf.apply(part.positionOf(row.get(part.index().sort()))), 1L, Long::sum));
    if (few.stoppedAt() == null) {
      return new BucketCounter(counts, null);
    }
    String reached = part.positionOf(few.stoppedAt());
    Instant bucket = bucketOf.apply(reached);
    for (int left = calls; !range.below(reached).isEmpty(); ) {
      if (left == 0) {
        return new BucketCounter(counts, reached);
      }
      String start = Times.sortable(bucket);
      KeyRange rest = range.below(reached).above(start);
      Table.Count many =
          rest.isEmpty()
              ? new Table.Count(0, null)
              : table.count(part.index(), part.partition(), part.keysOf(rest), MANY, part.filter());
      counts.merge(bucket, (long) many.rows(), Long::sum);
      if (many.stoppedAt() == null) {
        reached = start;
        bucket = buckets.before(bucket);
      } else {
        reached = part.positionOf(many.stoppedAt());
        left--;
      }
    }
    return new BucketCounter(counts, null);
  }
}
