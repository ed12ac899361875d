package postrider.sender;

import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.core.delivery.Attempt;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.ErrorCode;
import postrider.core.endpoint.Breaker;
import postrider.core.endpoint.EndpointId;
import postrider.core.endpoint.Hold;
import postrider.core.project.ProjectId;
import postrider.core.settings.Settings;
import postrider.store.endpoint.EndpointChanges;
import postrider.store.endpoint.EndpointStore;
import postrider.store.endpoint.StoredEndpoint;

/**
 * What attempts teach us about their endpoint: whether it is slow, and whether its circuit breaker
 * moves.
 */
@Singleton
final class EndpointHealth {
  private static final Logger LOG = LoggerFactory.getLogger(EndpointHealth.class);
  private static final Duration SLOW_FOR = Duration.ofMinutes(2);

  private final EndpointStore endpoints;
  private final EndpointChanges changes;
  private final Duration slow;
  private final Breaker breaker;

  EndpointHealth(EndpointStore endpoints, EndpointChanges changes, Settings settings) {
    this.endpoints = endpoints;
    this.changes = changes;
    this.slow = settings.delivery().timeout().dividedBy(2);
    this.breaker = settings.breaker();
  }

  /**
   * Never throws: what is missed here, a later attempt shows again. A healthy endpoint costs no
   * write.
   */
  void observe(Delivery delivery, StoredEndpoint stored, Attempt attempt) {
    try {
      markIfSlow(delivery.project(), stored, attempt);
      if (attempt.outcome().error() == null) {
        succeeded(delivery.project(), stored, attempt.endedAt());
      } else if (stored.endpoint().options().circuitBreaker()
          && stored.endpoint().hold() == null
          && !delivery.eventType().isService()) {
        failed(delivery.project(), stored, attempt.endedAt());
      }
    } catch (RuntimeException e) {
      LOG.warn("Could not note an endpoint's health", e);
    }
  }

  /**
   * Its backlog then leaves the queue of fresh events. A mark is renewed only when half used up.
   */
  private void markIfSlow(ProjectId project, StoredEndpoint stored, Attempt attempt) {
    boolean wasSlow =
        attempt.outcome().error() == ErrorCode.TIMEOUT || attempt.duration().compareTo(slow) > 0;
    if (wasSlow && stored.slowUntil().isBefore(attempt.endedAt().plus(SLOW_FOR.dividedBy(2)))) {
      endpoints.markSlow(project, stored.endpoint().id(), attempt.endedAt().plus(SLOW_FOR));
    }
  }

  private void succeeded(ProjectId project, StoredEndpoint stored, Instant now) {
    if (stored.endpoint().hold() == Hold.SUSPENDED) {
      changes.endSuspension(project, stored.endpoint().id(), now);
    } else if (stored.streak().isPresent()) {
      endpoints.clearFailures(project, stored.endpoint().id());
    }
  }

  private void failed(ProjectId project, StoredEndpoint stored, Instant now) {
    EndpointId id = stored.endpoint().id();
    Optional<Breaker.Streak> streak =
        stored
            .streak()
            .filter(known -> known.count() >= breaker.failures())
            .or(() -> endpoints.countFailure(project, id, now));
    if (streak.isPresent() && breaker.trips(streak.get(), now)) {
      changes.suspend(project, id, breaker, now);
    }
  }
}
