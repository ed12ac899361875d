package postrider.store.table;

import java.util.List;
import java.util.stream.IntStream;
import postrider.core.id.ProjectId;

/** The keys of events and deliveries, which all start with their project. */
public final class Keys {
  /** Unlike the number of shards, this can never change. */
  public static final int ORDERING_PARTITIONS = 4;

  public static final String ORDERING_SUFFIX = "#lines";

  private Keys() {}

  /** A project's partition of a shard. */
  public static String of(ProjectId project, int shard) {
    return project + "#" + shard;
  }

  /** The partition of the response bodies of a shard's deliveries. */
  public static String ofResponses(ProjectId project, int shard) {
    return of(project, shard) + "#replies";
  }

  /** The partitions of a project's ordering groups. */
  public static List<String> ofOrdering(ProjectId project) {
    return IntStream.range(0, ORDERING_PARTITIONS)
        .mapToObj(number -> of(project, number) + ORDERING_SUFFIX)
        .toList();
  }

  public static ProjectId project(String key) {
    return new ProjectId(key.substring(0, key.indexOf('#')));
  }
}
