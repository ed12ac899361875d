package postrider.store.delivery;

import java.util.List;
import java.util.stream.IntStream;
import postrider.core.Text;
import postrider.core.id.ProjectId;
import postrider.store.table.KeyRange;

/**
 * The partitions of the indexes that all projects share, by the name that they are stored under.
 * Each shard is split into a few partitions by project, so that several busy projects do not add up
 * on one key.
 */
public enum IndexPartitions {
  NEW,
  WAITING,
  FAILED,
  DUE;

  /**
   * Prefixes the position of a failed delivery that is also in its endpoint's own list. Format 1
   * has no such list, so its failures lack the prefix and can be read separately.
   */
  static final String LISTED_TWICE = "f";

  /** Covers every position except those that start with {@link #LISTED_TWICE}. */
  static final KeyRange POSITIONS = new KeyRange(KeyRange.ALL.low(), LISTED_TWICE);

  private static final int PARTITIONS_PER_SHARD = 4;

  String of(ProjectId project, int shard) {
    return partition(shard, Math.floorMod(project.value().hashCode(), PARTITIONS_PER_SHARD));
  }

  public List<String> all(int shards) {
    return IntStream.range(0, shards * PARTITIONS_PER_SHARD)
        .mapToObj(i -> partition(i / PARTITIONS_PER_SHARD, i % PARTITIONS_PER_SHARD))
        .toList();
  }

  private String partition(int shard, int number) {
    return Text.code(this) + "#" + shard + "." + number;
  }
}
