package postrider.sender;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.core.ErrorCode;
import postrider.core.Times;
import postrider.core.delivery.Attempt;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.delivery.DeliveryStatus;
import postrider.core.delivery.Transition;
import postrider.sender.http.Reply;
import postrider.service.delivery.Transitions;
import postrider.service.endpoint.HealthTracker;
import postrider.service.ordering.Sequencer;
import postrider.store.delivery.ResponseBodies;
import postrider.store.delivery.StoredDelivery;

/**
 * Records the outcomes of attempts, and passes them on to circuit breakers, health and ordering
 * groups.
 */
@Singleton
record Outcomes(
    Transitions transitions,
    Sequencer sequencer,
    CircuitBreakers breakers,
    HealthTracker health,
    ResponseBodies responseBodies,
    DeliveryPolicy policy,
    Clock clock,
    RandomGenerator random) {
  private static final Logger LOG = LoggerFactory.getLogger(Outcomes.class);

  /** An attempt that has ended, and is not yet recorded. */
  record CompletedAttempt(DueDelivery due, StoredDelivery leased, Attempt attempt, Delivery next) {}

  CompletedAttempt of(DueDelivery due, StoredDelivery leased, Instant start, Reply reply) {
    Delivery delivery = leased.delivery();
    Instant end = Times.later(start, clock.instant());
    var attempt =
        new Attempt(
            delivery.attemptCount() + 1,
            start,
            Duration.between(start, end),
            reply.outcome(),
            reply.body() != null,
            due.endpoint().endpoint().target().digest());
    boolean failedProbe =
        due.endpoint().admission().isSuspended() && reply.outcome().error() != null;
    Delivery next =
        failedProbe
            ? delivery.probeFailed(attempt)
            : delivery.attempted(attempt, reply.retryAfter(end), policy, random);
    saveResponseBody(delivery, start, reply);
    return new CompletedAttempt(due, leased, attempt, next);
  }

  /** Saves the outcomes. If that fails through a fault of ours, the attempt is not counted. */
  void record(List<CompletedAttempt> completed, BatchReport report) {
    transitions.performTogether(
        completed,
        one -> new Transitions.Change(one.leased(), Transition.to(one.next())),
        (one, save) -> report.guard(one.due().message(), () -> finish(one, save, report)));
  }

  private void finish(
      CompletedAttempt completed, Supplier<Optional<StoredDelivery>> save, BatchReport report) {
    boolean recorded = false;
    try {
      recorded = save.get().isPresent();
    } finally {
      log(completed.next(), completed.attempt(), recorded);
    }
    breakers.observe(
        completed.leased().delivery(), completed.due().endpoint().admission(), completed.attempt());
    report.attempted(completed.due(), completed.attempt());
    DeliveryStatus status = completed.next().status();
    if (recorded) {
      report.metricNames.add(status == DeliveryStatus.DELIVERED ? "Delivered" : "FailedAttempts");
    }
    if (recorded && status == DeliveryStatus.FAILED) {
      report.metricNames.add("FailedDeliveries");
      health.checkBlocking(completed.next());
    }
    if (recorded && status == DeliveryStatus.DELIVERED) {
      sequencer.advanceGroup(completed.next());
    }
  }

  /**
   * Fails a delivery without an attempt. Only an expired event raises an alarm, because a user
   * asked for the other causes.
   */
  void giveUp(StoredDelivery read, ErrorCode cause, BatchReport report) {
    Delivery failed = read.delivery().givenUp(cause, clock.instant(), policy);
    if (transitions.perform(read, Transition.to(failed)).isPresent()) {
      if (cause == ErrorCode.EVENT_EXPIRED) {
        report.metricNames.add("FailedDeliveries");
      }
      sequencer.advanceGroup(failed);
    }
  }

  /**
   * The body is saved before the attempt, so that the attempt is never shown without it. A failure
   * is only logged, because the outcome matters more.
   */
  private void saveResponseBody(Delivery delivery, Instant start, Reply reply) {
    try {
      if (reply.body() != null) {
        responseBodies.save(delivery, start, reply.body());
      }
    } catch (RuntimeException e) {
      LOG.warn("Could not store a reply's body", e);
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
