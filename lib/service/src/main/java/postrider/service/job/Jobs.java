package postrider.service.job;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import postrider.core.Period;
import postrider.core.Refusal;
import postrider.core.Times;
import postrider.core.admission.TenantLimits;
import postrider.core.delivery.Route;
import postrider.core.event.Event;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.core.job.Job;
import postrider.core.job.JobRateLimit;
import postrider.core.job.Progress;
import postrider.core.job.Task;
import postrider.runtime.Parallel;
import postrider.runtime.settings.Settings;
import postrider.service.Commit;
import postrider.store.Retries;
import postrider.store.Transactions;
import postrider.store.Write;
import postrider.store.job.JobRateLimiter;
import postrider.store.job.JobStore;
import postrider.store.job.StoredJob;
import postrider.store.list.PageRequest;
import postrider.store.queue.JobMessage;
import postrider.store.queue.JobQueue;

/** Starts, saves and cancels jobs. Each write is followed by a message for the next step. */
@Singleton
public record Jobs(
    JobStore store,
    JobQueue queue,
    JobRateLimiter rateLimiter,
    Transactions transactions,
    Settings settings,
    TenantLimits limits,
    Parallel parallel,
    Clock clock,
    RandomGenerator random) {
  /** How many of a project's newest jobs are considered for the slot of a cancelled one. */
  private static final int MAX_SLOT_CANDIDATES = 50;

  public Job start(@Nullable ProjectId project, Task task) {
    return start(project, task, (job, owner, writes) -> transactions.commit(writes));
  }

  public Job start(@Nullable ProjectId project, Task task, Commit<Job> commit) {
    Instant earliest = clock.instant().minus(settings.delivery().retention());
    Job fresh = create(project, task.keptFrom(earliest));
    // The slot is reserved in the job's transaction, because a repeated call starts no job.
    var reserved =
        project == null ? null : rateLimiter.reserving(project, JobRateLimit.BULK.forTask(task));
    Job job = reserved == null ? fresh : fresh.due(Times.later(fresh.dueAt(), reserved.slot()));
    List<Write> with = reserved == null ? List.of() : List.of(reserved.write());
    var unused = start(job, with, writes -> commit.of(job, null, writes));
    return job;
  }

  /** Commits the writes, and in the same transaction starts the job that cleans up after them. */
  public Optional<Write> follow(List<Write> writes, Job job) {
    return start(withSlot(job, JobRateLimit.BULK_READING), writes);
  }

  /** Ends the job, unless it is done. If a step is due, the job ends after that step. */
  public Job cancel(ProjectId project, String id) {
    for (Retries retries = transactions.retries(); ; retries.afterLostRace()) {
      StoredJob read = get(project, id);
      if (read.job().isDone() || read.job().cancelled()) {
        return read.job();
      }
      Job next = read.job().cancelledAt(clock.instant());
      if (store.save(Optional.of(read), next)) {
        if (next.isDone()) {
          freeSlot(project, read.job().dueAt());
        }
        return next;
      }
    }
  }

  /** Gives a cancelled job's slot to the job that would wait longest. */
  private void freeSlot(ProjectId project, Instant slot) {
    if (!rateLimiter.freeAt(project, JobRateLimit.BULK).isAfter(slot)) {
      return;
    }
    rateLimiter.giveBack(project, JobRateLimit.BULK);
    store.list(project, new PageRequest(MAX_SLOT_CANDIDATES, null)).items().stream()
        .filter(one -> one.job().task().isCustomerJob() && !one.job().isDone())
        .filter(one -> one.job().dueAt().isAfter(earliest(one.job(), slot)))
        .max(Comparator.comparing(one -> one.job().dueAt()))
        .ifPresent(last -> save(Optional.of(last), last.job().due(earliest(last.job(), slot))));
  }

  /** After its first step, a job may be waiting for the indexes as well as for its slot. */
  private Instant earliest(Job job, Instant slot) {
    Duration wait = "".equals(job.checkpoint()) ? Progress.PACE : settings.indexLag();
    return Times.later(slot, job.createdAt().plus(wait));
  }

  /** Returns a job that a user has asked for. */
  public StoredJob get(@Nullable ProjectId project, String id) {
    Optional<StoredJob> found = Job.isId(id) ? store.find(project, id) : Optional.empty();
    return found.orElseThrow(() -> Refusal.notFound("job"));
  }

  /** Returns a job that is not yet saved or started. */
  public Job create(@Nullable ProjectId project, Task task) {
    return Job.start(project, task, clock.instant(), random);
  }

  public Optional<Write> start(Job job, List<Write> with) {
    return start(job, with, transactions::commit);
  }

  /** Starts the job in one transaction with these writes. Returns any write that failed. */
  public Optional<Write> start(
      Job job, List<Write> with, Function<List<Write>, Optional<Write>> commit) {
    Optional<Write> failed =
        commit.apply(Stream.concat(with.stream(), Stream.of(store.starting(job))).toList());
    if (failed.isEmpty()) {
      wake(List.of(job));
    }
    return failed;
  }

  /** Makes sure that each endpoint's backlog release job outlasts the calling function. */
  public void keepReleasing(ProjectId project, List<EndpointId> endpoints, JobRateLimit rateLimit) {
    Instant now = clock.instant();
    List<Job> wanted =
        endpoints.stream().distinct().map(one -> Job.backlogRelease(project, one, now)).toList();
    Map<String, Job> running = store.running(project, wanted.stream().map(Job::id).toList());
    Predicate<Job> isCovered =
        job -> {
          Job before = running.get(job.id());
          return before != null
              && Task.BacklogRelease.outlastsSender(Duration.between(before.createdAt(), now));
        };
    List<Job> fresh = wanted.stream().filter(isCovered.negate()).toList();
    if (fresh.isEmpty()) {
      return;
    }
    // A job that is already waiting keeps its slot. Otherwise it would never run when the wait is
    // long.
    Instant slot = rateLimiter.freeAt(project, rateLimit);
    var due = new ArrayList<Job>();
    var behind = new ArrayList<Job>();
    for (Job job : fresh) {
      Job before = running.get(job.id());
      if (before == null || before.dueAt().isAfter(slot.plus(Progress.PACE))) {
        behind.add(job);
      } else {
        due.add(job.due(Times.later(now, before.dueAt())));
      }
    }
    if (!behind.isEmpty()) {
      rateLimiter.reserve(project, rateLimit.times(behind.size()), slot);
    }
    for (int i = 0; i < behind.size(); i++) {
      due.add(behind.get(i).due(slot.plus(rateLimit.times(i).time())));
    }
    restart(due);
  }

  /** Leaves the first attempts of these routes, which are all of one project, to a job. */
  public void deferredFanOut(List<Route> routes) {
    List<Event> events = routes.stream().map(Route::event).toList();
    int deliveries = routes.stream().mapToInt(route -> route.endpoints().size()).sum();
    Job job = Job.deferredFanOut(events.get(0).project(), events, clock.instant());
    restart(job, JobRateLimit.deferredFanOut(limits, deliveries));
  }

  /** Starts the job unless it exists. If it does, this costs only a read. */
  public void startOnce(Job job) {
    if (store.find(job.project(), job.id()).isEmpty()) {
      save(Optional.empty(), job);
    }
  }

  /** Starts the job in the next free slot, in place of any job with the same id. */
  public void restart(Job job, JobRateLimit rateLimit) {
    restart(List.of(withSlot(job, rateLimit)));
  }

  /** Starts each job in place of any job with the same id. */
  public void restart(List<Job> jobs) {
    parallel.each(jobs, store::start);
    wake(jobs);
  }

  /** Reserves a slot for the job's next step, and delays the job until then. */
  public Job withSlot(Job job, JobRateLimit rateLimit) {
    if (job.project() == null) {
      return job;
    }
    Instant slot = rateLimiter.reserve(job.project(), rateLimit.forTask(job.task()));
    return job.due(Times.later(job.dueAt(), slot));
  }

  /** Restarts the project's own repair job, for this period and whatever it had not finished. */
  public void repairLater(ProjectId project, Period period) {
    for (Retries retries = transactions.retries(); ; retries.afterLostRace()) {
      Job fresh = Job.repairOf(project, period, clock.instant());
      Optional<StoredJob> running =
          store.find(project, fresh.id()).filter(found -> !found.job().isDone());
      Period all =
          running
              .map(found -> ((Task.Repair) found.job().task()).period().joined(period))
              .orElse(period);
      if (save(running, Job.repairOf(project, all, fresh.createdAt()))) {
        return;
      }
    }
  }

  /** Saves the job and queues its next step, or deletes it. Returns false if a save lost a race. */
  public boolean save(Optional<StoredJob> read, Job next) {
    if (next.isDone() && next.isDeletedWhenDone()) {
      store.delete(next);
      return true;
    }
    boolean saved = store.save(read, next);
    if (saved) {
      wake(List.of(next));
    }
    return saved;
  }

  private void wake(List<Job> jobs) {
    Instant now = clock.instant();
    queue.send(
        jobs.stream()
            .filter(job -> !job.isDone() && job.reminder(now, settings.delivery()).sent() > 0)
            .map(JobMessage::of)
            .toList());
  }
}
