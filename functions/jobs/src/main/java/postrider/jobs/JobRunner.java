package postrider.jobs;

import static java.util.Objects.requireNonNull;

import io.micronaut.context.BeanLocator;
import io.micronaut.core.type.Argument;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.core.job.Job;
import postrider.core.job.Progress;
import postrider.core.job.Task;
import postrider.runtime.Deadline;
import postrider.runtime.settings.Settings;
import postrider.service.job.Jobs;
import postrider.store.job.JobRateLimiter;
import postrider.store.job.JobStore;
import postrider.store.job.StoredJob;
import postrider.store.queue.JobMessage;

/** Runs one step of a job and saves its checkpoint, which queues the next step. */
@Singleton
public record JobRunner(
    JobStore store,
    Jobs jobs,
    JobRateLimiter rateLimiter,
    BeanLocator beans,
    Settings settings,
    Clock clock) {
  private static final Logger LOG = LoggerFactory.getLogger(JobRunner.class);

  /** How long a cancelled job's last step is tried, so that what it has done is counted. */
  private static final Duration LAST_STEP_TRIED_FOR = Duration.ofMinutes(15);

  /** A step that times out throws nothing, so after this long it is not tried at all. */
  private static final Duration LAST_STEP_DROPPED_AFTER = Duration.ofHours(6);

  /** If a step runs twice, only one run saves, so a repeated message starts no second chain. */
  public void step(JobMessage message, Deadline deadline) {
    Optional<StoredJob> stored =
        store
            .find(message.project(), message.job())
            .filter(found -> !found.job().isDone() && found.job().dueAt().equals(message.due()));
    if (stored.isEmpty()) {
      return;
    }
    Job job = stored.get().job();
    Job next = advance(stored.get(), run(job, deadline));
    if (next.isDone() && !(job.task() instanceof Task.DeferredFanOut)) {
      LOG.atInfo()
          .addKeyValue("project", job.project())
          .addKeyValue("job", job.id())
          .addKeyValue("kind", job.task().kind())
          .addKeyValue("processed", next.counts().processed())
          .log("job done");
    }
  }

  private Progress run(Job job, Deadline deadline) {
    if (isCancelledAndOverdue(job, LAST_STEP_DROPPED_AFTER)) {
      return Progress.DONE;
    }
    @SuppressWarnings("unchecked") // The step is found by its task's type.
    Step<Task> step = beans.getBean(Argument.of(Step.class, job.task().getClass()));
    String checkpoint = requireNonNull(job.checkpoint());
    try {
      return step.run(
          job.task(), new StepContext(job, checkpoint, deadline, settings.indexLag(), clock));
    } catch (RuntimeException e) {
      if (!isCancelledAndOverdue(job, LAST_STEP_TRIED_FOR)) {
        throw e;
      }
      LOG.atError()
          .setCause(e)
          .addKeyValue("project", job.project())
          .addKeyValue("job", job.id())
          .log("A cancelled job ends without the counts of its last step, which keeps failing");
      return Progress.DONE;
    }
  }

  /** Saves the result of a step, and returns the job's new state. */
  private Job advance(StoredJob read, Progress step) {
    Job after = read.job().after(step, clock.instant());
    Job next = after.isDone() ? after : jobs.withSlot(after, step.rateLimit());
    if (jobs.save(Optional.of(read), next) || !next.task().isCustomerJob()) {
      return next;
    }
    if (!next.isDone()) {
      rateLimiter.giveBack(requireNonNull(next.project()), step.rateLimit());
    }
    // A job cancelled during this step lacks the step's counts, unless another run added them.
    return store
        .find(next.project(), next.id())
        .filter(one -> one.job().cancelled() && one.job().counts().equals(read.job().counts()))
        .map(cancelled -> advance(cancelled, step))
        .orElse(next);
  }

  private boolean isCancelledAndOverdue(Job job, Duration by) {
    return job.cancelled() && !clock.instant().isBefore(job.dueAt().plus(by));
  }
}
