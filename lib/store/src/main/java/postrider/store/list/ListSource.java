package postrider.store.list;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import postrider.core.json.Json;
import postrider.store.table.Clause;
import postrider.store.table.ControlTable;
import postrider.store.table.Index;
import postrider.store.table.KeyRange;
import postrider.store.table.Row;
import postrider.store.table.Table;

/**
 * Where a list's rows are.
 *
 * @param name the list and its filters, to which a cursor is bound
 * @param range the positions that it covers
 * @param scan how many rows to read at a time if most may be dropped, else 0
 */
public record ListSource(String name, Table table, List<Part> parts, KeyRange range, int scan) {
  /**
   * The rows of one partition.
   *
   * @param prefix what their sort keys start with; a position is the rest, in hex
   * @param filter applied by DynamoDB to spare traffic
   */
  public record Part(Index index, String partition, String prefix, @Nullable Clause filter) {
    public Part(Index index, String partition) {
      this(index, partition, "", null);
    }

    public Part filtered(@Nullable Clause by) {
      return new Part(index, partition, prefix, by);
    }

    /** Reads the next rows of the part that lie in a range of positions. */
    Slice read(Table table, KeyRange range, boolean rising, int limit) {
      Table.Rows page = table.page(index, partition, keysOf(range), rising, limit, filter);
      var rows = new TreeMap<String, Row>();
      page.rows().forEach(row -> rows.put(positionOf(row.get(index.sort())), row));
      return new Slice(rows, page.stoppedAt() == null ? null : positionOf(page.stoppedAt()));
    }

    KeyRange keysOf(KeyRange positions) {
      return new KeyRange(prefix + positions.low(), prefix + positions.high());
    }

    String positionOf(String sortKey) {
      return sortKey.substring(prefix.length());
    }
  }

  /** Rows by their positions, and the position at which the read stopped if there may be more. */
  record Slice(Map<String, Row> rows, @Nullable String stoppedAt) {}

  public static ListSource of(String name, Table table, List<Part> parts) {
    return new ListSource(name, table, parts, KeyRange.ALL, 0);
  }

  /** Names only the filters that are in use, so that a new kind of filter invalidates no cursor. */
  public static String name(String list, Map<String, Optional<?>> filters) {
    Json given = Json.object();
    new TreeMap<>(filters).forEach((name, value) -> value.ifPresent(text -> given.put(name, text)));
    return list + given;
  }

  /** A list of the control table. */
  public static ListSource of(ControlTable table, String list) {
    return of(list, table, List.of(new Part(ControlTable.BY_TIME, list)));
  }

  /** A list in the control table's {@code byTag} index. */
  public static ListSource tagged(ControlTable table, String tag) {
    return of(tag, table, List.of(new Part(ControlTable.BY_TAG, tag)));
  }

  public ListSource named(String other) {
    return new ListSource(other, table, parts, range, scan);
  }

  public ListSource within(KeyRange positions) {
    return new ListSource(name, table, parts, positions, scan);
  }

  public ListSource scanning(int rows) {
    return new ListSource(name, table, parts, range, rows);
  }

  public ListSource filtered(Clause by) {
    return new ListSource(
        name, table, parts.stream().map(part -> part.filtered(by)).toList(), range, scan);
  }
}
