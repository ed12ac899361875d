package postrider.service.backlog;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.job.Task;
import postrider.runtime.Cached;
import postrider.service.job.Jobs;
import postrider.store.backlog.RetentionState;
import postrider.store.backlog.RetentionState.Value;

/**
 * A backlogged delivery keeps its event for the retention that applied when it was backlogged, and
 * nothing writes it while it waits. So the retention is stored, and a change of it starts a job
 * that extends those events.
 */
@Singleton
public final class RetentionChanges {
  /**
   * After this long, a deployment has finished or been rolled back. The wait is safe, because an
   * event's TTL has a day to spare.
   */
  private static final Duration SETTLED_AFTER = Duration.ofHours(1);

  private final RetentionState state;
  private final Jobs jobs;
  private final Duration retention;
  private final Clock clock;
  private final Cached<Value> lastSaved;

  RetentionChanges(RetentionState state, Jobs jobs, DeliveryPolicy policy, Clock clock) {
    this.state = state;
    this.jobs = jobs;
    this.retention = policy.retention();
    this.clock = clock;
    this.lastSaved = new Cached<>(clock, SETTLED_AFTER.dividedBy(4));
  }

  /** Records the retention, because a rollback can come before the sweeper has seen its value. */
  public void beforeBacklogging() {
    lastSaved.get(
        () -> {
          Value stored = changed();
          state.replaceLonger(stored);
          return stored;
        });
  }

  /** Records a change of the retention, and starts the renewal job once the change has settled. */
  public void follow() {
    Optional<Value> known = state.read().filter(stored -> stored.retention().equals(retention));
    if (known.isEmpty()) {
      state.replaceOther(changed());
    } else if (known.get().renewAt().filter(clock.instant()::isAfter).isPresent()) {
      var unused =
          jobs.start(jobs.create(null, new Task.Renew()), List.of(state.renewing(known.get())));
    }
  }

  private Value changed() {
    return new Value(retention, Optional.of(clock.instant().plus(SETTLED_AFTER)));
  }
}
