package postrider.sender;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import postrider.core.ErrorCode;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.delivery.DeliveryStatus;
import postrider.core.delivery.Transition;
import postrider.core.endpoint.EndpointWithSecrets;
import postrider.core.event.Envelope;
import postrider.core.id.EndpointId;
import postrider.runtime.Deadline;
import postrider.sender.http.Reply;
import postrider.service.delivery.Transitions;
import postrider.store.delivery.DeliveryLoader;
import postrider.store.delivery.StoredDelivery;
import postrider.store.queue.DeliveryMessage;

/**
 * Makes a batch's attempts for one project: it takes the leases, sends in parallel, and has the
 * outcomes recorded.
 */
@Singleton
record Attempts(
    DeliveryLoader loader,
    Transitions transitions,
    DeliverySender deliverySender,
    Outcomes outcomes,
    DeliveryPolicy policy,
    Clock clock) {

  /**
   * An older read is repeated, so that no attempt starts over 5 s after an erasure or a deletion.
   */
  private static final Duration MAX_READ_AGE = Duration.ofSeconds(4);

  /** A delivery for which everything that could fail before the request has been done. */
  private record PreparedAttempt(
      DueDelivery due, EndpointWithSecrets withSecrets, Envelope envelope) {}

  void make(
      List<DueDelivery> due, BatchPermits batchPermits, BatchReport report, Deadline deadline) {
    var prepared = new ArrayList<PreparedAttempt>();
    due.forEach(
        one ->
            report.guard(
                one.message(), () -> prepare(one, report, deadline).ifPresent(prepared::add)));
    transitions.performTogether(
        prepared,
        this::takingLease,
        new AttemptBatch(prepared.size(), batchPermits, report, deadline)::make);
  }

  private Optional<PreparedAttempt> prepare(
      DueDelivery due, BatchReport report, Deadline deadline) {
    Optional<Envelope> envelope = due.context().envelope().get();
    if (envelope.isEmpty()) {
      outcomes.giveUp(due.context().stored(), ErrorCode.EVENT_EXPIRED, report);
      return Optional.empty();
    }
    requireTime(deadline.allows(policy.timeToAttempt()));
    return Optional.of(new PreparedAttempt(due, due.endpoint().withSecrets(), envelope.get()));
  }

  private Transitions.Change takingLease(PreparedAttempt prepared) {
    StoredDelivery read = prepared.due().context().stored();
    return new Transitions.Change(
        read, Transition.quiet(read.delivery().claimed(clock.instant(), policy)));
  }

  private static void requireTime(boolean enough) {
    if (!enough) {
      throw new IllegalStateException("Too little time is left to make an attempt and record it");
    }
  }

  /**
   * Sends the attempts. Their successes are recorded in one call, when the last attempt ends or the
   * first turns out to be slow.
   */
  private final class AttemptBatch {
    private final AtomicInteger unfinished;
    private final BatchPermits batchPermits;
    private final BatchReport report;
    private final Deadline deadline;
    private final List<Outcomes.CompletedAttempt> successes = new ArrayList<>();
    private boolean collecting = true;

    AttemptBatch(int attempts, BatchPermits batchPermits, BatchReport report, Deadline deadline) {
      this.unfinished = new AtomicInteger(attempts);
      this.batchPermits = batchPermits;
      this.report = report;
      this.deadline = deadline;
    }

    void make(PreparedAttempt prepared, Supplier<Optional<StoredDelivery>> takeLease) {
      // The result is empty if another writer came first. That writer has the lease, or has sent
      // its own message.
      report.guard(
          prepared.due().message(),
          () ->
              takeLease
                  .get()
                  .filter(stored -> isStillWanted(prepared.due(), stored))
                  .map(stored -> send(prepared, stored))
                  .filter(completed -> !collectSuccess(completed))
                  .ifPresent(completed -> outcomes.record(List.of(completed), report)));
      if (unfinished.decrementAndGet() == 0) {
        recordSuccesses();
      }
    }

    /**
     * Checks again for an erasure or a deletion if the sender was delayed after its read, for
     * example by throttling.
     */
    private boolean isStillWanted(DueDelivery due, StoredDelivery leased) {
      if (clock.instant().isBefore(due.context().readAt().plus(MAX_READ_AGE))) {
        return true;
      }
      requireTime(deadline.allows(policy.timeToAttempt()));
      DeliveryMessage message = due.message();
      Optional<DueDelivery> reloaded =
          loader
              .load(List.of(message))
              .apply(message)
              .map(context -> DueDelivery.of(message, context));
      Optional<ErrorCode> cause = reloaded.flatMap(DueDelivery::aborted);
      cause.ifPresent(code -> outcomes.giveUp(leased, code, report));
      return cause.isEmpty() && reloaded.isPresent() && isStillWanted(reloaded.get(), leased);
    }

    private Outcomes.CompletedAttempt send(PreparedAttempt prepared, StoredDelivery leased) {
      Instant start = clock.instant();
      requireTime(
          deadline.allows(policy.timeToAttempt())
              && leased.delivery().pending().isLeasedAt(start.plus(policy.timeToAttempt())));
      EndpointId endpoint = prepared.due().endpointId();
      Runnable whenSlow =
          () -> {
            recordSuccesses();
            batchPermits.attemptIsSlow(endpoint);
          };
      batchPermits.attemptStarted(endpoint);
      try {
        Reply reply =
            deliverySender.send(
                leased.delivery(), prepared.withSecrets(), prepared.envelope(), whenSlow);
        return outcomes.of(prepared.due(), leased, start, reply);
      } finally {
        batchPermits.attemptEnded(endpoint);
      }
    }

    private synchronized boolean collectSuccess(Outcomes.CompletedAttempt completed) {
      return collecting
          && completed.next().status() == DeliveryStatus.DELIVERED
          && successes.add(completed);
    }

    private void recordSuccesses() {
      List<Outcomes.CompletedAttempt> collected;
      synchronized (this) {
        collected = collecting ? List.copyOf(successes) : List.of();
        collecting = false;
      }
      outcomes.record(collected, report);
    }
  }
}
