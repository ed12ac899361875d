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
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.delivery.DeliveryStatus;
import postrider.core.delivery.ErrorCode;
import postrider.core.delivery.Transition;
import postrider.core.endpoint.EndpointId;
import postrider.core.endpoint.EndpointWithSecrets;
import postrider.core.event.Envelope;
import postrider.runtime.Deadline;
import postrider.sender.http.Reply;
import postrider.service.Transitions;
import postrider.store.delivery.DeliveryLoader;
import postrider.store.delivery.StoredDelivery;
import postrider.store.queue.DeliveryMessage;

/** Makes a batch's attempts for one project: it takes the leases, sends in parallel, and has the outcomes recorded. */
@Singleton
record Attempts(
    DeliveryLoader loader,
    Transitions transitions,
    DeliverySender sender,
    Outcomes outcomes,
    DeliveryPolicy policy,
    Clock clock) {

  /** An older read is repeated, so that no attempt starts over 5 s after an erasure or a deletion. */
  private static final Duration READING_HOLDS = Duration.ofSeconds(4);

  /** A delivery for which everything that could fail before the request has been done. */
  private record Ready(DueDelivery due, EndpointWithSecrets to, Envelope envelope) {}

  void make(
      List<DueDelivery> due, BatchPermits batchPermits, BatchReport report, Deadline deadline) {
    var ready = new ArrayList<Ready>();
    due.forEach(
        one ->
            report.guard(
                one.message(), () -> prepare(one, report, deadline).ifPresent(ready::add)));
    transitions.performTogether(
        ready, this::claiming, new Round(ready.size(), batchPermits, report, deadline)::make);
  }

  private Optional<Ready> prepare(DueDelivery due, BatchReport report, Deadline deadline) {
    Optional<Envelope> envelope = due.context().envelope().get();
    if (envelope.isEmpty()) {
      outcomes.giveUp(due.context().stored(), ErrorCode.EVENT_EXPIRED, report);
      return Optional.empty();
    }
    requireTime(deadline.allows(policy.timeToAttempt()));
    return Optional.of(new Ready(due, due.endpoint().withSecrets(), envelope.get()));
  }

  private Transitions.Change claiming(Ready ready) {
    StoredDelivery read = ready.due().context().stored();
    return new Transitions.Change(
        read, Transition.quiet(read.delivery().claimed(clock.instant(), policy)));
  }

  private static void requireTime(boolean enough) {
    if (!enough) {
      throw new IllegalStateException("Too little time is left to make an attempt and record it");
    }
  }

  /** Sends the attempts. Their successes are recorded in one call, when the last attempt ends or the first turns out to be slow. */
  private final class Round {
    private final AtomicInteger open;
    private final BatchPermits batchPermits;
    private final BatchReport report;
    private final Deadline deadline;
    private final List<Outcomes.CompletedAttempt> successes = new ArrayList<>();
    private boolean gathering = true;

    Round(int attempts, BatchPermits batchPermits, BatchReport report, Deadline deadline) {
      this.open = new AtomicInteger(attempts);
      this.batchPermits = batchPermits;
      this.report = report;
      this.deadline = deadline;
    }

    void make(Ready ready, Supplier<Optional<StoredDelivery>> claim) {
      // The result is empty if another writer came first. That writer has the lease, or has sent
      // its own message.
      report.guard(
          ready.due().message(),
          () ->
              claim
                  .get()
                  .filter(own -> isStillWanted(ready.due(), own))
                  .map(own -> send(ready, own))
                  .filter(made -> !gather(made))
                  .ifPresent(made -> outcomes.record(List.of(made), report)));
      if (open.decrementAndGet() == 0) {
        recordSuccesses();
      }
    }

    /** Checks again for an erasure or a deletion if the sender was delayed after its read, for example by throttling. */
    private boolean isStillWanted(DueDelivery due, StoredDelivery claim) {
      if (clock.instant().isBefore(due.context().readAt().plus(READING_HOLDS))) {
        return true;
      }
      requireTime(deadline.allows(policy.timeToAttempt()));
      DeliveryMessage message = due.message();
      Optional<DueDelivery> again =
          loader
              .load(List.of(message))
              .apply(message)
              .map(context -> DueDelivery.of(message, context));
      Optional<ErrorCode> cause = again.flatMap(DueDelivery::aborted);
      cause.ifPresent(code -> outcomes.giveUp(claim, code, report));
      return cause.isEmpty() && again.isPresent() && isStillWanted(again.get(), claim);
    }

    private Outcomes.CompletedAttempt send(Ready ready, StoredDelivery claim) {
      Instant start = clock.instant();
      requireTime(
          deadline.allows(policy.timeToAttempt())
              && claim.delivery().pending().isLeasedAt(start.plus(policy.timeToAttempt())));
      EndpointId endpoint = ready.due().endpointId();
      Runnable whenSlow =
          () -> {
            recordSuccesses();
            batchPermits.lingers(endpoint);
          };
      batchPermits.begins(endpoint);
      try {
        Reply reply = sender.send(claim.delivery(), ready.to(), ready.envelope(), whenSlow);
        return outcomes.of(ready.due(), claim, start, reply);
      } finally {
        batchPermits.ends(endpoint);
      }
    }

    private synchronized boolean gather(Outcomes.CompletedAttempt made) {
      return gathering && made.next().status() == DeliveryStatus.DELIVERED && successes.add(made);
    }

    private void recordSuccesses() {
      List<Outcomes.CompletedAttempt> gathered;
      synchronized (this) {
        gathered = gathering ? List.copyOf(successes) : List.of();
        gathering = false;
      }
      outcomes.record(gathered, report);
    }
  }
}
