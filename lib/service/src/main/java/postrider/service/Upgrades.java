package postrider.service;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import postrider.core.job.Task;
import postrider.store.delivery.SweepNote;
import postrider.store.job.UpgradeNote;

/** Notices that an earlier release made the last sweep, and has a job remove what that left. */
@Singleton
public record Upgrades(SweepNote sweeps, UpgradeNote note, Jobs jobs, Clock clock) {
  /** By then a deployment has ended or been rolled back. The release before cannot run the job. */
  private static final Duration SETTLED_AFTER = Duration.ofHours(1);

  /** Comes before the sweep is noted. */
  public void follow() {
    if (sweeps.isByEarlierRelease()) {
      note.write();
      return;
    }
    note.read()
        .filter(found -> found.plus(SETTLED_AFTER).isBefore(clock.instant()))
        .ifPresent(
            found ->
                jobs.start(jobs.create(null, new Task.Upgrade()), List.of(note.clearing(found))));
  }
}
