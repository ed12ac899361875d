package postrider.store.table;

import postrider.core.id.ProjectId;

/** The keys of events and deliveries, which all start with their project. */
public final class Keys {
  private Keys() {}

  /** A project's partition of a shard. */
  public static String of(ProjectId project, int shard) {
    return project + "#" + shard;
  }

  public static ProjectId project(String key) {
    return new ProjectId(key.substring(0, key.indexOf('#')));
  }
}
