package postrider.sender;

import jakarta.inject.Singleton;
import java.time.Instant;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.core.delivery.Attempt;
import postrider.core.delivery.Delivery;
import postrider.core.endpoint.Breaker;
import postrider.core.endpoint.EndpointId;
import postrider.core.endpoint.Readiness;
import postrider.core.project.ProjectId;
import postrider.runtime.settings.Settings;
import postrider.service.Endpoints;
import postrider.store.endpoint.EndpointStore;

/** Writes down what an attempt has taught us about its endpoint. */
@Singleton
record EndpointHealth(EndpointStore store, Endpoints endpoints, Settings settings) {
  private static final Logger LOG = LoggerFactory.getLogger(EndpointHealth.class);

  /** Never throws: what is missed here, a later attempt shows again. */
  void observe(Delivery delivery, Readiness before, Attempt attempt) {
    ProjectId project = delivery.project();
    EndpointId id = delivery.id().endpoint();
    try {

      switch (before.lessonOf(attempt, delivery.eventType())) {
        case FAILURE -> failed(project, before, attempt.endedAt());
        case STREAK_ENDED -> store.clearFailures(project, id);
        case SUSPENSION_ENDED -> endpoints.endSuspension(project, id);
        case NOTHING -> {}
      }
    } catch (RuntimeException e) {
      LOG.warn("Could not note an endpoint's health", e);
    }
  }

  /** Failures are counted no further than the breaker needs. */
  private void failed(ProjectId project, Readiness before, Instant now) {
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
