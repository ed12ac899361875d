package postrider.store.list;

import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import postrider.runtime.Parallel;
import postrider.store.list.ListSource.Slice;
import postrider.store.table.Batches;
import postrider.store.table.ControlTable;
import postrider.store.table.KeyRange;
import postrider.store.table.Row;
import postrider.store.table.RowKey;

/**
 * Merges a list's partitions, by default newest first. A cursor is a sort key that never changes,
 * so following the cursors gives every item once, whatever arrives meanwhile and however many
 * shards there are.
 */
@Singleton
public record Lists(Batches batches, Parallel parallel) {
  /** Bounds what one page can cost when a filter drops most rows. */
  private static final int MAX_ROUNDS = 4;

  /** How many rows DynamoDB looks at in one call, where it drops some by a filter. */
  private static final int FILTERED_SCAN = 1000;

  /** Sorts above every position, because each begins with a time. */
  private static final String TOP = "ff";

  /** A page of a keys-only index, with each row read from the table. Empty results are dropped. */
  public <T> ListPage<T> rows(
      ListSource source, PageRequest request, Function<Row, Optional<T>> read) {
    return page(
        source,
        request,
        keys -> {
          var rows = batches.get(keys.stream().map(source.table()::keyOf).toList());
          return key -> rows.apply(source.table().keyOf(key)).flatMap(read);
        });
  }

  /**
   * Like {@link #rows}, for control rows of several projects. Each row is read with its project's
   * row, and is dropped unless the project is live.
   *
   * @param rowOf the row that an entry of the index stands for
   */
  public <T> ListPage<T> acrossProjects(
      ListSource source,
      PageRequest request,
      Function<Row, RowKey> rowOf,
      BiFunction<Row, Row, Optional<T>> read) {
    var table = (ControlTable) source.table();
    Function<Row, RowKey> projectKey = key -> table.projectKey(ControlTable.projectOf(key));
    return page(
        source,
        request,
        keys -> {
          Stream<RowKey> both =
              keys.stream().flatMap(key -> Stream.of(rowOf.apply(key), projectKey.apply(key)));
          var rows = batches.get(both.toList());
          return key ->
              rows.apply(projectKey.apply(key))
                  .filter(ControlTable::isLiveProject)
                  .flatMap(
                      live -> rows.apply(rowOf.apply(key)).flatMap(row -> read.apply(row, live)));
        });
  }

  /**
   * A page of items.
   *
   * @param reader takes a round's index rows, and returns a function that makes an item of each
   */
  public <T> ListPage<T> page(
      ListSource source,
      PageRequest request,
      Function<List<Row>, Function<Row, Optional<T>>> reader) {
    KeyRange range =
        request
            .start(source.name())
            .map(start -> request.rest(source.range(), start))
            .orElse(source.range());
    var items = new ArrayList<T>();
    for (int round = 1; !range.isEmpty(); round++) {
      Slice slice = slice(source, range, request);
      Function<Row, Optional<T>> read = reader.apply(List.copyOf(slice.rows().values()));
      String reached = TOP;
      for (var row : slice.rows().entrySet()) {
        if (items.size() == request.limit()) {
          return new ListPage<>(items, request.cursorAt(source.name(), reached));
        }
        read.apply(row.getValue()).ifPresent(items::add);
        reached = row.getKey();
      }
      if (slice.stoppedAt() == null) {
        break;
      }
      if (items.size() == request.limit() || round == MAX_ROUNDS) {
        return new ListPage<>(items, request.cursorAt(source.name(), slice.stoppedAt()));
      }
      range = request.rest(range, slice.stoppedAt());
    }
    return new ListPage<>(items, null);
  }

  /** A page of a short list that is in memory. A position is hex digits that sort by age. */
  public static <T> ListPage<T> of(
      String name, List<T> all, Function<T, String> position, PageRequest request) {
    Optional<String> start = request.start(name);
    Comparator<String> order = request.order();
    List<T> rest =
        all.stream()
            .filter(item -> start.isEmpty() || order.compare(start.get(), position.apply(item)) < 0)
            .sorted(Comparator.comparing(position, order))
            .toList();
    return rest.size() <= request.limit()
        ? new ListPage<>(rest, null)
        : new ListPage<>(
            rest.subList(0, request.limit()),
            request.cursorAt(name, position.apply(rest.get(request.limit() - 1))));
  }

  /**
   * Returns the next rows of all partitions, up to the position that every partition has been read
   * to.
   */
  private Slice slice(ListSource source, KeyRange range, PageRequest request) {
    // One extra row shows whether the list ends with this page.
    int count = Math.max(source.scan(), request.limit() + 1);
    var merged = new TreeMap<String, Row>(request.order());
    var frontiers = new TreeSet<String>(request.order());
    Function<ListSource.Part, Slice> read =
        part -> {
          int limit = part.filter() == null ? count : Math.max(count, FILTERED_SCAN);
          return part.read(source.table(), range, request.oldestFirst(), limit);
        };
    for (Slice page : parallel.map(source.parts(), read)) {
      merged.putAll(page.rows());
      Optional.ofNullable(page.stoppedAt()).ifPresent(frontiers::add);
    }

    if (merged.size() > count) {
      frontiers.add(List.copyOf(merged.keySet()).get(count - 1));
    }
    return frontiers.isEmpty()
        ? new Slice(merged, null)
        : new Slice(merged.headMap(frontiers.first(), true), frontiers.first());
  }
}
