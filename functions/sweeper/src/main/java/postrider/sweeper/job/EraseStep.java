package postrider.sweeper.job;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import postrider.core.job.Job;
import postrider.core.job.Progress;
import postrider.core.job.Task;
import postrider.runtime.Deadline;
import postrider.store.erase.Erasure;

/** Deletes a project's rows until none has turned up for longer than a function can run. */
@Singleton
final class EraseStep implements Step<Task.Erase> {
  private final Erasure erasure;
  private final Clock clock;

  EraseStep(Erasure erasure, Clock clock) {
    this.erasure = erasure;
    this.clock = clock;
  }

  @Override
  public Class<Task.Erase> kind() {
    return Task.Erase.class;
  }

  /**
   * The checkpoint is when a row was last found. Whoever had read it may write until they time out.
   */
  @Override
  public Progress run(Job job, Task.Erase task, String checkpoint, Deadline deadline) {
    Instant start = clock.instant();
    int deleted = erasure.deleteSome(task.project(), job.id(), BUDGET);
    if (deleted > 0 || checkpoint.isEmpty()) {
      return Progress.to(clock.instant().toString(), deleted);
    }
    Instant settled = Instant.parse(checkpoint).plus(Job.SETTLING);
    if (start.isBefore(settled)) {
      return new Progress(0, checkpoint, Duration.between(start, settled));
    }
    erasure.finish(task.project(), job.id());
    return Progress.to(null, 0);
  }
}
