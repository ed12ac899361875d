package postrider.store.delivery;

import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import postrider.core.Period;
import postrider.core.Times;
import postrider.core.delivery.Buckets;
import postrider.core.delivery.DeliveryStatus;
import postrider.core.delivery.Stats;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.runtime.Parallel;
import postrider.store.list.BucketCounter;
import postrider.store.list.Cursor;
import postrider.store.list.ListSource;
import postrider.store.project.ShardCount;
import postrider.store.table.Clause;
import postrider.store.table.DeliveryTable;
import postrider.store.table.KeyRange;

/**
 * Counts deliveries in the indexes that the lists use, so it costs no write. A delivery that is
 * neither pending nor failed counts as delivered. A page ends when it has used up its calls.
 */
@Singleton
public record DeliveryStats(
    DeliveryTable table, DeliveryLists lists, ShardCount shards, Parallel parallel) {
  /** How many full calls each count may make, over all shards. */
  private static final int CALLS = 256;

  /**
   * By then an unlisted attempt has ended, or its sender has died and the reconciler has listed it.
   */
  private static final Duration UNLISTED_FOR = DeliveryStore.UNLISTED_CLAIMS_END.plusMinutes(1);

  private static final Optional<DeliveryStatus> ALL = Optional.empty();
  private static final Optional<DeliveryStatus> FAILED = Optional.of(DeliveryStatus.FAILED);
  private static final Optional<DeliveryStatus> PENDING = Optional.of(DeliveryStatus.PENDING);

  /** The figures cover the whole period only if the cursor is null. */
  public record Page(Stats stats, @Nullable String nextCursor) {}

  /** Counts the deliveries of one status, or all if that is empty. */
  private record Scan(Optional<DeliveryStatus> status, ListSource.Part part, KeyRange range) {}

  /**
   * The cursor contains the position reached and also the period, because the default period moves
   * with the clock.
   */
  public Page page(
      ProjectId project,
      Optional<EndpointId> endpoint,
      Period asked,
      ZoneId zone,
      @Nullable String cursor,
      Instant now) {
    String name = "stats#" + project + "#" + endpoint.map(EndpointId::digits).orElse("");
    String end = Times.sortable(asked.until());
    String position =
        cursor == null
            ? Times.sortable(asked.since()) + end + end
            : Cursor.position(name, cursor, 33);
    var whole =
        new Period(Times.fromSortable(position), Times.fromSortable(position.substring(11)));
    String top = position.substring(22);
    Buckets cut = Buckets.of(whole, zone);
    KeyRange range = KeyRange.between(whole.since(), whole.until()).below(top);

    List<Scan> scans = scans(project, endpoint, range, now);
    List<BucketCounter> counted = count(scans, KeyRange.ALL, cut);
    Optional<String> reached =
        counted.stream()
            .flatMap(one -> Stream.ofNullable(one.reached()))
            .max(Comparator.naturalOrder());
    Instant since = reached.map(Times::fromSortable).orElse(whole.since());
    Instant oldest = cut.startOf(since);
    // The scans have stopped at different points in the oldest bucket.
    List<BucketCounter> partly =
        reached
            .map(low -> count(scans, new KeyRange(low, Times.sortable(cut.after(oldest))), cut))
            .orElse(counted);

    Instant until =
        Times.earlier(whole.until(), Times.fromSortable(top).plusMillis(top.length() > 11 ? 1 : 0));
    List<Stats.StatsBucket> buckets =
        Stream.iterate(oldest, start -> since.isBefore(until) && start.isBefore(until), cut::after)
            .map(start -> bucket(start, scans, start.equals(oldest) ? partly : counted))
            .toList();
    return new Page(
        new Stats(new Period(since, until), cut.width(), buckets),
        reached.map(low -> Cursor.of(name, position.substring(0, 22) + low)).orElse(null));
  }

  private List<Scan> scans(
      ProjectId project, Optional<EndpointId> endpoint, KeyRange range, Instant now) {
    var scans = new ArrayList<Scan>();
    for (Optional<DeliveryStatus> status : List.of(ALL, FAILED, PENDING)) {
      for (ListSource.Part part : lists.parts(project, endpoint, status)) {
        scans.add(new Scan(status, part, range));
      }
    }

    String prefix = project + "#" + endpoint.map(EndpointId::digits).orElse("");
    Clause own = Clause.of("begins_with(?, ?)", DeliveryTable.ENDPOINT, prefix);
    KeyRange recent = range.above(Times.sortable(now.minus(UNLISTED_FOR)));
    for (ListSource.Part part : lists.parts(project, Optional.empty(), ALL)) {
      scans.add(new Scan(PENDING, part.filtered(DeliveryStore.IS_UNLISTED.and(own)), recent));
    }
    return scans;
  }

  private List<BucketCounter> count(List<Scan> scans, KeyRange within, Buckets cut) {
    int calls = Math.max(4, CALLS / (int) shards.all().count());
    return parallel.map(
        scans,
        scan ->
            scan.range().and(within).isEmpty()
                ? new BucketCounter(Map.of(), null)
                : BucketCounter.of(table, scan.part(), scan.range().and(within), cut, calls));
  }

  private static Stats.StatsBucket bucket(
      Instant start, List<Scan> scans, List<BucketCounter> counted) {
    ToLongFunction<Optional<DeliveryStatus>> sum =
        status ->
            IntStream.range(0, scans.size())
                .filter(i -> scans.get(i).status().equals(status))
                .mapToLong(i -> counted.get(i).counts().getOrDefault(start, 0L))
                .sum();
    long failed = sum.applyAsLong(FAILED);
    long pending = sum.applyAsLong(PENDING);
    // The indexes lag by different amounts, so the difference can be negative.
    return new Stats.StatsBucket(
        start, Math.max(0, sum.applyAsLong(ALL) - failed - pending), failed, pending);
  }
}
