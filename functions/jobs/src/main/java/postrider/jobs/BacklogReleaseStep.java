package postrider.jobs;

import static java.util.Objects.requireNonNull;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import postrider.core.Times;
import postrider.core.admission.AdmissionPolicy;
import postrider.core.admission.TenantLimits;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.delivery.Source;
import postrider.core.delivery.Transition;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.Hold;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.core.job.Job;
import postrider.core.job.JobCounts;
import postrider.core.job.JobRateLimit;
import postrider.core.job.Progress;
import postrider.core.job.Task;
import postrider.runtime.Deadline;
import postrider.runtime.Metrics;
import postrider.runtime.Parallel;
import postrider.runtime.settings.Settings;
import postrider.service.delivery.Transitions;
import postrider.service.ordering.Sequencer;
import postrider.store.admission.PermitStore;
import postrider.store.admission.RateLimits;
import postrider.store.backlog.Backlog;
import postrider.store.delivery.StoredDelivery;
import postrider.store.endpoint.EndpointStore;

/**
 * Manages an endpoint's backlog. For a paused, suspended or pull endpoint, it wakes now and then to
 * probe, and to fail the deliveries that have waited too long. Otherwise it releases them, oldest
 * first, within the endpoint's rate limit and the tenant limits.
 */
@Singleton
record BacklogReleaseStep(
    EndpointStore endpoints,
    Backlog backlog,
    RateLimits rateLimits,
    PermitStore permits,
    TenantLimits limits,
    Transitions transitions,
    Sequencer sequencer,
    Metrics metrics,
    Parallel parallel,
    Settings settings,
    Clock clock)
    implements Step<Task.BacklogRelease> {
  private static final Duration MAX_SLEEP = Duration.ofHours(1);

  /**
   * Where the next step goes on.
   *
   * @param at when deliveries were last released or, for a suspended endpoint, when the last probe
   *     was sent
   * @param after how far the search for expired deliveries has come
   */
  record Checkpoint(Instant at, String after) {
    static Checkpoint of(String checkpoint, Instant start) {
      String[] parts = (checkpoint + " ").split(" ", -1);
      return new Checkpoint(checkpoint.isEmpty() ? start : Instant.parse(parts[0]), parts[1]);
    }

    @Override
    public String toString() {
      return at + " " + after;
    }
  }

  @Override
  public Class<Task.BacklogRelease> kind() {
    return Task.BacklogRelease.class;
  }

  /**
   * The job restarts whenever the endpoint's {@code hold} changes, so a step for the old value
   * cannot continue it.
   */
  @Override
  public Progress run(Job job, Task.BacklogRelease task, String checkpoint, Deadline deadline) {
    ProjectId project = requireNonNull(job.project());
    return endpoints
        .admission(project, task.endpoint())
        .map(
            admissionPolicy ->
                admissionPolicy.endpoint().hold() == null && !admissionPolicy.endpoint().isPulled()
                    ? release(job, project, admissionPolicy, checkpoint)
                    : watch(job, project, admissionPolicy.endpoint(), checkpoint)
                        .in(JobRateLimit.IDLE))
        .orElse(Progress.to(null, JobCounts.NONE));
  }

  private Progress release(
      Job job, ProjectId project, AdmissionPolicy admissionPolicy, String checkpoint) {
    Instant now = clock.instant();
    EndpointId endpoint = admissionPolicy.endpoint().id();
    Integer rate = admissionPolicy.endpoint().options().rateLimitPerSecond();
    Duration sinceLast = Duration.between(Checkpoint.of(checkpoint, now).at(), now);
    int limit =
        rate == null ? BUDGET : rateLimits.bucket(project, endpoint, rate).expected(sinceLast);

    if (admissionPolicy.isSlow(now)) {
      limit = Math.min(limit, permits.of(project).room(endpoint, Source.RELEASED));
      if (limit == 0) {
        return Progress.to("", JobCounts.NONE).in(rateLimitOf(admissionPolicy, 0, now));
      }
    }
    List<StoredDelivery> oldest = backlog.oldest(project, endpoint, limit);
    // Even behind a rate limit, a delivery must not wait until its event's row is gone.
    int released =
        transitions
            .performAll(
                giveUp(oldest, now),
                delivery ->
                    delivery
                        .released(now, settings.delivery())
                        .map(next -> Transition.queued(next, Source.RELEASED)))
            .written();
    // A rate is per second, so the time that this step took counts towards the pause.
    Instant end = clock.instant();
    Duration pause =
        rate == null
            ? Progress.PACE
            : Duration.between(end, Times.later(end, now.plus(Progress.PACE)));
    Progress progress =
        oldest.isEmpty()
            ? Task.BacklogRelease.idle(Duration.between(job.createdAt(), now), pause)
            : new Progress(JobCounts.of(released), new Checkpoint(now, "").toString(), pause);
    return progress.in(
        admissionPolicy.isMarkedSlow(now) || !oldest.isEmpty()
            ? rateLimitOf(admissionPolicy, released, now)
            : JobRateLimit.IDLE);
  }

  private JobRateLimit rateLimitOf(AdmissionPolicy admissionPolicy, int released, Instant now) {
    return JobRateLimit.backlogRelease(
        admissionPolicy.isMarkedSlow(now), released, limits, settings.delivery().timeout());
  }

  /**
   * Fails the deliveries that have been backlogged for longer than the retention, and returns the
   * others.
   */
  private List<StoredDelivery> giveUp(List<StoredDelivery> read, Instant now) {
    Function<Delivery, Optional<Transition>> giveUp =
        delivery -> delivery.backloggedTooLong(now, settings.delivery()).map(Transition::to);
    List<Delivery> failed = transitions.performAll(read, giveUp).saved();
    metrics.count(Collections.nCopies(failed.size(), "FailedDeliveries"));
    parallel.each(failed, sequencer::saved);
    return read.stream().filter(stored -> giveUp.apply(stored.delivery()).isEmpty()).toList();
  }

  private Progress watch(Job job, ProjectId project, Endpoint endpoint, String checkpoint) {
    Instant now = clock.instant();
    DeliveryPolicy policy = settings.delivery();
    Checkpoint position = Checkpoint.of(checkpoint, job.createdAt());
    Instant probedAt = position.at();
    List<StoredDelivery> old =
        backlog.acceptedBefore(
            project, endpoint.id(), now.minus(policy.retention()), position.after(), BUDGET);
    giveUp(old, now);
    if (!old.isEmpty()) {
      return Progress.to(
          new Checkpoint(probedAt, old.get(old.size() - 1).delivery().id().digits()).toString(),
          JobCounts.NONE);
    }

    Duration sleep =
        Collections.max(
            List.of(
                Progress.PACE,
                Collections.min(List.of(MAX_SLEEP, policy.retention().dividedBy(10)))));
    if (endpoint.hold() == Hold.SUSPENDED) {
      Duration interval = settings.breaker().probeInterval();
      if (!now.isBefore(probedAt.plus(interval))) {
        probe(project, endpoint, now);
        probedAt = now;
      }
      sleep = Collections.min(List.of(sleep, Duration.between(now, probedAt.plus(interval))));
    }
    return new Progress(JobCounts.NONE, new Checkpoint(probedAt, "").toString(), sleep);
  }

  private void probe(ProjectId project, Endpoint endpoint, Instant now) {
    transitions.performAll(
        backlog.newest(project, endpoint.id()).stream().toList(),
        delivery ->
            delivery
                .released(now, settings.delivery())
                .map(next -> Transition.queued(next, Source.PROBE)));
  }
}
