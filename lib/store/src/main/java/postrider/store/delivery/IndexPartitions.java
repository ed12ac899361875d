package postrider.store.delivery;

import java.util.List;
import java.util.stream.IntStream;
import postrider.core.id.ProjectId;
import postrider.store.table.KeyRange;

/**
 * The partitions of the indexes that all projects share. Each shard is split into a few partitions
 * by project, so that several busy projects do not add up on one key.
 */
public final class IndexPartitions {
  static final String NEW = "new";
  public static final String WAITING = "waiting";
  static final String FAILED = "failed";
  static final String DUE = "due";

  /**
   * Prefixes the position of a failed delivery that is also in its endpoint's own list. Format 1
   * has no such list, so its failures lack the prefix and can be read separately.
   */
  static final String LISTED_TWICE = "f";

  /** Covers every position except those that start with {@link #LISTED_TWICE}. */
  static final KeyRange POSITIONS = new KeyRange(KeyRange.ALL.low(), LISTED_TWICE);

  private static final int PARTITIONS_PER_SHARD = 4;

  private IndexPartitions() {}

  static String of(String kind, ProjectId project, int shard) {
    return name(kind, shard, Math.floorMod(project.value().hashCode(), PARTITIONS_PER_SHARD));
  }

  public static List<String> all(String kind, int shards) {
    return IntStream.range(0, shards * PARTITIONS_PER_SHARD)
        .mapToObj(i -> name(kind, i / PARTITIONS_PER_SHARD, i % PARTITIONS_PER_SHARD))
        .toList();
  }

  private static String name(String kind, int shard, int partition) {
    return kind + "#" + shard + "." + partition;
  }
}
