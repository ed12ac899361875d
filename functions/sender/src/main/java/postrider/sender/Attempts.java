package postrider.sender;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.random.RandomGenerator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.core.Times;
import postrider.core.delivery.Attempt;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.DeliveryId;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.delivery.ErrorCode;
import postrider.core.delivery.Transition;
import postrider.core.endpoint.Setup;
import postrider.core.event.Envelope;
import postrider.runtime.Deadline;
import postrider.sender.http.Reply;
import postrider.service.Transitions;
import postrider.store.delivery.ResponseBodies;
import postrider.store.delivery.StoredDelivery;
import postrider.store.endpoint.StoredEndpoint;

/** One attempt from start to end: claim the lease, send, record the outcome, queue the next. */
@Singleton
record Attempts(
    Transitions transitions,
    Courier courier,
    EndpointHealth health,
    ResponseBodies responseBodies,
    DeliveryPolicy policy,
    Clock clock,
    RandomGenerator random) {
  private static final Logger LOG = LoggerFactory.getLogger(Attempts.class);

  /**
   * Returns the delivery as it was recorded. Throws on a fault of ours, which leaves the attempt
   * uncounted.
   */
  Optional<Delivery> make(
      StoredDelivery read,
      StoredEndpoint endpoint,
      Envelope envelope,
      Deadline deadline,
      Seating seating) {
    Setup to = endpoint.setup();
    requireTime(deadline.allows(policy.timeToAttempt()));
    // Whoever wrote the row first holds the lease, or has sent a message of its own.
    Optional<StoredDelivery> claim =
        transitions.perform(
            read, Transition.quiet(read.delivery().claimed(clock.instant(), policy)));
    if (claim.isEmpty()) {
      return Optional.empty();
    }
    Delivery delivery = claim.get().delivery();
    Instant start = clock.instant();
    requireTime(
        deadline.allows(policy.timeToAttempt())
            && delivery.pending().isLeasedAt(start.plus(policy.timeToAttempt())));

    Reply reply = send(delivery.id(), to, envelope, seating);
    Instant end = Times.later(start, clock.instant());
    var attempt =
        new Attempt(
            delivery.attemptCount() + 1,
            start,
            Duration.between(start, end),
            reply.outcome(),
            reply.body() != null,
            to.endpoint().target().digest());
    boolean failedProbe = endpoint.readiness().isSuspended() && reply.outcome().error() != null;
    Delivery next =
        failedProbe
            ? delivery.probedInVain(attempt)
            : delivery.attempted(attempt, reply.retryAfter(end), policy, random);
    capture(delivery, start, reply);
    boolean recorded = false;
    try {
      recorded = transitions.perform(claim.get(), Transition.to(next)).isPresent();
    } finally {
      log(next, attempt, recorded);
    }
    health.observe(delivery, endpoint.readiness(), attempt);
    return recorded ? Optional.of(next) : Optional.empty();
  }

  private Reply send(DeliveryId id, Setup to, Envelope envelope, Seating seating) {
    seating.begins(id.endpoint());
    try {
      return courier.send(id, to, envelope, () -> seating.lingers(id.endpoint()));
    } finally {
      seating.ends(id.endpoint());
    }
  }

  /** Fails a delivery whose event is gone, and returns it as it was recorded. */
  Optional<Delivery> giveUp(StoredDelivery read) {
    Delivery failed = read.delivery().givenUp(ErrorCode.EVENT_EXPIRED, clock.instant(), policy);
    return transitions.perform(read, Transition.to(failed)).map(StoredDelivery::delivery);
  }

  /**
   * Written first, so that an attempt never shows without it. It is not worth losing the outcome
   * for.
   */
  private void capture(Delivery delivery, Instant start, Reply reply) {
    try {
      if (reply.body() != null) {
        responseBodies.save(delivery, start, reply.body());
      }
    } catch (RuntimeException e) {
      LOG.warn("Could not store a reply's body", e);
    }
  }

  private static void requireTime(boolean enough) {
    if (!enough) {
      throw new IllegalStateException("Too little time is left to make an attempt and record it");
    }
  }

  private static void log(Delivery delivery, Attempt attempt, boolean recorded) {
    ErrorCode error = attempt.outcome().error();
    LOG.atInfo()
        .addKeyValue("project", delivery.project())
        .addKeyValue("event", delivery.eventId())
        .addKeyValue("delivery", delivery.id())
        .addKeyValue("endpoint", delivery.id().endpoint())
        .addKeyValue("number", attempt.number())
        .addKeyValue("durationMs", attempt.duration().toMillis())
        .addKeyValue("statusCode", attempt.outcome().statusCode())
        .addKeyValue("errorCode", error == null ? null : error.code())
        .addKeyValue("status", recorded ? delivery.status().code() : "unrecorded")
        .log("attempt");
  }
}
