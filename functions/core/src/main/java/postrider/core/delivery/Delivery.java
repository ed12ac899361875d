package postrider.core.delivery;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import postrider.core.Refusal;
import postrider.core.delivery.State.Delivered;
import postrider.core.delivery.State.Failed;
import postrider.core.delivery.State.Finished;
import postrider.core.delivery.State.Held;
import postrider.core.delivery.State.Pending;
import postrider.core.endpoint.EndpointId;
import postrider.core.event.Event;
import postrider.core.event.EventId;
import postrider.core.event.EventType;
import postrider.core.project.ProjectId;

/**
 * One event on its way to one endpoint. Handlers load it, ask it for its next self, and save that
 * on the condition that nobody else has written in between.
 *
 * @param attempts the last 50, oldest first
 */
public record Delivery(
    ProjectId project,
    DeliveryId id,
    EventId eventId,
    EventType eventType,
    Instant createdAt,
    List<Attempt> attempts,
    State state) {
  private static final int ATTEMPTS_KEPT = 50;

  /** A new delivery, due at once. */
  public static Delivery of(Event event, EndpointId endpoint, Instant now) {
    return of(event, new DeliveryId(event.key(), endpoint), now);
  }

  public static Delivery of(Event event, DeliveryId id, Instant now) {
    return new Delivery(
        event.project(),
        id,
        event.heading().id(),
        event.heading().type(),
        now,
        List.of(),
        new Pending(now, null, null));
  }

  /** Whether a message for the attempt at {@code due} still has work to do. */
  public boolean awaitsAttempt(Instant due, Instant now) {
    return state instanceof Pending pending
        && pending.nextAttemptAt().equals(due)
        && !pending.isLeasedAt(now);
  }

  /** A sender takes the lease. Nothing is counted yet, so a crash uses up no attempt. */
  public Delivery claimed(Instant now, DeliveryPolicy policy) {
    Pending pending = pending();
    if (pending.isLeasedAt(now) || now.isBefore(pending.nextAttemptAt())) {
      throw new IllegalStateException(id + " is leased or not yet due");
    }
    Instant leaseUntil = now.plus(policy.lease());
    Reminder reminder = pending.reminder();
    if (reminder != null && reminder.sent() > 1) {
      // Its intervals have grown. Should this sender die, the sweeper must not wait that long.
      reminder = new Reminder(leaseUntil, reminder.sent());
    }
    return with(attempts, new Pending(pending.nextAttemptAt(), leaseUntil, reminder));
  }

  /** The attempt is over: delivered, failed for good, or waiting for the next. */
  public Delivery attempted(
      Attempt attempt, Duration retryAfter, DeliveryPolicy policy, RandomGenerator random) {
    Instant now = attempt.endedAt();
    List<Attempt> history = historyWith(attempt);
    ErrorCode error = attempt.outcome().error();
    if (error == null) {
      return with(history, new Delivered(now, now.plus(policy.retention())));
    }
    Optional<Duration> wait =
        error.isRetried()
            ? policy.schedule().after(attempt.number(), retryAfter, random)
            : Optional.empty();
    return with(
        history,
        wait.isPresent()
            ? waiting(now, now.plus(wait.get()), policy)
            : new Failed(now, now.plus(policy.retention()), false));
  }

  /**
   * The circuit breaker's probe has failed. It shows among the attempts, but never ends the
   * delivery.
   */
  public Delivery probedInVain(Attempt attempt) {
    return with(historyWith(attempt), held().state);
  }

  /** Its endpoint cannot take it now. */
  public Delivery held() {
    return with(attempts, new Held(pending().nextAttemptAt()));
  }

  /** Empty if it is not held. */
  public Optional<Delivery> released(Instant now, DeliveryPolicy policy) {
    return state instanceof Held held
        ? Optional.of(
            with(
                attempts,
                new Pending(held.nextAttemptAt(), null, Reminder.forWait(now, now, policy))))
        : Optional.empty();
  }

  /** Empty unless it has been held for longer than the retention. */
  public Optional<Delivery> givenUp(Instant now, DeliveryPolicy policy) {
    return state instanceof Held held && now.isAfter(held.nextAttemptAt().plus(policy.retention()))
        ? Optional.of(with(attempts, new Failed(now, now.plus(policy.retention()), true)))
        : Optional.empty();
  }

  /** Someone asks for an attempt now. Empty if one is due anyway. It starts no new budget. */
  public Optional<Delivery> retried(Instant now, DeliveryPolicy policy) {
    if (state instanceof Delivered) {
      throw Refusal.conflict(
          "already_delivered", "This delivery has been delivered, so there is nothing to retry.");
    }
    if (state instanceof Held) {
      return Optional.empty();
    }
    if (state instanceof Pending pending) {
      if (pending.isLeasedAt(now)) {
        throw Refusal.conflict(
            "delivery_in_progress", "This delivery is being attempted. Read it again in a moment.");
      }
      if (pending.leaseUntil() == null && !now.isBefore(pending.nextAttemptAt())) {
        return Optional.empty();
      }
    }
    return Optional.of(with(attempts, waiting(now, now, policy)));
  }

  /** The sweeper is about to send a message. Empty if it is not time for one. */
  public Optional<Delivery> reminded(Instant now, DeliveryPolicy policy) {
    if (!(state instanceof Pending pending) || pending.isLeasedAt(now)) {
      return Optional.empty();
    }
    Instant due = pending.nextAttemptAt();
    Reminder reminder = requireNonNullElse(pending.reminder(), Reminder.forWait(due, due, policy));
    return now.isBefore(reminder.at())
        ? Optional.empty()
        : Optional.of(
            with(
                attempts, new Pending(due, pending.leaseUntil(), reminder.next(now, due, policy))));
  }

  /** No attempt has ended, no sender has claimed it, and the sweeper has not seen to it. */
  public boolean isUntouched() {
    return state instanceof Pending pending
        && pending.reminder() == null
        && pending.leaseUntil() == null;
  }

  public boolean isServedAt(Instant now) {
    return !(state instanceof Finished finished) || now.isBefore(finished.expiresAt());
  }

  public DeliveryStatus status() {
    if (!(state instanceof Finished)) {
      return DeliveryStatus.PENDING;
    }
    return state instanceof Delivered ? DeliveryStatus.DELIVERED : DeliveryStatus.FAILED;
  }

  public Optional<Attempt> lastAttempt() {
    return attempts.isEmpty() ? Optional.empty() : Optional.of(attempts.get(attempts.size() - 1));
  }

  public Optional<ErrorCode> lastError() {
    return state instanceof Failed failed && failed.givenUp()
        ? Optional.of(ErrorCode.ENDPOINT_UNAVAILABLE)
        : lastAttempt().map(attempt -> attempt.outcome().error());
  }

  /** Empty once it is finished. */
  public Optional<Instant> nextAttemptAt() {
    if (state instanceof Held held) {
      return Optional.of(held.nextAttemptAt());
    }
    return state instanceof Pending pending
        ? Optional.of(pending.nextAttemptAt())
        : Optional.empty();
  }

  public int attemptCount() {
    return lastAttempt().map(Attempt::number).orElse(0);
  }

  /** The state of a delivery that is known to be pending. */
  public Pending pending() {
    return (Pending) state;
  }

  private List<Attempt> historyWith(Attempt attempt) {
    return Stream.concat(attempts.stream(), Stream.of(attempt))
        .skip(attempts.size() < ATTEMPTS_KEPT ? 0 : 1)
        .toList();
  }

  private static Pending waiting(Instant now, Instant due, DeliveryPolicy policy) {
    return new Pending(due, null, Reminder.forWait(now, due, policy));
  }

  private Delivery with(List<Attempt> history, State next) {
    return new Delivery(project, id, eventId, eventType, createdAt, history, next);
  }
}
