package postrider.fanout;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.util.Map;
import postrider.core.delivery.Route;
import postrider.core.endpoint.Bucket;
import postrider.core.endpoint.TenantLimits;
import postrider.core.project.ProjectId;
import postrider.runtime.Caches;

/** Decides which events go straight to the fresh queue. It counts in each function's memory, which costs no write. A project therefore gets its rate once for each batch that Lambda runs in parallel. */
@Singleton
final class BurstLimiter {
  /** An endpoint is quiet while it stays within the project's rate divided by this. The quiet endpoints share a second rate. */
  private static final int PARTS_FOR_ENDPOINT = 50;

  private static final int MAX_BUCKETS = 50_000;

  private final TenantLimits limits;
  private final Clock clock;
  private final Map<Object, Long> fullAt = Caches.holding(MAX_BUCKETS);

  BurstLimiter(TenantLimits limits, Clock clock) {
    this.limits = limits;
    this.clock = clock;
  }

  synchronized boolean admits(Route route) {
    int width = route.endpoints().size();
    if (width > limits.width()) {
      return false;
    }
    int ownRate = Math.max(1, limits.rate() / PARTS_FOR_ENDPOINT);
    long quiet = route.endpoints().stream().filter(endpoint -> take(endpoint, ownRate, 1)).count();
    ProjectId project = route.event().project();
    return take(project, limits.rate(), width)
        || (quiet == width && take("quiet " + project, limits.rate(), width));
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
