package postrider.jobs;

import static java.util.Objects.requireNonNull;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import postrider.core.id.ProjectId;
import postrider.core.job.Job;
import postrider.runtime.Deadline;

/** What every step is given: its job and that job's checkpoint, and the time that it has. */
record StepContext(Job job, String checkpoint, Deadline deadline, Duration indexLag, Clock clock) {
  /** Only a step whose jobs always belong to a project may ask for it. */
  ProjectId project() {
    return requireNonNull(job.project());
  }

  Instant now() {
    return clock.instant();
  }
}
