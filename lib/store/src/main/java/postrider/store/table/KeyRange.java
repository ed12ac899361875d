package postrider.store.table;

import java.time.Instant;
import java.util.Optional;
import postrider.core.Times;

/**
 * Sort keys from {@code low} to {@code high}, both included. Our sort keys are ASCII, which lets a
 * range start just past a key.
 */
public record KeyRange(String low, String high) {
  /** Sorts before every character of a key. */
  private static final String FIRST = "!";

  /** Sorts after every character of a key. */
  private static final String LAST = "~";

  public static final KeyRange ALL = startingWith("");

  public static KeyRange startingWith(String prefix) {
    return new KeyRange(prefix + FIRST, prefix + LAST);
  }

  /** Keys that start with a time {@code t}, for {@code since <= t < until}. */
  public static KeyRange between(Instant since, Instant until) {
    return new KeyRange(Times.sortable(since) + FIRST, Times.sortable(until));
  }

  /** The same, with ends that may be open. */
  public static KeyRange between(Optional<Instant> since, Optional<Instant> until) {
    return between(since.orElse(Instant.EPOCH), until.orElse(Instant.ofEpochMilli(Long.MAX_VALUE)));
  }

  /** The keys that are in both. */
  public KeyRange and(KeyRange other) {
    return new KeyRange(
        low.compareTo(other.low) > 0 ? low : other.low,
        high.compareTo(other.high) < 0 ? high : other.high);
  }

  public boolean contains(String key) {
    return low.compareTo(key) <= 0 && key.compareTo(high) <= 0;
  }

  /** What is left of the range below a key. */
  public KeyRange below(String key) {
    int last = key.length() - 1;
    String limit = key.substring(0, last) + (char) (key.charAt(last) - 1) + LAST;
    return limit.compareTo(high) < 0 ? new KeyRange(low, limit) : this;
  }

  /** What is left of the range above a key. */
  public KeyRange above(String key) {
    return (key + FIRST).compareTo(low) > 0 ? new KeyRange(key + FIRST, high) : this;
  }

  public boolean isEmpty() {
    return low.compareTo(high) > 0;
  }
}
