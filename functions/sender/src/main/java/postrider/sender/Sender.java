package postrider.sender;

import static postrider.sender.DueDelivery.messagesOf;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.function.Consumer;
import postrider.core.ErrorCode;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.Reminder;
import postrider.runtime.Deadline;
import postrider.runtime.Metrics;
import postrider.runtime.Parallel;
import postrider.service.ordering.Sequencer;
import postrider.store.delivery.DeliveryLoader;
import postrider.store.delivery.DeliveryLoader.DeliveryContext;
import postrider.store.queue.DeliveryMessage;
import postrider.store.queue.DeliveryQueue;

/** Decides what to do with each message of a batch. Projects do not wait for each other. */
@Singleton
record Sender(
    DeliveryLoader loader,
    Attempts attempts,
    Outcomes outcomes,
    Admission admission,
    Sequencer sequencer,
    DeliveryQueue queue,
    Parallel parallel,
    Metrics metrics,
    Clock clock) {

  /** Returns the messages that met a fault of ours. The others can be deleted. */
  Set<DeliveryMessage> handle(List<DeliveryMessage> messages, Deadline deadline) {
    var batch = new Batch(deadline);
    var loaded = loader.load(messages);
    var due = new ArrayList<DueDelivery>();
    var early = new ArrayList<DeliveryMessage>();
    for (DeliveryMessage message : messages) {
      // A delivery is handled once, even if several messages name it.
      if (due.stream().noneMatch(one -> one.delivery().id().equals(message.delivery()))) {
        Consumer<DeliveryContext> triage = read -> triage(message, read, early).ifPresent(due::add);
        batch.guard(message, () -> loaded.apply(message).ifPresent(triage));
      }
    }

    var work = new ArrayList<Runnable>();
    if (!early.isEmpty()) {
      work.add(() -> batch.guard(early, () -> requeue(early, batch)));
    }
    var wanted = new ArrayList<DueDelivery>();
    for (DueDelivery one : due) {
      ErrorCode cause = one.abortCause();
      if (cause == null) {
        wanted.add(one);
      } else {
        work.add(
            () -> batch.guard(one.message(), () -> outcomes.giveUp(one.stored(), cause, batch)));
      }
    }
    for (List<DueDelivery> ofProject : Parallel.groups(wanted, one -> one.delivery().project())) {
      work.add(() -> batch.guard(messagesOf(ofProject), () -> handleProject(ofProject, batch)));
    }
    parallel.each(work, Runnable::run);

    outcomes.trackHealth(batch);
    metrics.count(batch.metricNames);
    return batch.faulty;
  }

  /**
   * Returns empty for a message that is stale or early. An early one is added to {@code early} if
   * it should be requeued.
   */
  private Optional<DueDelivery> triage(
      DeliveryMessage message, DeliveryContext read, List<DeliveryMessage> early) {
    Instant now = clock.instant();
    Delivery delivery = read.stored().delivery();
    if (message.first()
        ? !delivery.awaitsFirstAttempt(now)
        : !delivery.awaitsAttempt(message.due(), now)) {
      // The last sender of this message may have died before it advanced the ordering group.
      sequencer.advanceGroup(delivery);
      return Optional.empty();
    }
    if (!message.first() && now.isBefore(message.due())) {
      // Clocks differ a little, so the message is requeued. A wait that is too long for one delay
      // is left to the sweeper, which limits the number of requeues.
      if (!message.due().isAfter(now.plus(Reminder.MAX_DELAY))) {
        early.add(message);
      }
      return Optional.empty();
    }
    return Optional.of(DueDelivery.of(message, read));
  }

  /** Handles the deliveries of one project together, because they share its tenant limits. */
  private void handleProject(List<DueDelivery> due, Batch batch) {
    List<DueDelivery> unblocked = withoutBlocked(due, batch);
    try (BatchPermits permits = admission.batchPermits(due.get(0).delivery().project())) {
      parallel.each(
          admission.decide(unblocked, permits, batch),
          group -> batch.guard(messagesOf(group.due()), () -> carryOut(group, permits, batch)));
    }
  }

  /** Leaves out the deliveries that must wait behind another of their ordering group. */
  private List<DueDelivery> withoutBlocked(List<DueDelivery> due, Batch batch) {
    List<DueDelivery> ordered =
        due.stream().filter(one -> one.delivery().orderingKey() != null).toList();
    // A delivery counts as blocked until it is admitted, so a fault leaves it out too.
    Set<DeliveryMessage> blocked = new CopyOnWriteArraySet<>(messagesOf(ordered));
    Consumer<DueDelivery> admit =
        one -> {
          if (sequencer.admits(one.stored())) {
            blocked.remove(one.message());
          }
        };
    parallel.each(ordered, one -> batch.guard(one.message(), () -> admit.accept(one)));
    return due.stream().filter(one -> !blocked.contains(one.message())).toList();
  }

  private void carryOut(Admission.Group group, BatchPermits permits, Batch batch) {
    switch (group.decision()) {
      case SEND -> attempts.make(group.due(), permits, batch);
      case BACKLOG -> admission.backlog(group.due(), batch);
      case REQUEUE -> requeue(messagesOf(group.due()), batch);
    }
  }

  private void requeue(List<DeliveryMessage> messages, Batch batch) {
    batch.faulty.addAll(queue.requeue(messages));
  }
}
