package postrider.store.project;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.stream.IntStream;
import postrider.core.settings.BadSetting;
import postrider.core.settings.Settings;
import postrider.runtime.Cached;
import postrider.store.table.Clause;
import postrider.store.table.Column;
import postrider.store.table.ControlTable;
import postrider.store.table.Row;
import postrider.store.table.RowKey;

/**
 * The most shards that this deployment has ever used. Rows in a shard that nobody read would be
 * lost.
 */
@Singleton
public final class ShardCount {
  private final ControlTable table;
  private final int configured;
  private final Cached<Integer> recent;

  ShardCount(ControlTable table, Settings settings, Clock clock) {
    this.recent = new Cached<>(clock, Duration.ofMinutes(1));
    this.table = table;
    this.configured = settings.shards();
  }

  /** Notes the setting before any event is written under it, and refuses a lowered one. */
  public void register() {
    Row row = Row.at(key()).set(ControlTable.SHARDS, (long) configured);
    if (!table.put(
        row,
        Clause.of(
            "attribute_not_exists(?) OR ? <= ?", Column.PK, ControlTable.SHARDS, configured))) {
      throw new BadSetting(
          "POSTRIDER_SHARDS",
          "can be raised but never lowered: it is "
              + configured
              + ", and the stored data uses "
              + everUsed());
    }
  }

  /** More than the setting only if a deployment that raised it was rolled back. */
  public int everUsed() {
    return Math.max(
        configured, key().get().map(row -> row.get(ControlTable.SHARDS).intValue()).orElse(0));
  }

  /** The shards that a list must read. */
  public IntStream all() {
    return IntStream.range(0, recent.get(this::everUsed));
  }

  private RowKey key() {
    return table.deploymentKey("shards");
  }
}
