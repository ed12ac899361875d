package postrider.core.admission;

import java.time.Duration;

/**
 * How much sender capacity one tenant may use.
 *
 * @param endpoint how many slow attempts an endpoint may have in flight
 * @param project the same, for all of a project's endpoints together
 * @param senders how many senders a project may occupy before all its endpoints count as slow
 * @param width the maximum number of an event's deliveries that fan-out queues immediately
 * @param rate how many first attempts a second a project may queue immediately, and as many again
 *     through jobs
 */
public record TenantLimits(int endpoint, int project, int senders, int width, int rate) {
  /** An attempt that lasts longer is slow. */
  public static final Duration SLOW_AFTER = Duration.ofSeconds(1);

  private static final int BATCH = 10;
  private static final int WIDTH = 25;

  /** An attempt costs two write units, so this uses under half of a shard key's capacity. */
  private static final int RATE_PER_SHARD = 200;

  /** The most first attempts that one job step queues. Those of one event share a key. */
  public int maxPerStep() {
    return Math.min(rate, RATE_PER_SHARD);
  }

  public static TenantLimits of(int senders, int shards) {
    int endpoint = Math.max(2 * BATCH, senders / 8);
    return new TenantLimits(
        endpoint, 2 * endpoint, Math.max(BATCH, senders / 2), WIDTH, shards * RATE_PER_SHARD);
  }
}
