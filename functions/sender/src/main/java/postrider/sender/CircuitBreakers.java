package postrider.sender;

import jakarta.inject.Singleton;
import java.time.Instant;
import postrider.core.admission.AdmissionPolicy;
import postrider.core.admission.Breaker;
import postrider.core.delivery.Attempt;
import postrider.core.delivery.Delivery;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.runtime.settings.Settings;
import postrider.service.endpoint.Endpoints;
import postrider.service.endpoint.HealthTracker;
import postrider.store.endpoint.EndpointStore;

/** Counts each attempt for its endpoint's circuit breaker. It never throws. */
@Singleton
record CircuitBreakers(EndpointStore store, Endpoints endpoints, Settings settings) {
  void observe(Delivery delivery, AdmissionPolicy before, Attempt attempt) {
    ProjectId project = delivery.project();
    EndpointId id = delivery.id().endpoint();
    HealthTracker.logFaults(
        () -> {
          switch (before.breakerEventOf(attempt, delivery.eventType())) {
            case FAILURE -> failed(project, before, attempt.endedAt());
            case STREAK_ENDED -> store.clearFailures(project, id);
            case SUSPENSION_ENDED -> endpoints.endSuspension(project, id);
            case NOTHING -> {}
          }
        });
  }

  /**
   * Counts a failure, unless there are enough to trip the breaker, and suspends the endpoint if
   * that is due.
   */
  private void failed(ProjectId project, AdmissionPolicy before, Instant now) {
    Breaker breaker = settings.breaker();
    boolean counting =
        before.streak().filter(known -> known.count() >= breaker.failures()).isEmpty();
    if (counting) {
      store.countFailure(project, before.endpoint().id(), now);
    }
    if (counting || before.trips(breaker, now)) {
      endpoints.suspend(project, before.endpoint().id(), breaker, now);
    }
  }
}
