package postrider.service.job;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import postrider.core.job.Job;
import postrider.core.job.Task;
import postrider.store.deployment.Checkpoints;
import postrider.store.project.ProjectStore;

/** Notices that an earlier release may have run, and starts a job that cleans up after it. */
@Singleton
public record Upgrades(Checkpoints checkpoints, ProjectStore projects, Jobs jobs, Clock clock) {
  /**
   * After this long, a deployment has finished or been rolled back. The job waits until then,
   * because an earlier release cannot run it.
   */
  private static final Duration SETTLED_AFTER = Duration.ofHours(1);

  /** A sweep with a fault is not recorded, so a longer gap between sweeps can hide a rollback. */
  private static final Duration MAX_SWEEP_GAP = Duration.ofMinutes(15);

  /** This must run before the sweep is recorded. */
  public void follow() {
    if (mayFollowEarlierRelease()) {
      checkpoints.recordPendingUpgrade();
      return;
    }
    Optional<Instant> found = checkpoints.pendingUpgrade();
    if (found.isPresent() && found.get().plus(SETTLED_AFTER).isBefore(clock.instant())) {
      Job job = jobs.create(null, new Task.Upgrade());
      var unused = jobs.start(job, List.of(checkpoints.clearingPendingUpgrade(found.get())));
    }
  }

  /** Release 0.1.0 recorded no sweeps. A new stack has none either, but it has no projects. */
  private boolean mayFollowEarlierRelease() {
    return checkpoints
        .lastOwnSweep()
        .map(last -> last.plus(MAX_SWEEP_GAP).isBefore(clock.instant()))
        .orElseGet(() -> !projects.nextId("").items().isEmpty());
  }
}
