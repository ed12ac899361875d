package postrider.fanout;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.util.Map;
import postrider.core.admission.Bucket;
import postrider.core.admission.TenantLimits;
import postrider.core.delivery.Route;
import postrider.core.id.ProjectId;
import postrider.runtime.Caches;

/**
 * Decides which events go straight to the fresh queue. It counts in each function's memory, which
 * costs no write. A project therefore gets its rate once for each batch that Lambda runs in
 * parallel.
 */
@Singleton
final class BurstLimiter {
  /**
   * An endpoint is quiet while it stays within the project's rate divided by this. The quiet
   * endpoints share a second rate.
   */
  private static final int QUIET_RATE_DIVISOR = 50;

  private static final int MAX_BUCKETS = 50_000;

  private final TenantLimits limits;
  private final Clock clock;
  private final Map<Object, Long> fullAt = Caches.bounded(MAX_BUCKETS);

  BurstLimiter(TenantLimits limits, Clock clock) {
    this.limits = limits;
    this.clock = clock;
  }

  synchronized boolean admits(Route route) {
    int endpointCount = route.endpoints().size();
    if (endpointCount > limits.width()) {
      return false;
    }
    int endpointRate = Math.max(1, limits.rate() / QUIET_RATE_DIVISOR);
    long quiet =
        route.endpoints().stream().filter(endpoint -> take(endpoint, endpointRate, 1)).count();
    ProjectId project = route.event().project();
    return take(project, limits.rate(), endpointCount)
        || (quiet == endpointCount && take("quiet " + project, limits.rate(), endpointCount));
  }

  private boolean take(Object owner, int rate, int count) {
    var bucket = new Bucket(rate, clock.millis() * 1000, fullAt.getOrDefault(owner, 0L));
    if (bucket.tokens() < count) {
      return false;
    }
    fullAt.put(owner, Math.max(bucket.now(), bucket.fullAt()) + bucket.cost(count));
    return true;
  }
}
