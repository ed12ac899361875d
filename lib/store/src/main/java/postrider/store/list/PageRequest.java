package postrider.store.list;

import java.util.Comparator;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import postrider.store.table.KeyRange;

/**
 * Which page of a list to give.
 *
 * @param bare whether cursors are plain positions, which are bound to no list
 */
public record PageRequest(int limit, @Nullable String cursor, boolean oldestFirst, boolean bare) {
  public PageRequest(int limit, @Nullable String cursor) {
    this(limit, cursor, false, false);
  }

  /** What comes after a position, in either direction. */
  public static PageRequest past(@Nullable String position, boolean oldestFirst, int limit) {
    return new PageRequest(limit, position, oldestFirst, true);
  }

  /**
   * Resumes from a job's checkpoint, which is a cursor or empty. It works even if an earlier
   * release gave the list another name.
   */
  public static PageRequest resuming(String list, String checkpoint, int limit) {
    int start = Cursor.of(list, "").length();
    return new PageRequest(
        limit, checkpoint.isEmpty() ? null : Cursor.of(list, checkpoint.substring(start)));
  }

  public PageRequest limited(int other) {
    return new PageRequest(other, cursor, oldestFirst, bare);
  }

  public PageRequest fromOldest() {
    return new PageRequest(limit, cursor, true, bare);
  }

  Optional<String> start(String list) {
    return Optional.ofNullable(cursor).map(text -> bare ? text : Cursor.position(list, text));
  }

  String cursorAt(String list, String position) {
    return bare ? position : Cursor.of(list, position);
  }

  Comparator<String> order() {
    return oldestFirst ? Comparator.naturalOrder() : Comparator.reverseOrder();
  }

  KeyRange rest(KeyRange range, String position) {
    return oldestFirst ? range.above(position) : range.below(position);
  }
}
