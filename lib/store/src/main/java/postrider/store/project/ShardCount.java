package postrider.store.project;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.runtime.Cached;
import postrider.runtime.settings.Settings;
import postrider.store.table.Clause;
import postrider.store.table.ControlTable;
import postrider.store.table.RowKey;
import postrider.store.table.StoredRecord;
import software.amazon.awssdk.core.exception.SdkException;

/**
 * The highest number of shards that this deployment has ever used. Rows in a shard that nobody read
 * would be lost.
 */
@Singleton
public final class ShardCount {
  private static final Logger LOG = LoggerFactory.getLogger(ShardCount.class);

  public record Stored(int shards) implements StoredRecord {}

  private final ControlTable table;
  private final int configured;
  private final Cached<Integer> recent;
  private final Cached<Integer> recorded;

  ShardCount(ControlTable table, Settings settings, Clock clock) {
    this.recent = new Cached<>(clock, settings.indexLag());
    this.recorded = new Cached<>(clock, ChronoUnit.MILLENNIA.getDuration());
    this.table = table;
    this.configured = settings.shards();
  }

  /**
   * Records the setting at start-up, so that readers know of it ahead of the first event. It does
   * not throw: Lambda repeats start-up unattended, and one that fails takes the live version down.
   */
  public void register() {
    try {
      forWriting();
    } catch (SdkException | CancellationException e) {
      LOG.warn("Could not record the number of shards. The first event will", e);
    }
  }

  /** The number of shards for new events. It is recorded first, so that readers know them all. */
  public int forWriting() {
    return recorded.get(
        () -> {
          raiseTo(configured);
          return configured;
        });
  }

  public void raiseTo(int shards) {
    key()
        .put(new Stored(shards), Clause.ABSENT.or(Clause.of("? < ?", ControlTable.SHARDS, shards)));
  }

  /** The result is higher than the setting if that was lowered, for example by a rollback. */
  public int everUsed() {
    return Math.max(configured, key().get(Stored.class).map(Stored::shards).orElse(0));
  }

  /** The shards that a list must read. A new one appears within the time that an index may lag. */
  public IntStream all() {
    return IntStream.range(0, recent.get(this::everUsed));
  }

  public RowKey key() {
    return table.deploymentKey("shards");
  }
}
