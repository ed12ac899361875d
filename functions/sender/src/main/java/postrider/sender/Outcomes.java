package postrider.sender;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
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
import postrider.destination.Reply;
import postrider.runtime.Faults;
import postrider.runtime.Parallel;
import postrider.service.delivery.Transitions;
import postrider.service.endpoint.HealthTracker;
import postrider.service.ordering.Sequencer;
import postrider.store.delivery.ResponseBodies;
import postrider.store.delivery.StoredDelivery;

/** Records attempts' outcomes, and passes them on to circuit breakers, health and ordering. */
@Singleton
record Outcomes(
    Transitions transitions,
    Sequencer sequencer,
    HealthTracker health,
    ResponseBodies responseBodies,
    DeliveryPolicy policy,
    Parallel parallel,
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
            due.endpoint().target().digest());
    boolean failedProbe = due.admission().isSuspended() && reply.outcome().error() != null;
    Delivery next =
        failedProbe
            ? delivery.probeFailed(attempt)
            : delivery.attempted(attempt, reply.retryAfter(end), policy, random);
    // The body is saved before the attempt, so that the attempt is never shown without it. A
    // failure is only logged, because the outcome matters more.
    String body = reply.body();
    if (body != null) {
      Faults.logged(
          "Could not store a reply's body", () -> responseBodies.save(delivery, start, body));
    }
    return new CompletedAttempt(due, leased, attempt, next);
  }

  /** Saves the outcomes. If that fails through a fault of ours, the attempt is not counted. */
  void record(List<CompletedAttempt> completed, Batch batch) {
    transitions.performTogether(
        completed,
        one -> new Transitions.Change(one.leased(), Transition.to(one.next())),
        (one, save) -> batch.guard(one.due().message(), () -> finish(one, save, batch)));
  }

  private void finish(
      CompletedAttempt completed, Supplier<Optional<StoredDelivery>> save, Batch batch) {
    boolean recorded = false;
    try {
      recorded = save.get().isPresent();
    } finally {
      log(completed.next(), completed.attempt(), recorded);
    }
    DueDelivery due = completed.due();
    health.countForBreaker(due.delivery(), due.admission(), completed.attempt());
    batch.attempted(due, completed.attempt());
    if (recorded) {
      DeliveryStatus status = completed.next().status();
      batch.metricNames.add(status == DeliveryStatus.DELIVERED ? "Delivered" : "FailedAttempts");
      if (status == DeliveryStatus.FAILED) {
        batch.metricNames.add("FailedDeliveries");
      }
      sequencer.saved(completed.next());
    }
  }

  /**
   * Fails a delivery without an attempt. Only an expired event raises an alarm, because a user
   * asked for the other causes.
   */
  void giveUp(StoredDelivery read, ErrorCode cause, Batch batch) {
    Delivery failed = read.delivery().givenUp(cause, clock.instant(), policy);
    if (transitions.perform(read, Transition.to(failed)).isPresent()) {
      if (cause == ErrorCode.EVENT_EXPIRED) {
        batch.metricNames.add("FailedDeliveries");
      }
      sequencer.saved(failed);
    }
  }

  /** Passes the batch's attempts on, endpoint by endpoint. */
  void trackHealth(Batch batch) {
    var updates = new ArrayList<Runnable>();
    for (var all : Parallel.groups(List.copyOf(batch.attempts), one -> one.due().endpoint().id())) {
      DueDelivery due = all.get(0).due();
      List<Attempt> attempts = all.stream().map(Batch.Attempted::attempt).toList();
      if (!HealthTracker.staysHealthy(due.endpoint(), attempts)) {
        updates.add(() -> health.attempted(due.delivery().project(), due.endpoint(), attempts));
      }
    }
    parallel.each(updates, Runnable::run);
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
