package postrider.core.endpoint;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import postrider.core.delivery.Attempt;
import postrider.core.event.EventType;

/**
 * Whether an endpoint may be sent to now: its hold, its rate limit, its slowness and its circuit
 * breaker, and what each attempt does to them.
 *
 * @param slowUntil until when its attempts need a {@link ConcurrencyPermit}, unless it proves quick
 *     before
 * @param streak its failed attempts in a row, if it has a circuit breaker
 * @param crowdedUntil until when all endpoints of its project count as slow
 */
public record AdmissionPolicy(
    Endpoint endpoint, Instant slowUntil, Optional<Breaker.Streak> streak, Instant crowdedUntil) {
  public AdmissionPolicy(Endpoint endpoint, Instant slowUntil, Optional<Breaker.Streak> streak) {
    this(endpoint, slowUntil, streak, Instant.EPOCH);
  }

  public static final Duration SLOW_FOR = Duration.ofHours(1);

  /** What to do with a delivery that is due. */
  public enum Decision {
    SEND,
    /** It rests in the table, until the endpoint's drain job releases it, or it is pulled. */
    BACKLOG,
    /** It goes to the slow queue, unattempted, and comes back as {@link Source#SLOW}. */
    REQUEUE
  }

  /** Where a delivery comes from. A probe is the one thing that a suspended endpoint is sent. */
  public enum Source {
    FRESH,
    SLOW,
    /** From its endpoint's drain job. */
    RELEASED,
    PROBE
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
    /** Takes as many of the wanted tokens as there are, and says how many that was. */
    int take(int rate, int wanted);
  }

  /**
   * One answer for each delivery, in order.
   *
   * @param room says whether a slow endpoint's share has room for one more, and counts that one
   */
  public List<Decision> answers(
      List<Source> sources, Instant now, Predicate<Source> room, Tokens tokens) {
    var answers =
        new ArrayList<>(sources.stream().map(source -> answer(source, now, room)).toList());
    Integer rate = endpoint.options().rateLimitPerSecond();
    int wanted = Collections.frequency(answers, Decision.SEND);
    for (int over = rate == null || wanted == 0 ? 0 : wanted - tokens.take(rate, wanted);
        over > 0;
        over--) {
      int last = answers.lastIndexOf(Decision.SEND);
      answers.set(last, notNow(sources.get(last)));
    }
    return answers;
  }

  private Decision answer(Source source, Instant now, Predicate<Source> room) {
    if (endpoint.isPulled()
        || endpoint.hold() == Hold.PAUSED
        || (isSuspended() && source != Source.PROBE)) {
      return Decision.BACKLOG;
    }
    if (source == Source.PROBE || !isSlow(now)) {
      return Decision.SEND;
    }
    if (!room.test(source)) {
      return notNow(source);
    }
    return source == Source.FRESH ? Decision.REQUEUE : Decision.SEND;
  }

  /** A drain releases a little ahead, so what it has released waits once in the queue. */
  private static Decision notNow(Source source) {
    return source == Source.RELEASED ? Decision.REQUEUE : Decision.BACKLOG;
  }

  public boolean isSlow(Instant now) {
    return isMarked(now) || now.isBefore(crowdedUntil);
  }

  /** Whether it has proved slow itself. */
  public boolean isMarked(Instant now) {
    return now.isBefore(slowUntil);
  }

  public AdmissionPolicy crowded(Instant until) {
    return new AdmissionPolicy(endpoint, slowUntil, streak, until);
  }

  public boolean isSuspended() {
    return endpoint.hold() == Hold.SUSPENDED;
  }

  /** A healthy endpoint learns nothing, and so costs no write. */
  public BreakerEvent breakerEventOf(Attempt attempt, EventType type) {
    if (attempt.outcome().error() != null) {
      return isWatched() && !type.isService() ? BreakerEvent.FAILURE : BreakerEvent.NOTHING;
    }
    if (isSuspended()) {
      return BreakerEvent.SUSPENSION_ENDED;
    }
    return streak.isPresent() ? BreakerEvent.STREAK_ENDED : BreakerEvent.NOTHING;
  }

  public boolean trips(Breaker breaker, Instant now) {
    return isWatched() && streak.filter(failures -> breaker.trips(failures, now)).isPresent();
  }

  private boolean isWatched() {
    return endpoint.hold() == null && endpoint.options().circuitBreaker();
  }

  /** What was learnt counts no longer once the hold or the target changes, or without a breaker. */
  public AdmissionPolicy changedTo(Endpoint next) {
    boolean alike =
        next.hold() == endpoint.hold()
            && next.target().equals(endpoint.target())
            && next.options().circuitBreaker();
    return alike
        ? new AdmissionPolicy(next, slowUntil, streak)
        : new AdmissionPolicy(next, Instant.EPOCH, Optional.empty());
  }
}
