package postrider.sender;

import static java.util.stream.Collectors.toMap;
import static postrider.sender.DueDelivery.messagesOf;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import postrider.core.admission.AdmissionPolicy;
import postrider.core.admission.AdmissionPolicy.Decision;
import postrider.core.admission.TenantLimits;
import postrider.core.delivery.Attempt;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.Transition;
import postrider.core.endpoint.Health;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.core.job.JobRateLimit;
import postrider.runtime.Parallel;
import postrider.runtime.settings.Settings;
import postrider.service.backlog.RetentionChanges;
import postrider.service.delivery.Transitions;
import postrider.service.delivery.Transitions.Change;
import postrider.service.job.Jobs;
import postrider.store.admission.PermitStore;
import postrider.store.admission.RateLimits;
import postrider.store.endpoint.EndpointStore;
import postrider.store.queue.DeliveryMessage;

/**
 * Decides which deliveries may be sent now, and backlogs the others. They wait in the table, with
 * no message, until the endpoint's backlog release job queues them.
 */
@Singleton
record Admission(
    RateLimits rateLimits,
    PermitStore permits,
    EndpointStore endpoints,
    TenantLimits tenantLimits,
    Settings settings,
    Jobs jobs,
    Transitions transitions,
    RetentionChanges retention,
    Parallel parallel,
    Clock clock) {
  private static final Duration TIME_TO_BACKLOG = Duration.ofSeconds(10);

  /** The deliveries for which the same was decided. */
  record Group(Decision decision, List<DueDelivery> due) {}

  BatchPermits batchPermits(ProjectId project) {
    return new BatchPermits(project, permits, endpoints, clock);
  }

  /**
   * Decides for one project, and takes a permit for its attempts at slow endpoints. A delivery that
   * meets a fault is in no group.
   */
  List<Group> decide(List<DueDelivery> due, BatchPermits batchPermits, Batch batch) {
    Instant now = clock.instant();
    var decided = new ConcurrentHashMap<DeliveryMessage, Decision>();
    parallel.each(
        Parallel.groups(due, one -> one.endpoint().id()),
        some ->
            batch.guard(messagesOf(some), () -> decided.putAll(decide(some, batchPermits, now))));
    Function<Decision, List<DueDelivery>> with =
        decision -> due.stream().filter(one -> decided.get(one.message()) == decision).toList();
    batchPermits.acquire(
        with.apply(Decision.SEND).stream()
            .filter(one -> one.admission().isSlow(now))
            .map(one -> one.endpoint().id())
            .toList());
    return Stream.of(Decision.REQUEUE, Decision.BACKLOG, Decision.SEND)
        .map(decision -> new Group(decision, with.apply(decision)))
        .filter(group -> !group.due().isEmpty())
        .toList();
  }

  /** Decides for the deliveries of one endpoint together, because they share its rate limit. */
  private Map<DeliveryMessage, Decision> decide(
      List<DueDelivery> due, BatchPermits batchPermits, Instant now) {
    ProjectId project = due.get(0).delivery().project();
    AdmissionPolicy policy = due.get(0).admission();
    EndpointId endpoint = policy.endpoint().id();
    List<Decision> decisions =
        policy.decisions(
            due.stream().map(one -> one.message().source()).toList(),
            now,
            source -> batchPermits.admits(endpoint, source),
            (rate, wanted) -> rateLimits.take(project, endpoint, rate, wanted));
    return IntStream.range(0, due.size())
        .boxed()
        .collect(toMap(i -> due.get(i).message(), decisions::get));
  }

  /** The writes must finish in this invocation, because the release job watches only that long. */
  void backlog(List<DueDelivery> due, Batch batch) {
    // The job starts first, so that a crash leaves no backlog without one. A paused, suspended or
    // pull endpoint already has its job.
    var withoutJob = new LinkedHashMap<JobRateLimit, List<EndpointId>>();
    for (DueDelivery one : due) {
      if (one.endpoint().hold() == null && !one.endpoint().isPulled()) {
        withoutJob
            .computeIfAbsent(rateLimitOf(one), first -> new ArrayList<>())
            .add(one.endpoint().id());
      }
    }
    ProjectId project = due.get(0).delivery().project();
    withoutJob.forEach((rateLimit, ids) -> jobs.keepReleasing(project, ids, rateLimit));
    retention.beforeBacklogging();
    requireTime(batch);
    transitions.performTogether(
        due,
        one -> new Change(one.stored(), Transition.to(one.delivery().backlogged())),
        (one, save) ->
            batch.guard(
                one.message(),
                () -> {
                  requireTime(batch);
                  save.get().ifPresent(saved -> reportExpiredPull(one, saved.delivery(), batch));
                }));
  }

  /**
   * Counts a pull that was not acknowledged as a failed attempt. A delivery that is never
   * acknowledged stops counting, or its endpoint's health would flap while others are acknowledged.
   */
  private void reportExpiredPull(DueDelivery due, Delivery backlogged, Batch batch) {
    if (backlogged.attemptCount() > due.delivery().attemptCount()) {
      Attempt last = backlogged.lastAttempt().orElseThrow();
      Duration unacknowledgedFor =
          last.duration().multipliedBy(Math.max(0, last.number() - Health.MIN_FAILURES));
      if (unacknowledgedFor.compareTo(settings.failingAfter().multipliedBy(2)) <= 0) {
        batch.attempted(due, last);
      }
    }
  }

  private JobRateLimit rateLimitOf(DueDelivery due) {
    boolean slow = due.admission().isMarkedSlow(clock.instant());
    return JobRateLimit.backlogRelease(slow, 0, tenantLimits, settings.delivery().timeout());
  }

  private static void requireTime(Batch batch) {
    if (!batch.deadline.allows(TIME_TO_BACKLOG)) {
      throw new IllegalStateException("Too little time is left to backlog a delivery");
    }
  }
}
