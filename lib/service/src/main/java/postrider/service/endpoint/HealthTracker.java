package postrider.service.endpoint;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.core.ErrorCode;
import postrider.core.Refusal;
import postrider.core.admission.AdmissionPolicy;
import postrider.core.admission.Breaker;
import postrider.core.delivery.Attempt;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.State;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.Health;
import postrider.core.id.DeliveryId;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.runtime.Parallel;
import postrider.runtime.settings.Settings;
import postrider.store.delivery.DeliveryStore;
import postrider.store.endpoint.EndpointStore;
import postrider.store.ordering.BlockingDeliveries;
import postrider.store.ordering.OrderingGroups;

/**
 * Keeps each endpoint's {@link Health} and circuit breaker up to date. It never throws, because a
 * later attempt or a blocked delivery makes up for a missed update.
 */
@Singleton
public record HealthTracker(
    EndpointStore store,
    Endpoints endpoints,
    DeliveryStore deliveries,
    OrderingGroups groups,
    BlockingDeliveries blocking,
    Parallel parallel,
    Settings settings,
    Clock clock) {

  private static final Logger LOG = LoggerFactory.getLogger(HealthTracker.class);
  private static final int PAGE_SIZE = 100;

  /** The time for clearing the list of blocking deliveries. The next success clears the rest. */
  private static final Duration TIME_TO_CLEAR = Duration.ofSeconds(10);

  /** Whether {@link #attempted} would have nothing to do, as after most attempts. */
  public static boolean staysHealthy(Endpoint before, List<Attempt> attempts) {
    return before.health().equals(Health.OK) && anySucceeded(attempts);
  }

  /** The attempts ran in parallel, so any success among them ends a run of failures. */
  private static boolean anySucceeded(List<Attempt> attempts) {
    return attempts.stream().anyMatch(one -> one.outcome().error() == null);
  }

  public void attempted(ProjectId project, Endpoint before, List<Attempt> attempts) {
    if (anySucceeded(attempts)) {
      succeeded(project, before);
    } else {
      logFaults(() -> failed(project, before, attempts));
    }
  }

  public void succeeded(ProjectId project, Endpoint before) {
    EndpointId id = before.id();
    logFaults(
        () -> {
          if (before.health().equals(Health.OK)
              || (!before.health().failing() && store.clearHealthFailures(project, id))) {
            return;
          }
          if (!before.isOrdered() || !isBlocked(project, id)) {
            endpoints.changeHealth(project, id, any -> Health.OK);
          }
        });
  }

  private void failed(ProjectId project, Endpoint endpoint, List<Attempt> unsorted) {
    List<Attempt> attempts = unsorted.stream().sorted(comparing(Attempt::endedAt)).toList();
    Health before = endpoint.health();
    Instant first = attempts.get(0).endedAt();
    Attempt last = attempts.get(attempts.size() - 1);
    ErrorCode error = requireNonNull(last.outcome().error());
    if (before.shouldSave(error, first)) {
      store.addHealthFailures(project, endpoint.id(), attempts.size(), first, error);
    }
    Predicate<Health> fails = one -> one.becomesFailingAt(last.endedAt(), settings.failingAfter());
    if (fails.test(before.plus(attempts.size(), first, error))) {
      endpoints.changeHealth(
          project, endpoint.id(), now -> fails.test(now) ? now.asFailing() : now);
    }
  }

  public void countForBreaker(Delivery delivery, AdmissionPolicy before, Attempt attempt) {
    ProjectId project = delivery.project();
    EndpointId id = delivery.id().endpoint();
    switch (before.breakerEventOf(attempt, delivery.eventType())) {
      case FAILURE -> logFaults(() -> countBreakerFailure(project, before, attempt.endedAt()));
      case STREAK_ENDED -> logFaults(() -> store.clearFailures(project, id));
      case SUSPENSION_ENDED -> logFaults(() -> endpoints.endSuspension(project, id));
      case NOTHING -> {}
    }
  }

  /**
   * Counts a failure, unless there are enough to trip the breaker, and suspends the endpoint if
   * that is due.
   */
  private void countBreakerFailure(ProjectId project, AdmissionPolicy before, Instant now) {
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

  /** Marks the endpoint as failing, if the delivery has failed and others are blocked behind it. */
  public void checkBlocking(Delivery delivery) {
    logFaults(
        () -> {
          if (delivery.state() instanceof State.Failed failed && blocksOthers(delivery)) {
            blocking.add(delivery.project(), delivery.id());
            endpoints.changeHealth(
                delivery.project(),
                delivery.id().endpoint(),
                now -> now.blocked(failed.at(), delivery.lastError().orElseThrow()));
          }
        });
  }

  /** A failed delivery that is being retried still counts, so that health does not flap. */
  private boolean isBlocked(ProjectId project, EndpointId endpoint) {
    Instant end = clock.instant().plus(TIME_TO_CLEAR);
    // The oldest usually still blocks, so it is checked alone.
    for (int size = 1; clock.instant().isBefore(end); size = PAGE_SIZE) {
      List<DeliveryId> listed = blocking.oldest(project, endpoint, size);
      if (listed.isEmpty()) {
        return false;
      }
      if (parallel.map(listed, id -> staysListed(project, id)).contains(true)) {
        return true;
      }
    }
    return true;
  }

  private boolean staysListed(ProjectId project, DeliveryId id) {
    if (deliveries.find(project, id).filter(one -> blocksOthers(one.delivery())).isPresent()) {
      return true;
    }
    blocking.remove(project, id);
    return false;
  }

  private boolean blocksOthers(Delivery delivery) {
    return delivery.isInGroupAt(clock.instant())
        && groups
            .behind(delivery.project(), delivery.id(), requireNonNull(delivery.orderingKey()))
            .isPresent();
  }

  private static void logFaults(Runnable work) {
    try {
      work.run();
    } catch (Refusal deleted) {
      // The endpoint is gone.
    } catch (RuntimeException e) {
      LOG.warn("Could not save an endpoint's health", e);
    }
  }
}
