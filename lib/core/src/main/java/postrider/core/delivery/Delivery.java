package postrider.core.delivery;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import postrider.core.ErrorCode;
import postrider.core.Period;
import postrider.core.Refusal;
import postrider.core.Times;
import postrider.core.delivery.State.Backlogged;
import postrider.core.delivery.State.Blocked;
import postrider.core.delivery.State.Delivered;
import postrider.core.delivery.State.Failed;
import postrider.core.delivery.State.Finished;
import postrider.core.delivery.State.Leased;
import postrider.core.delivery.State.Pulled;
import postrider.core.delivery.State.Scheduled;
import postrider.core.delivery.State.Waiting;
import postrider.core.event.Event;
import postrider.core.event.EventHeader;
import postrider.core.event.EventType;
import postrider.core.event.OrderingPosition;
import postrider.core.id.DeliveryId;
import postrider.core.id.EndpointId;
import postrider.core.id.EventId;
import postrider.core.id.ProjectId;

/**
 * One event on its way to one endpoint. Handlers load it, ask it for its next state, and save that
 * on the condition that nobody else has written in between. Most deliveries are only created,
 * claimed and attempted, so those methods come first.
 *
 * @param attempts the last 50, oldest first
 * @param givenUpWith why it was failed without an attempt; kept until another attempt ends
 * @param orderingKey its ordering group and sequence number, if its endpoint is ordered
 */
