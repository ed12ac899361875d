package postrider.service;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.job.Task;
import postrider.runtime.Cached;
import postrider.store.delivery.RetentionState;
import postrider.store.delivery.RetentionState.Note;

/**
 * A held delivery keeps its event for the retention under which it was held, and nothing writes it
 * while it waits. So the retention is noted, and a change of it starts a renewal.
 */
@Singleton
public final class RetentionChanges {
  /** By then a deployment has ended or been rolled back. An event has a day to spare. */
  private static final Duration SETTLED_AFTER = Duration.ofHours(1);

  private final RetentionState notes;
  private final Jobs jobs;
  private final Duration retention;
  private final Clock clock;
  private final Cached<Note> noted;

  RetentionChanges(RetentionState notes, Jobs jobs, DeliveryPolicy policy, Clock clock) {
    this.notes = notes;
    this.jobs = jobs;
    this.retention = policy.retention();
    this.clock = clock;
    this.noted = new Cached<>(clock, SETTLED_AFTER.dividedBy(4));
  }

  /** A deployment can be rolled back before the sweeper has seen the retention that it brought. */
  public void beforeBacklogging() {
    noted.get(
        () -> {
          Note note = changed();
          notes.replaceLonger(note);
          return note;
        });
  }

  /** Notes a change, and starts the renewal once that has settled. */
  public void follow() {
    Optional<Note> known = notes.read().filter(note -> note.retention().equals(retention));
    if (known.isEmpty()) {
      notes.replaceOther(changed());
    } else if (known.get().renewAt().filter(clock.instant()::isAfter).isPresent()) {
      var unused =
          jobs.start(jobs.create(null, new Task.Renew()), List.of(notes.renewing(known.get())));
    }
  }

  private Note changed() {
    return new Note(retention, Optional.of(clock.instant().plus(SETTLED_AFTER)));
  }
}
