package postrider.jobs;

import jakarta.inject.Singleton;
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
import postrider.core.delivery.Source;
import postrider.core.delivery.Transition;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.Hold;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.core.job.JobCounts;
import postrider.core.job.JobRateLimit;
import postrider.core.job.Progress;
import postrider.core.job.Task;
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
    Settings settings)
    implements Step<Task.BacklogRelease> {
  private static final Duration MAX_SLEEP = Duration.ofHours(1);

  /**
   * Where the next step goes on.
   *
   * @param at when deliveries were last released or, for a suspended endpoint, when the last probe
   *     was sent
   * @param after how far the search for expired deliveries has come
   */
  record Checkpoint(String at, String after) implements Position {
    Instant timeOr(Instant start) {
      return at.isEmpty() ? start : Instant.parse(at);
    }
  }

  /**
   * The job restarts whenever the endpoint's {@code hold} changes, so a step that read the old
   * value cannot save its progress.
   */
  @Override
  public Progress run(Task.BacklogRelease task, StepContext context) {
    var position = Position.parse(context.checkpoint(), Checkpoint.class);
    AdmissionPolicy policy = endpoints.admission(context.project(), task.endpoint()).orElse(null);
    if (policy == null) {
      return Progress.DONE;
    }
    return policy.endpoint().hold() == null && !policy.endpoint().isPulled()
        ? release(context, policy, position)
        : watch(context, policy.endpoint(), position).in(JobRateLimit.IDLE);
  }

  private Progress release(StepContext context, AdmissionPolicy policy, Checkpoint position) {
    ProjectId project = context.project();
    Instant now = context.now();
    EndpointId endpoint = policy.endpoint().id();
    Integer rate = policy.endpoint().options().rateLimitPerSecond();
    Duration sinceLast = Duration.between(position.timeOr(now), now);
    int limit =
        rate == null ? BUDGET : rateLimits.bucket(project, endpoint, rate).expected(sinceLast);

    if (policy.isSlow(now)) {
      limit = Math.min(limit, permits.of(project).room(endpoint, Source.RELEASED));
      if (limit == 0) {
        return Progress.to("", JobCounts.NONE).in(rateLimitOf(policy, 0, now));
      }
    }
    List<StoredDelivery> oldest = backlog.oldest(project, endpoint, limit);
    // Even behind a rate limit, a delivery must not wait until its event's row is gone.
    int released = queue(giveUp(oldest, now), Source.RELEASED, now);
    // A rate is per second, so the time that this step took counts towards the pause.
    Instant end = context.now();
    Duration pause =
        rate == null
            ? Progress.PACE
            : Duration.between(end, Times.later(end, now.plus(Progress.PACE)));
    Progress progress =
        oldest.isEmpty()
            ? Task.BacklogRelease.idle(Duration.between(context.job().createdAt(), now), pause)
            : new Progress(
                JobCounts.of(released), new Checkpoint(now.toString(), "").text(), pause);
    return progress.in(
        policy.isMarkedSlow(now) || !oldest.isEmpty()
            ? rateLimitOf(policy, released, now)
            : JobRateLimit.IDLE);
  }

  private JobRateLimit rateLimitOf(AdmissionPolicy policy, int released, Instant now) {
    return JobRateLimit.backlogRelease(
        policy.isMarkedSlow(now), released, limits, settings.delivery().timeout());
  }

  /** Fails the deliveries that have waited longer than the retention, and returns the others. */
  private List<StoredDelivery> giveUp(List<StoredDelivery> read, Instant now) {
    Function<Delivery, Optional<Transition>> giveUp =
        delivery -> delivery.backloggedTooLong(now, settings.delivery()).map(Transition::to);
    List<Delivery> failed = transitions.performAll(read, giveUp).saved();
    metrics.count(Collections.nCopies(failed.size(), "FailedDeliveries"));
    parallel.each(failed, sequencer::saved);
    return read.stream().filter(stored -> giveUp.apply(stored.delivery()).isEmpty()).toList();
  }

  private Progress watch(StepContext context, Endpoint endpoint, Checkpoint position) {
    ProjectId project = context.project();
    Instant now = context.now();
    Duration retention = settings.delivery().retention();
    Instant probedAt = position.timeOr(context.job().createdAt());
    List<StoredDelivery> old =
        backlog.acceptedBefore(
            project, endpoint.id(), now.minus(retention), position.after(), BUDGET);
    giveUp(old, now);
    if (!old.isEmpty()) {
      String last = old.get(old.size() - 1).delivery().id().digits();
      return Progress.to(new Checkpoint(probedAt.toString(), last).text(), JobCounts.NONE);
    }

    Duration sleep = Collections.min(List.of(MAX_SLEEP, retention.dividedBy(10)));
    sleep = Collections.max(List.of(Progress.PACE, sleep));
    if (endpoint.hold() == Hold.SUSPENDED) {
      Duration interval = settings.breaker().probeInterval();
      if (!now.isBefore(probedAt.plus(interval))) {
        queue(backlog.newest(project, endpoint.id()).stream().toList(), Source.PROBE, now);
        probedAt = now;
      }
      sleep = Collections.min(List.of(sleep, Duration.between(now, probedAt.plus(interval))));
    }
    return new Progress(JobCounts.NONE, new Checkpoint(probedAt.toString(), "").text(), sleep);
  }

  /** Returns how many it has taken out of the backlog. */
  private int queue(List<StoredDelivery> read, Source source, Instant now) {
    Function<Delivery, Optional<Transition>> release =
        one -> one.released(now, settings.delivery()).map(next -> Transition.queued(next, source));
    return transitions.performAll(read, release).written();
  }
}
