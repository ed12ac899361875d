package postrider.sender;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import postrider.core.admission.AdmissionPolicy;
import postrider.core.admission.TenantLimits;
import postrider.core.delivery.Attempt;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.Source;
import postrider.core.delivery.Transition;
import postrider.core.endpoint.Health;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.core.job.JobRateLimit;
import postrider.runtime.Deadline;
import postrider.runtime.settings.Settings;
import postrider.service.backlog.RetentionChanges;
import postrider.service.delivery.Transitions;
import postrider.service.job.Jobs;
import postrider.store.admission.PermitStore;
import postrider.store.admission.RateLimits;
import postrider.store.endpoint.EndpointStore;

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
    Clock clock) {
  private static final Duration TIME_TO_BACKLOG = Duration.ofSeconds(10);

  BatchPermits batchPermits(ProjectId project) {
    return new BatchPermits(project, permits, endpoints, clock);
  }

  List<AdmissionPolicy.Decision> decide(
      ProjectId project,
      AdmissionPolicy admissionPolicy,
      List<Source> sources,
      BatchPermits batchPermits,
      Instant now) {
    EndpointId endpoint = admissionPolicy.endpoint().id();
    return admissionPolicy.decisions(
        sources,
        now,
        source -> batchPermits.admits(endpoint, source),
        (rate, wanted) -> rateLimits.take(project, endpoint, rate, wanted));
  }

  /** The writes must land within this invocation, because the release job only outlasts that. */
  void backlog(List<DueDelivery> due, BatchReport report, Deadline deadline) {
    // The job starts first, so that a crash leaves no backlog without one. A paused, suspended or
    // pull endpoint already has its job.
    due.stream()
        .filter(
            one ->
                one.endpoint().endpoint().hold() == null && !one.endpoint().endpoint().isPulled())
        .collect(
            Collectors.groupingBy(
                this::rateLimitOf,
                LinkedHashMap::new,
                Collectors.mapping(DueDelivery::endpointId, Collectors.toList())))
        .forEach(
            (rateLimit, endpointIds) ->
                jobs.keepReleasing(due.get(0).message().project(), endpointIds, rateLimit));
    retention.beforeBacklogging();
    requireTime(deadline);
    transitions.performTogether(
        due,
        one ->
            new Transitions.Change(
                one.context().stored(),
                Transition.to(one.context().stored().delivery().backlogged())),
        (one, save) ->
            report.guard(
                one.message(),
                () -> {
                  requireTime(deadline);
                  save.get()
                      .ifPresent(
                          backlogged -> reportExpiredPull(one, backlogged.delivery(), report));
                }));
  }

  /**
   * Counts a pull that was not acknowledged as a failed attempt. A delivery that is never
   * acknowledged stops counting, or its endpoint's health would flap while others are acknowledged.
   */
  private void reportExpiredPull(DueDelivery due, Delivery backlogged, BatchReport report) {
    if (backlogged.attemptCount() > due.context().stored().delivery().attemptCount()) {
      Attempt last = backlogged.lastAttempt().orElseThrow();
      Duration unacknowledgedFor =
          last.duration().multipliedBy(Math.max(0, last.number() - Health.MIN_FAILURES));
      if (unacknowledgedFor.compareTo(settings.failingAfter().multipliedBy(2)) <= 0) {
        report.attempted(due, last);
      }
    }
  }

  private JobRateLimit rateLimitOf(DueDelivery due) {
    return JobRateLimit.backlogRelease(
        due.endpoint().admission().isMarkedSlow(clock.instant()),
        0,
        tenantLimits,
        settings.delivery().timeout());
  }

  private static void requireTime(Deadline deadline) {
    if (!deadline.allows(TIME_TO_BACKLOG)) {
      throw new IllegalStateException("Too little time is left to backlog a delivery");
    }
  }
}
