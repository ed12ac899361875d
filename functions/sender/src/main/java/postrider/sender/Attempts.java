package postrider.sender;

import static java.util.Objects.requireNonNull;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import postrider.core.ErrorCode;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.delivery.DeliveryStatus;
import postrider.core.delivery.SignedPayload;
import postrider.core.delivery.Transition;
import postrider.core.endpoint.EndpointWithSecrets;
import postrider.core.event.Envelope;
import postrider.core.id.EndpointId;
import postrider.destination.AttemptContext;
import postrider.destination.DestinationTypes;
import postrider.destination.Outgoing;
import postrider.destination.Reply;
import postrider.runtime.settings.Settings;
import postrider.sender.Outcomes.CompletedAttempt;
import postrider.service.delivery.Transitions;
import postrider.service.routing.ContentEvaluator;
import postrider.store.delivery.DeliveryLoader;
import postrider.store.delivery.StoredDelivery;
import postrider.store.queue.DeliveryMessage;

/** Makes one project's attempts in a batch: it takes leases, sends, and records the outcomes. */
@Singleton
record Attempts(
    DeliveryLoader loader,
    Transitions transitions,
    DestinationTypes types,
    Outcomes outcomes,
    DeliveryPolicy policy,
    Settings settings,
    Clock clock) {

  /** Older data is read again, so no attempt starts over 5 s after an erasure or a deletion. */
  private static final Duration MAX_READ_AGE = Duration.ofSeconds(4);

  /** A delivery for which everything that could fail before the request has been done. */
  private record PreparedAttempt(
      DueDelivery due, EndpointWithSecrets withSecrets, Envelope envelope) {}

  /**
   * Leases and sends each delivery. The successes are saved in one call, when all attempts have
   * ended or as soon as any proves slow. Failures and later successes are saved singly.
   */
  void make(List<DueDelivery> due, BatchPermits permits, Batch batch) {
    var prepared = new ArrayList<PreparedAttempt>();
    for (DueDelivery one : due) {
      batch.guard(one.message(), () -> prepare(one, batch).ifPresent(prepared::add));
    }
    var successes = new Successes();
    Runnable recordSuccesses = () -> outcomes.record(successes.close(), batch);
    // The lease is empty if another writer came first, and the delivery is then left to that one.
    BiConsumer<PreparedAttempt, Optional<StoredDelivery>> ifLeased =
        (one, lease) ->
            lease
                .filter(leased -> isStillWanted(one.due(), leased, batch))
                .map(leased -> attempt(one, leased, permits, batch, recordSuccesses))
                .filter(completed -> !successes.collect(completed))
                .ifPresent(completed -> outcomes.record(List.of(completed), batch));
    transitions.performTogether(
        prepared,
        this::takingLease,
        (one, takeLease) ->
            batch.guard(one.due().message(), () -> ifLeased.accept(one, takeLease.get())));
    recordSuccesses.run();
  }

  private Optional<PreparedAttempt> prepare(DueDelivery due, Batch batch) {
    Optional<Envelope> envelope = due.envelope().get();
    if (envelope.isEmpty()) {
      outcomes.giveUp(due.stored(), ErrorCode.EVENT_EXPIRED, batch);
      return Optional.empty();
    }
    requireTime(batch.deadline.allows(policy.timeToAttempt()));
    return Optional.of(
        new PreparedAttempt(due, due.storedEndpoint().withSecrets(), envelope.get()));
  }

  private Transitions.Change takingLease(PreparedAttempt prepared) {
    Delivery claimed = prepared.due().delivery().claimed(clock.instant(), policy);
    return new Transitions.Change(prepared.due().stored(), Transition.quiet(claimed));
  }

  /** Checks again for an erasure or a deletion, if the sender was delayed after its read. */
  private boolean isStillWanted(DueDelivery due, StoredDelivery leased, Batch batch) {
    if (clock.instant().isBefore(due.readAt().plus(MAX_READ_AGE))) {
      return true;
    }
    requireTime(batch.deadline.allows(policy.timeToAttempt()));
    DeliveryMessage message = due.message();
    Optional<DueDelivery> reloaded =
        loader.load(List.of(message)).apply(message).map(read -> DueDelivery.of(message, read));
    Optional<ErrorCode> cause = reloaded.map(DueDelivery::abortCause);
    cause.ifPresent(code -> outcomes.giveUp(leased, code, batch));
    return cause.isEmpty() && reloaded.isPresent() && isStillWanted(reloaded.get(), leased, batch);
  }

  private CompletedAttempt attempt(
      PreparedAttempt prepared,
      StoredDelivery leased,
      BatchPermits permits,
      Batch batch,
      Runnable recordSuccesses) {
    Instant start = clock.instant();
    requireTime(
        batch.deadline.allows(policy.timeToAttempt())
            && leased.delivery().state().isLeasedAt(start.plus(policy.timeToAttempt())));
    EndpointId endpoint = prepared.due().endpoint().id();
    Runnable whenSlow =
        () -> {
          recordSuccesses.run();
          permits.attemptIsSlow(endpoint);
        };
    permits.attemptStarted(endpoint);
    try {
      return outcomes.of(prepared.due(), leased, start, send(prepared, whenSlow));
    } finally {
      permits.attemptEnded(endpoint);
    }
  }

  /** Builds, signs and sends the payload. Whatever makes it undeliverable fails the attempt. */
  private Reply send(PreparedAttempt prepared, Runnable whenSlow) {
    Delivery delivery = prepared.due().delivery();
    EndpointWithSecrets to = prepared.withSecrets();
    Envelope event = prepared.envelope();
    try {
      SignedPayload payload =
          ContentEvaluator.payload(
              delivery.id(), to, event, settings.headerPrefix(), clock.instant());
      var context =
          AttemptContext.of(delivery.project(), to, policy.timeout(), clock.instant(), whenSlow);
      var outgoing = new Outgoing(delivery, event.header(), to, payload, context);
      return types.of(to.endpoint().target()).send(outgoing);
    } catch (SignedPayload.Undeliverable e) {
      return Reply.failed(e.error(), requireNonNull(e.getMessage()));
    }
  }

  private static void requireTime(boolean enough) {
    if (!enough) {
      throw new IllegalStateException("Too little time is left to make an attempt and record it");
    }
  }

  /** Collects successful attempts until it is closed. */
  private static final class Successes {
    private final List<CompletedAttempt> collected = new ArrayList<>();
    private boolean open = true;

    /** Returns false if the caller must record the attempt itself. */
    synchronized boolean collect(CompletedAttempt attempt) {
      return open && attempt.next().status() == DeliveryStatus.DELIVERED && collected.add(attempt);
    }

    /** Only the first call gets the attempts. */
    synchronized List<CompletedAttempt> close() {
      List<CompletedAttempt> unrecorded = open ? collected : List.of();
      open = false;
      return unrecorded;
    }
  }
}
