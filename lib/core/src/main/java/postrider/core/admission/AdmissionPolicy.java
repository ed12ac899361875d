package postrider.core.admission;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import postrider.core.delivery.Attempt;
import postrider.core.delivery.Source;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.Hold;
import postrider.core.event.EventType;

/**
 * Decides whether an endpoint may be sent to now, from its pause or suspension, rate limit,
 * slowness and circuit breaker. It also says how each attempt affects the breaker.
 *
 * @param slowUntil until when its attempts need a {@link ConcurrencyPermit}, unless it proves fast
 *     earlier
 * @param streak its consecutive failed attempts, if it has a circuit breaker
 * @param projectSlowUntil until when all endpoints of its project count as slow
 */
public record AdmissionPolicy(
    Endpoint endpoint,
    Instant slowUntil,
    Optional<Breaker.Streak> streak,
    Instant projectSlowUntil) {
  public AdmissionPolicy(Endpoint endpoint, Instant slowUntil, Optional<Breaker.Streak> streak) {
    this(endpoint, slowUntil, streak, Instant.EPOCH);
  }

  public static final Duration SLOW_FOR = Duration.ofHours(1);

  /** What to do with a delivery that is due. */
  public enum Decision {
    SEND,
    /** The delivery waits in the table until the backlog release job queues it, or it is pulled. */
    BACKLOG,
    /** The delivery goes to the slow queue unsent, and comes back as {@link Source#SLOW}. */
    REQUEUE
  }

  /** What an attempt means for the circuit breaker. */
  public enum BreakerEvent {
    NOTHING,
    FAILURE,
    STREAK_ENDED,
    SUSPENSION_ENDED
  }

  /** The rate limit's bucket. */
  public interface Tokens {
    /** Takes up to {@code wanted} tokens, and returns how many it took. */
    int take(int rate, int wanted);
  }

  /**
   * Returns one decision for each delivery, in order.
   *
   * @param hasRoom says whether the tenant limits allow a slow endpoint one more attempt, and
   *     counts it
   */
  public List<Decision> decisions(
      List<Source> sources, Instant now, Predicate<Source> hasRoom, Tokens tokens) {
    var decisions =
        new ArrayList<>(sources.stream().map(source -> decide(source, now, hasRoom)).toList());
    Integer rate = endpoint.options().rateLimitPerSecond();
    int wanted = Collections.frequency(decisions, Decision.SEND);
    for (int over = rate == null || wanted == 0 ? 0 : wanted - tokens.take(rate, wanted);
        over > 0;
        over--) {
      int last = decisions.lastIndexOf(Decision.SEND);
      decisions.set(last, notNow(sources.get(last)));
    }
    return decisions;
  }

  private Decision decide(Source source, Instant now, Predicate<Source> hasRoom) {
    if (endpoint.isPulled()
        || endpoint.hold() == Hold.PAUSED
        || (isSuspended() && source != Source.PROBE)) {
      return Decision.BACKLOG;
    }
    if (source == Source.PROBE || !isSlow(now)) {
      return Decision.SEND;
    }
    if (!hasRoom.test(source)) {
      return notNow(source);
    }
    return source == Source.FRESH ? Decision.REQUEUE : Decision.SEND;
  }

  /** The release job may release a few too many. Those get a second chance before the backlog. */
  private static Decision notNow(Source source) {
    return source == Source.RELEASED ? Decision.REQUEUE : Decision.BACKLOG;
  }

  public boolean isSlow(Instant now) {
    return isMarkedSlow(now) || now.isBefore(projectSlowUntil);
  }

  /** Whether the endpoint itself has proved slow, regardless of its project. */
  public boolean isMarkedSlow(Instant now) {
    return now.isBefore(slowUntil);
  }

  public AdmissionPolicy withProjectSlowUntil(Instant until) {
    return new AdmissionPolicy(endpoint, slowUntil, streak, until);
  }

  public boolean isSuspended() {
    return endpoint.hold() == Hold.SUSPENDED;
  }

  /** A success at a healthy endpoint changes nothing, and so costs no write. */
  public BreakerEvent breakerEventOf(Attempt attempt, EventType type) {
    if (attempt.outcome().error() != null) {
      return isBreakerArmed() && !type.isService() ? BreakerEvent.FAILURE : BreakerEvent.NOTHING;
    }
    if (isSuspended()) {
      return BreakerEvent.SUSPENSION_ENDED;
    }
    return streak.isPresent() ? BreakerEvent.STREAK_ENDED : BreakerEvent.NOTHING;
  }

  public boolean trips(Breaker breaker, Instant now) {
    return isBreakerArmed() && streak.filter(failures -> breaker.trips(failures, now)).isPresent();
  }

  private boolean isBreakerArmed() {
    return endpoint.hold() == null && endpoint.options().circuitBreaker();
  }

  /** Keeps slowness and the streak only if hold and target are unchanged, and the breaker is on. */
  public AdmissionPolicy changedTo(Endpoint next) {
    boolean keepsState =
        next.hold() == endpoint.hold()
            && next.target().equals(endpoint.target())
            && next.options().circuitBreaker();
    return keepsState
        ? new AdmissionPolicy(next, slowUntil, streak)
        : new AdmissionPolicy(next, Instant.EPOCH, Optional.empty());
  }
}