public record Delivery(
    ProjectId project,
    DeliveryId id,
    EventId eventId,
    EventType eventType,
    Instant createdAt,
    List<Attempt> attempts,
    @Nullable ErrorCode givenUpWith,
    State state,
    @Nullable String orderingKey) {
  private static final int MAX_ATTEMPTS_KEPT = 50;
  private static final Duration MIN_SLACK = Duration.ofDays(1);

  /**
   * This exceeds the longest SQS delay, so a blocked delivery waits in the table with no message.
   */
  private static final Duration MIN_BLOCKED_WAIT = Duration.ofMinutes(20);

  /** The delivery that fan-out creates. It is always dated at the event's acceptance. */
  public static Delivery fromFanOut(Event event, EndpointId endpoint, Instant due) {
    return of(event, new DeliveryId(event.key(), endpoint), event.key().acceptedAt(), due);
  }

  /** A delivery that a job makes, due at once. */
  public static Delivery of(Event event, DeliveryId id, Instant now) {
    return of(event, id, now, now);
  }

  private static Delivery of(Event event, DeliveryId id, Instant createdAt, Instant due) {
    EventHeader header = event.header();
    OrderingPosition position = header.metadata().orderingPosition();
    String orderingKey =
        position != null && id.job().isEmpty() && position.endpoints().contains(id.endpoint())
            ? position.orderingKey()
            : null;
    ProjectId project = event.project();
    var state = new Waiting(due, null);
    return new Delivery(
        project, id, header.id(), header.type(), createdAt, List.of(), null, state, orderingKey);
  }

  /** Whether a message from fan-out still has work to do. */
  public boolean awaitsFirstAttempt(Instant now) {
    return state instanceof Scheduled scheduled
        && attempts.isEmpty()
        && !scheduled.isLeasedAt(now)
        && !now.isBefore(scheduled.dueAt());
  }

  /** Whether a message for the attempt at {@code due} still has work to do. */
  public boolean awaitsAttempt(Instant due, Instant now) {
    return state instanceof Scheduled scheduled
        && scheduled.dueAt().equals(due)
        && !scheduled.isLeasedAt(now);
  }

  /** A sender takes the lease. Nothing is counted yet, so a crash uses up no attempt. */
  public Delivery claimed(Instant now, DeliveryPolicy policy) {
    Scheduled scheduled = scheduled();
    if (scheduled.isLeasedAt(now) || now.isBefore(scheduled.dueAt())) {
      throw new IllegalStateException(id + " is leased or not yet due");
    }
    Instant leaseUntil = now.plus(policy.lease());
    Reminder reminder = scheduled.reminder();
    if (reminder != null && reminder.sent() > 1) {
      // The reminder interval has grown. If this sender dies, the sweeper must not wait that long.
      reminder = new Reminder(leaseUntil, reminder.sent());
    }
    return with(new Leased(scheduled.dueAt(), leaseUntil, reminder));
  }

  /** Records an attempt. The delivery is then delivered, failed, or waiting for another. */
  public Delivery attempted(
      Attempt attempt, Duration retryAfter, DeliveryPolicy policy, RandomGenerator random) {
    Instant now = attempt.endedAt();

    ErrorCode error = attempt.outcome().error();
    if (error == null) {
      return after(attempt, new Delivered(now, now.plus(policy.retention())));
    }
    State failed = new Failed(now, now.plus(policy.retention()));
    if (!error.isRetried()) {
      return after(attempt, failed);
    }
    Optional<Duration> wait = policy.schedule().after(attempt.number(), retryAfter, random);
    return after(attempt, wait.isPresent() ? waiting(now, now.plus(wait.get()), policy) : failed);
  }

  /** Fails the delivery without an attempt. */
  public Delivery givenUp(ErrorCode cause, Instant now, DeliveryPolicy policy) {
    return with(attempts, cause, new Failed(now, now.plus(policy.retention())));
  }

  /**
   * Fails the delivery because its event was erased or its endpoint deleted. Returns empty if it is
   * finished and blocks no other, or if an attempt in flight will record its own outcome.
   */
  public Optional<Delivery> aborted(ErrorCode cause, Instant now, DeliveryPolicy policy) {
    return (state instanceof Finished && !isInGroupAt(now)) || state.isLeasedAt(now)
        ? Optional.empty()
        : Optional.of(givenUp(cause, now, policy));
  }

  // The endpoint's backlog, and pulling from it

  /** Moves the delivery to the backlog. An unacknowledged pull counts as a failed attempt. */
  public Delivery backlogged() {
    var backlogged = new Backlogged(scheduled().dueAt());
    if (state instanceof Pulled pulled) {
      Outcome timeout =
          Outcome.failed(
              ErrorCode.TIMEOUT, "It was pulled, and not acknowledged within its lease.");
      return after(pull(pulled.at(), pulled.dueAt(), timeout), backlogged);
    }
    return with(backlogged);
  }

  /** Releases the delivery from the backlog. Returns empty unless it is backlogged. */
  public Optional<Delivery> released(Instant now, DeliveryPolicy policy) {
    return state instanceof Backlogged backlogged
        ? Optional.of(
            with(new Waiting(backlogged.nextAttemptAt(), Reminder.forWait(now, now, policy))))
        : Optional.empty();
  }

  /**
   * Fails the delivery if it has been backlogged for longer than the retention. Otherwise empty.
   */
  public Optional<Delivery> backloggedTooLong(Instant now, DeliveryPolicy policy) {
    return state instanceof Backlogged backlogged
            && now.isAfter(backlogged.nextAttemptAt().plus(policy.retention()))
        ? Optional.of(givenUp(ErrorCode.ENDPOINT_UNAVAILABLE, now, policy))
        : Optional.empty();
  }

  /** A failed circuit breaker probe is listed as an attempt, but never ends the delivery. */
  public Delivery probeFailed(Attempt attempt) {
    return after(attempt, backlogged().state);
  }

  /** Leases the delivery to a puller. Returns empty unless it is backlogged. */
  public Optional<Delivery> pulled(Instant now, Duration lease, DeliveryPolicy policy) {
    Instant end = now.plus(lease);
    return state instanceof Backlogged
        ? Optional.of(with(new Pulled(now, end, Reminder.forWait(now, end, policy))))
        : Optional.empty();
  }

  /**
   * Marks a pulled delivery as delivered, even after its lease, because the puller has processed
   * it. Returns empty if it is already settled.
   */
  public Optional<Delivery> acknowledged(Instant now, DeliveryPolicy policy) {
    if (isSettled()) {
      return Optional.empty();
    }
    if (!(state instanceof Pulled) && attempts.isEmpty()) {
      throw Refusal.conflict("not_pulled", "The delivery " + id + " has never been pulled.");
    }
    Instant start = state instanceof Pulled pulled ? pulled.at() : now;
    Attempt success = pull(start, now, new Outcome(null, null, null));
    return Optional.of(after(success, new Delivered(now, now.plus(policy.retention()))));
  }

  private Attempt pull(Instant start, Instant end, Outcome outcome) {
    Duration duration = Duration.between(start, Times.later(start, end));
    return new Attempt(attemptCount() + 1, start, duration, outcome, false, null);
  }

  // Ordering groups

  /**
   * Blocks the delivery behind another of its ordering group. It is checked again after as long as
   * it has already waited, but after a day at most.
   */
  public Delivery blocked(Instant now, DeliveryPolicy policy) {
    Instant doubled = now.plus(Duration.between(createdAt, now));
    Instant checkAt =
        Times.earlier(
            Times.later(now.plus(MIN_BLOCKED_WAIT), doubled), now.plus(Duration.ofDays(1)));
    return with(new Blocked(checkAt, Reminder.forWait(now, checkAt, policy)));
  }

  /**
   * Skips a blocked delivery that is older than the retry schedule plus twice the retention. That
   * leaves time for one delivery ahead of it to fail and expire. Otherwise a dead receiver's events
   * would be kept without end.
   *
   * @param head the head of its group, which may have failed under a longer retention than today's
   */
  public Optional<Delivery> blockedTooLong(
      Optional<Delivery> head, Instant now, DeliveryPolicy policy) {
    Duration retention = policy.retention();
    if (head.map(Delivery::state).orElse(state) instanceof Failed failed) {
      retention =
          Collections.max(List.of(retention, Duration.between(failed.at(), failed.expiresAt())));
    }
    Duration limit = policy.schedule().total().plus(retention.multipliedBy(2));
    return isBlocked() && now.isAfter(createdAt.plus(limit))
        ? Optional.of(givenUp(ErrorCode.SKIPPED, now, policy))
        : Optional.empty();
  }

  /** Empty if it is not blocked. */
  public Optional<Delivery> unblocked(Instant now, DeliveryPolicy policy) {
    return isBlocked() ? Optional.of(with(waiting(now, now, policy))) : Optional.empty();
  }

  public boolean isBlocked() {
    return state instanceof Blocked;
  }

  /** Whether later deliveries of its ordering group wait for this one. */
  public boolean isInGroupAt(Instant now) {
    return orderingKey != null && !isSettled() && isServedAt(now);
  }

  /** Whether the delivery can never be attempted again. */
  public boolean isSettled() {
    return state instanceof Delivered || (givenUpWith != null && givenUpWith.isFinal());
  }

  // Users' requests, which can be refused

  /** Makes an attempt due now, and keeps the retry schedule. Empty if one is due anyway. */
  public Optional<Delivery> retried(Instant now, DeliveryPolicy policy) {
    if (state instanceof Delivered) {
      throw Refusal.conflict(
          "already_delivered", "This delivery has been delivered, so there is nothing to retry.");
    }
    if (givenUpWith != null && givenUpWith.isFinal()) {
      throw beyondRetry(givenUpWith);
    }
    requireIdle(now);
    boolean isDue =
        state instanceof Scheduled scheduled
            && !(scheduled instanceof Leased)
            && !now.isBefore(scheduled.dueAt());
    return isDue || state instanceof Backlogged || isBlocked()
        ? Optional.empty()
        : Optional.of(with(waiting(now, now, policy)));
  }

  public static Refusal beyondRetry(ErrorCode cause) {
    return Refusal.conflict(
        cause.code(),
        switch (cause) {
          case ENDPOINT_DELETED ->
              "This delivery's endpoint has been deleted. Replay its event to another.";
          case SKIPPED ->
              "This delivery has been skipped. Its event can be sent again, out of order.";
          case EVENT_ERASED ->
              "This delivery's event has been erased, so there is nothing to send.";
          default ->
              "This delivery's event has expired, so there is nothing to send. Publish it again.";
        });
  }

  /** Gives the delivery up so that the rest of its group can go. Returns empty if it is settled. */
  public Optional<Delivery> skipped(Instant now, DeliveryPolicy policy) {
    if (state instanceof Delivered) {
      throw Refusal.conflict(
          "already_delivered", "This delivery has been delivered, so there is nothing to skip.");
    }
    if (orderingKey == null) {
      throw Refusal.conflict(
          "not_ordered", "This delivery is in no ordering group, so nothing waits for it.");
    }
    requireIdle(now);
    return isSettled() ? Optional.empty() : Optional.of(givenUp(ErrorCode.SKIPPED, now, policy));
  }

  private void requireIdle(Instant now) {
    if (state.isLeasedAt(now) || (state instanceof Pulled pulled && now.isBefore(pulled.dueAt()))) {
      throw Refusal.conflict(
          "delivery_in_progress", "This delivery is being attempted. Read it again in a moment.");
    }
  }

  // The sweeper and the jobs

  /** Records that the sweeper is about to send a message. Returns empty if no reminder is due. */
  public Optional<Delivery> reminded(Instant now, DeliveryPolicy policy) {
    if (!(state instanceof Scheduled scheduled) || scheduled.isLeasedAt(now)) {
      return Optional.empty();
    }
    Instant due = scheduled.dueAt();
    Reminder reminder =
        requireNonNullElse(scheduled.reminder(), Reminder.forWait(due, due, policy));
    return now.isBefore(reminder.at())
        ? Optional.empty()
        : Optional.of(with(scheduled.withReminder(reminder.next(now, due, policy))));
  }

  /** Whether it has had no attempt, no lease and no reminder from the sweeper. */
  public boolean isUntouched() {
    return state instanceof Waiting waiting && waiting.reminder() == null;
  }

  /** Whether its first lease has expired, and nobody has written the delivery since. */
  public boolean isAbandonedAt(Instant now) {
    return state instanceof Leased leased && leased.reminder() == null && !leased.isLeasedAt(now);
  }

  /** Whether it has failed, and was unfinished at some time in the period. */
  public boolean failedAfterLivingIn(Period period) {
    return state instanceof Failed failed
        && createdAt.isBefore(period.until())
        && !failed.at().isBefore(period.since());
  }

  /**
   * How long the event's row must be kept. A pending delivery is written again at its reminder, and
   * the slack covers an outage until then.
   */
  public Instant needsEventUntil(DeliveryPolicy policy) {
    if (state instanceof Finished finished) {
      return finished.expiresAt();
    }
    if (state instanceof Backlogged backlogged) {
      return backlogged.nextAttemptAt().plus(policy.retention()).plus(MIN_SLACK);
    }
    Instant due = scheduled().dueAt();
    Reminder reminder = scheduled().reminder();
    Instant nextWrite = reminder == null ? due : Times.later(due, reminder.at());
    return Times.later(nextWrite.plus(policy.retention()), nextWrite.plus(MIN_SLACK));
  }

  // What the state means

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
    return givenUpWith != null
        ? Optional.of(givenUpWith)
        : lastAttempt().map(attempt -> attempt.outcome().error());
  }

  /** Empty once it is finished, and while it is blocked. */
  public Optional<Instant> nextAttemptAt() {
    if (state instanceof Backlogged backlogged) {
      return Optional.of(backlogged.nextAttemptAt());
    }
    return state instanceof Scheduled scheduled && !isBlocked()
        ? Optional.of(scheduled.dueAt())
        : Optional.empty();
  }

  public int attemptCount() {
    return lastAttempt().map(Attempt::number).orElse(0);
  }

  /** The state of a delivery that is known to be neither finished nor backlogged. */
  public Scheduled scheduled() {
    return (Scheduled) state;
  }

  // Copies

  private Delivery after(Attempt attempt, State next) {
    List<Attempt> history =
        Stream.concat(attempts.stream(), Stream.of(attempt))
            .skip(attempts.size() < MAX_ATTEMPTS_KEPT ? 0 : 1)
            .toList();
    return with(history, null, next);
  }

  private static Waiting waiting(Instant now, Instant due, DeliveryPolicy policy) {
    return new Waiting(due, Reminder.forWait(now, due, policy));
  }

  private Delivery with(State next) {
    return with(attempts, givenUpWith, next);
  }

  private Delivery with(List<Attempt> history, @Nullable ErrorCode cause, State next) {
    return new Delivery(
        project, id, eventId, eventType, createdAt, history, cause, next, orderingKey);
  }
}
