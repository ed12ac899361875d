package postrider.service;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import postrider.core.job.Task;
import postrider.store.delivery.LastSweep;
import postrider.store.job.PendingUpgrade;
import postrider.store.project.ProjectStore;

/** Notices that an earlier release may have run, and has a job remove what that left. */
@Singleton
public record Upgrades(
    LastSweep sweeps, PendingUpgrade note, ProjectStore projects, Jobs jobs, Clock clock) {
  /** By then a deployment has ended or been rolled back. The release before cannot run the job. */
  private static final Duration SETTLED_AFTER = Duration.ofHours(1);

  /** A sweep with a fault is not noted, so a longer silence can hide a rollback. */
  private static final Duration LONGEST_SILENCE = Duration.ofMinutes(15);

  /** Comes before the sweep is noted. */
  public void follow() {
    if (mayFollowEarlierRelease()) {
      note.write();
      return;
    }
    note.read()
        .filter(found -> found.plus(SETTLED_AFTER).isBefore(clock.instant()))
        .ifPresent(
            found ->
                jobs.start(jobs.create(null, new Task.Upgrade()), List.of(note.clearing(found))));
  }

  /** 0.1.0 noted no sweep, and neither has a new stack, but that has no projects. */
  private boolean mayFollowEarlierRelease() {
    return sweeps
        .readOwn()
        .map(last -> last.plus(LONGEST_SILENCE).isBefore(clock.instant()))
        .orElseGet(() -> !projects.nextId("").items().isEmpty());
  }
}
