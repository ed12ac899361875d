package postrider.service.routing;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.core.Period;
import postrider.core.job.Job;
import postrider.core.job.Task;
import postrider.runtime.Cached;
import postrider.service.job.Jobs;
import postrider.store.deployment.Checkpoints;

/**
 * The stream drops an event after 24 hours without telling anyone. So fan-out saves a checkpoint,
 * and when that is nearly a day old, a repair covers the time since. A day without events looks
 * like an outage, and its repair finds nothing.
 */
@Singleton
public final class FanOutGaps {
  private static final Logger LOG = LoggerFactory.getLogger(FanOutGaps.class);

  /** Another stream shard can be an hour behind the checkpoint before Lambda reports its batch. */
  private static final Duration MARGIN = Duration.ofHours(2);

  private static final Duration MAX_GAP = Duration.ofHours(24).minus(MARGIN);

  private final Checkpoints checkpoints;
  private final Jobs jobs;
  private final Clock clock;
  private final Cached<Instant> lastSaved;

  FanOutGaps(Checkpoints checkpoints, Jobs jobs, Clock clock) {
    this.checkpoints = checkpoints;
    this.jobs = jobs;
    this.clock = clock;
    this.lastSaved = new Cached<>(clock, Duration.ofHours(1));
  }

  /**
   * Saves the checkpoint once an hour. After a gap it is left as it is, so that the sweeper finds
   * the gap.
   */
  public void reached(Instant acceptedAt) {
    lastSaved.get(
        () -> {
          checkpoints.moveFanOut(acceptedAt, clock.instant().minus(MAX_GAP));
          return acceptedAt;
        });
  }

  /** Starts the repair of a gap, if there is one. */
  public void repair() {
    Instant now = clock.instant();
    Optional<Instant> reached = checkpoints.fanOut();
    if (reached.isEmpty()) {
      checkpoints.moveFanOut(now, now);
    } else if (reached.get().isBefore(now.minus(MAX_GAP))) {
      var gap = new Period(reached.get().minus(MARGIN), now);
      Job job = jobs.create(null, new Task.Repair(gap));
      if (jobs.start(job, List.of(checkpoints.replacingFanOut(reached.get(), now))).isEmpty()) {
        LOG.atInfo()
            .addKeyValue("job", job.id())
            .addKeyValue("since", gap.since())
            .addKeyValue("until", gap.until())
            .log("gap in fan-out");
      }
    }
  }
}
