package postrider.sender;

import jakarta.inject.Singleton;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.core.delivery.Attempt;
import postrider.core.delivery.ErrorCode;
import postrider.core.project.ProjectId;
import postrider.core.settings.Settings;
import postrider.store.endpoint.EndpointStore;
import postrider.store.endpoint.StoredEndpoint;

/**
 * Marks endpoints that time out, or nearly, so that their backlog leaves the queue of fresh events.
 */
@Singleton
final class SlowEndpoints {
  private static final Logger LOG = LoggerFactory.getLogger(SlowEndpoints.class);
  private static final Duration MARKED_FOR = Duration.ofMinutes(2);

  private final EndpointStore endpoints;
  private final Duration slow;

  SlowEndpoints(EndpointStore endpoints, Settings settings) {
    this.endpoints = endpoints;
    this.slow = settings.delivery().timeout().dividedBy(2);
  }

  /** A mark is renewed only when half used up, so the endpoint's row is seldom written. */
  void observe(ProjectId project, StoredEndpoint endpoint, Attempt attempt) {
    boolean wasSlow =
        attempt.outcome().error() == ErrorCode.TIMEOUT || attempt.duration().compareTo(slow) > 0;
    if (wasSlow && endpoint.slowUntil().isBefore(attempt.endedAt().plus(MARKED_FOR.dividedBy(2)))) {
      try {
        endpoints.markSlow(project, endpoint.endpoint().id(), attempt.endedAt().plus(MARKED_FOR));
      } catch (RuntimeException e) {
        LOG.warn("Could not mark an endpoint as slow", e);
      }
    }
  }
}
