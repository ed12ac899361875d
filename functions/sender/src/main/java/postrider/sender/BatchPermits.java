package postrider.sender;

import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;
import postrider.core.admission.AdmissionPolicy;
import postrider.core.admission.ConcurrencyPermit;
import postrider.core.admission.InFlight;
import postrider.core.admission.TenantLimits;
import postrider.core.delivery.Source;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.runtime.Faults;
import postrider.store.admission.PermitStore;
import postrider.store.endpoint.EndpointStore;

/**
 * Counts one batch's slow attempts against their project's tenant limits. Quick attempts cost no
 * call. A fault here is only logged, because no delivery depends on it and a permit expires by
 * itself.
 */
final class BatchPermits implements AutoCloseable {

  private final ProjectId project;
  private final PermitStore permits;
  private final EndpointStore endpoints;
  private final Clock clock;
  private final Queue<ConcurrencyPermit> taken = new ConcurrentLinkedQueue<>();

  /** The endpoint of each attempt that is in flight without a permit. */
  private final List<EndpointId> withoutPermit = new ArrayList<>();

  private final Set<EndpointId> withPermit = new LinkedHashSet<>();
  private final Set<EndpointId> answered = new HashSet<>();
  private final Set<EndpointId> slow = new HashSet<>();
  private @Nullable InFlight inFlight;

  BatchPermits(ProjectId project, PermitStore permits, EndpointStore endpoints, Clock clock) {
    this.project = project;
    this.permits = permits;
    this.endpoints = endpoints;
    this.clock = clock;
  }

  /**
   * Returns whether the limits leave room for one more attempt to a slow endpoint, and counts it if
   * so.
   */
  synchronized boolean admits(EndpointId endpoint, Source source) {
    InFlight before = inFlight == null ? permits.of(project) : inFlight;
    boolean room = before.room(endpoint, source) > 0;
    inFlight = room ? before.with(endpoint) : before;
    return room;
  }

  /** Takes a permit before the attempts to slow endpoints begin. */
  synchronized void acquire(List<EndpointId> attempts) {
    if (!attempts.isEmpty()) {
      withPermit.addAll(attempts);
      logFaults(() -> taken.add(permits.take(project, attempts, clock.instant())));
    }
  }

  synchronized void attemptStarted(EndpointId endpoint) {
    if (!withPermit.contains(endpoint)) {
      withoutPermit.add(endpoint);
    }
  }

  synchronized void attemptEnded(EndpointId endpoint) {
    withoutPermit.remove(endpoint);
    answered.add(endpoint);
  }

  /**
   * A batch's attempts begin together, so the first slow one takes a permit for all that are still
   * in flight.
   */
  void attemptIsSlow(EndpointId endpoint) {
    List<EndpointId> attempts = removeAttemptsWithoutPermit(endpoint);
    if (!attempts.isEmpty()) {
      logFaults(() -> acquireLate(attempts));
    }
  }

  private synchronized List<EndpointId> removeAttemptsWithoutPermit(EndpointId endpoint) {
    slow.add(endpoint);
    List<EndpointId> attempts =
        withoutPermit.contains(endpoint) ? List.copyOf(withoutPermit) : List.of();
    withoutPermit.removeAll(attempts);
    return attempts;
  }

  private void acquireLate(List<EndpointId> attempts) {
    Instant now = clock.instant();
    taken.add(permits.take(project, attempts, now.minus(TenantLimits.SLOW_AFTER)));
    InFlight all = permits.of(project);
    if (all.isAtSenderLimit()) {
      permits.markAtSenderLimit(project);
    }
    attempts.stream()
        .distinct()
        .filter(all::isAtLimitFor)
        .forEach(one -> endpoints.markSlow(project, one, now.plus(AdmissionPolicy.SLOW_FOR)));
  }

  @Override
  public synchronized void close() {
    taken.forEach(permit -> logFaults(() -> permits.release(project, permit)));
    withPermit.stream()
        .filter(one -> answered.contains(one) && !slow.contains(one))
        .filter(one -> inFlight != null && inFlight.hasFewSlowAttempts(one))
        .forEach(one -> logFaults(() -> endpoints.markQuick(project, one)));
  }

  private static void logFaults(Runnable work) {
    Faults.logged("Could not account for slow attempts", work);
  }
}
