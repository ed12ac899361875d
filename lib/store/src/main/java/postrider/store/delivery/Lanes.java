package postrider.store.delivery;

import java.util.List;
import java.util.stream.IntStream;
import postrider.core.project.ProjectId;
import postrider.store.table.KeyRange;

/**
 * The partitions of the indexes that all projects share. Each shard is spread over a few more, by
 * project, so that several busy projects do not add up on one key.
 */
final class Lanes {
  static final String NEW = "new";
  static final String WAITING = "waiting";
  static final String FAILED = "failed";
  static final String DUE = "due";

  /**
   * Goes before the position of a failed delivery that is also in its endpoint's own list. Format 1
   * has no such list, so its failures are told apart by lacking this, and can be read by
   * themselves.
   */
  static final String LISTED_TWICE = "f";

  /** Every position, and nothing that starts with the above. */
  static final KeyRange POSITIONS = new KeyRange(KeyRange.ALL.low(), LISTED_TWICE);

  private static final int DEFERRED_FAN_OUT = 4;

  private Lanes() {}

  static String of(String kind, ProjectId project, int shard) {
    return name(kind, shard, Math.floorMod(project.value().hashCode(), DEFERRED_FAN_OUT));
  }

  static List<String> all(String kind, int shards) {
    return IntStream.range(0, shards * DEFERRED_FAN_OUT)
        .mapToObj(i -> name(kind, i / DEFERRED_FAN_OUT, i % DEFERRED_FAN_OUT))
        .toList();
  }

  private static String name(String kind, int shard, int deferredFanOut) {
    return kind + "#" + shard + "." + deferredFanOut;
  }
}
