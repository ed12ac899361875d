package postrider.core.endpoint;

import java.time.Duration;

/**
 * How much of the senders one tenant may take.
 *
 * @param endpoint how many slow attempts an endpoint may have under way
 * @param project the same, for all of a project's endpoints together
 * @param crowd how many senders a project may hold before all its endpoints count as slow
 * @param width the most deliveries of an event that fan-out queues at once
 * @param rate how many first attempts a second a project may queue at once, and again through jobs
 */
public record TenantLimits(int endpoint, int project, int crowd, int width, int rate) {
  /** An attempt that lasts longer is slow. */
  public static final Duration PATIENCE = Duration.ofSeconds(1);

  private static final int BATCH = 10;
  private static final int WIDTH = 25;

  /** Two write units each, which leaves a shard's key more than half of what it can take. */
  private static final int RATE_OF_SHARD = 200;

  /** The most first attempts that one step of a job queues. Those of one event share a key. */
  public int portion() {
    return Math.min(rate, RATE_OF_SHARD);
  }

  public static TenantLimits of(int senders, int shards) {
    int endpoint = Math.max(2 * BATCH, senders / 8);
    return new TenantLimits(
        endpoint, 2 * endpoint, Math.max(BATCH, senders / 2), WIDTH, shards * RATE_OF_SHARD);
  }
}
