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
  /** This many rows are read first, which takes one call however many buckets they span. */
  private static final int FIRST_PAGE_ROWS = 200;

  /** About how many index rows fit in the 1 MB of one call. */
  private static final int ROWS_PER_CALL = 10_000;

  /** Makes one call for each bucket, plus at most {@code calls} that do not finish a bucket. */
  public static BucketCounter of(
      Table table, ListSource.Part part, KeyRange range, Buckets buckets, int calls) {
    var counts = new HashMap<Instant, Long>();
    Function<String, Instant> bucketOf = position -> buckets.startOf(Times.fromSortable(position));
    ListSource.Slice few = part.read(table, range, false, FIRST_PAGE_ROWS);
    few.rows().keySet().forEach(position -> counts.merge(bucketOf.apply(position), 1L, Long::sum));
    if (few.stoppedAt() == null) {
      return new BucketCounter(counts, null);
    }
    String reached = few.stoppedAt();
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
              : table.count(
                  part.index(), part.partition(), part.keysOf(rest), ROWS_PER_CALL, part.filter());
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
