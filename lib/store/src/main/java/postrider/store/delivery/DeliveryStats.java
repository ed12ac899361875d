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
import postrider.core.Times;
import postrider.core.delivery.Buckets;
import postrider.core.delivery.DeliveryStatus;
import postrider.core.delivery.Stats;
import postrider.core.endpoint.EndpointId;
import postrider.core.job.Period;
import postrider.core.project.ProjectId;
import postrider.runtime.Parallel;
import postrider.store.list.BucketCounter;
import postrider.store.list.Cursor;
import postrider.store.list.ListSource;
import postrider.store.project.ShardCount;
import postrider.store.table.Clause;
import postrider.store.table.DeliveryTable;
import postrider.store.table.KeyRange;

/**
 * Counts deliveries in the indexes that the lists use, so it costs no write. What is neither
 * pending nor failed there is delivered. A page ends where its calls run out.
 */
@Singleton
public record DeliveryStats(
    DeliveryTable table, DeliveryLists lists, ShardCount shards, Parallel parallel) {
  /** How many full calls each count may make, over all shards. */
  private static final int CALLS = 256;

  /** By then an unlisted attempt has ended, or its sender has died and the audit has listed it. */
  private static final Duration UNLISTED_FOR = DeliveryStore.UNLISTED_CLAIMS_END.plusMinutes(1);

  /** Only a null cursor says that the figures are of the whole period. */
  public record Page(Stats stats, @Nullable String nextCursor) {}

  private enum Kind {
    ALL,
    FAILED,
    PENDING
  }

  private record Walk(Kind kind, ListSource.Part part, KeyRange range) {}

  /**
   * A cursor holds the period, since its default moves with the clock, and the position reached.
   */
  public Page page(
      ProjectId project,
      Optional<EndpointId> endpoint,
      Period asked,
      ZoneId zone,
      @Nullable String cursor,
      Instant now) {
    String name = "stats#" + project + "#" + endpoint.map(EndpointId::digits).orElse("");
    String place =
        cursor == null
            ? Times.sortable(asked.since())
                + Times.sortable(asked.until())
                + Times.sortable(asked.until())
            : Cursor.position(name, cursor, 33);
    var whole = new Period(Times.fromSortable(place), Times.fromSortable(place.substring(11)));
    String top = place.substring(22);
    Buckets cut = Buckets.of(whole, zone);
    KeyRange range = KeyRange.between(whole.since(), whole.until()).below(top);

    List<Walk> walks = walks(project, endpoint, range, now);
    List<BucketCounter> counted = count(walks, KeyRange.ALL, cut);
    Optional<String> reached =
        counted.stream()
            .flatMap(one -> Stream.ofNullable(one.reached()))
            .max(Comparator.naturalOrder());
    Instant since = reached.map(Times::fromSortable).orElse(whole.since());
    Instant oldest = cut.startOf(since);
    // The walks have come differently far into the oldest bucket.
    List<BucketCounter> partly =
        reached
            .map(low -> count(walks, new KeyRange(low, Times.sortable(cut.after(oldest))), cut))
            .orElse(counted);

    Instant until =
        Times.earlier(whole.until(), Times.fromSortable(top).plusMillis(top.length() > 11 ? 1 : 0));
    List<Stats.Counts> buckets =
        Stream.iterate(oldest, start -> since.isBefore(until) && start.isBefore(until), cut::after)
            .map(start -> bucket(start, walks, start.equals(oldest) ? partly : counted))
            .toList();
    return new Page(
        new Stats(new Period(since, until), cut.width(), buckets),
        reached.map(low -> Cursor.of(name, place.substring(0, 22) + low)).orElse(null));
  }

  private List<Walk> walks(
      ProjectId project, Optional<EndpointId> endpoint, KeyRange range, Instant now) {
    var walks = new ArrayList<Walk>();
    lists.parts(project, endpoint).forEach(part -> walks.add(new Walk(Kind.ALL, part, range)));
    lists
        .parts(project, endpoint, DeliveryStatus.FAILED)
        .forEach(part -> walks.add(new Walk(Kind.FAILED, part, range)));
    lists
        .parts(project, endpoint, DeliveryStatus.PENDING)
        .forEach(part -> walks.add(new Walk(Kind.PENDING, part, range)));
    Clause unlisted =
        Clause.of(
            "? = ? AND attribute_not_exists(?) AND begins_with(?, ?)",
            DeliveryTable.STATUS,
            DeliveryStatus.PENDING.code(),
            DeliveryTable.STATE,
            DeliveryTable.ENDPOINT,
            project + "#" + endpoint.map(EndpointId::digits).orElse(""));
    KeyRange young = range.above(Times.sortable(now.minus(UNLISTED_FOR)));
    lists
        .parts(project, Optional.empty())
        .forEach(part -> walks.add(new Walk(Kind.PENDING, part.filtered(unlisted), young)));
    return walks;
  }

  private List<BucketCounter> count(List<Walk> walks, KeyRange within, Buckets cut) {
    int calls = Math.max(4, CALLS / (int) shards.all().count());
    return parallel.map(
        walks,
        walk ->
            walk.range().and(within).isEmpty()
                ? new BucketCounter(Map.of(), null)
                : BucketCounter.of(table, walk.part(), walk.range().and(within), cut, calls));
  }

  private static Stats.Counts bucket(Instant start, List<Walk> walks, List<BucketCounter> counted) {
    ToLongFunction<Kind> sum =
        kind ->
            IntStream.range(0, walks.size())
                .filter(i -> walks.get(i).kind() == kind)
                .mapToLong(i -> counted.get(i).counts().getOrDefault(start, 0L))
                .sum();
    long failed = sum.applyAsLong(Kind.FAILED);
    long pending = sum.applyAsLong(Kind.PENDING);
    // The indexes do not lag alike.
    return new Stats.Counts(
        start, Math.max(0, sum.applyAsLong(Kind.ALL) - failed - pending), failed, pending);
  }
}
