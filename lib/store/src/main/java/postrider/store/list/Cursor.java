package postrider.store.list;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import postrider.core.Bytes;
import postrider.core.Refusal;

/**
 * Encodes where a list goes on: a version, a checksum and a position. The checksum catches mistakes
 * and is no secret. A forged position only moves within the list that the caller may read anyway.
 */
public final class Cursor {
  private static final Pattern FORM = Pattern.compile("1[0-9a-f]{12}([0-9a-f]{1,100})");

  private Cursor() {}

  public static String of(String list, String position) {
    return "1" + Bytes.hash(list + "\n" + position).substring(0, 12) + position;
  }

  static String position(String list, String cursor) {
    return position(list, cursor, 1);
  }

  /** Refuses a position that has fewer than {@code min} digits. */
  public static String position(String list, String cursor, int min) {
    Matcher parts = FORM.matcher(cursor);
    if (!parts.matches()
        || parts.group(1).length() < min
        || !of(list, parts.group(1)).equals(cursor)) {
      throw Refusal.invalid(
          "invalid_cursor",
          "'cursor' is not from this list. Pass a nextCursor unchanged, with the same path and filters.");
    }
    return parts.group(1);
  }
}
