package postrider.service.ordering;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.delivery.DeliveryStatus;
import postrider.core.delivery.ServiceEvents;
import postrider.core.delivery.Transition;
import postrider.core.event.Envelope;
import postrider.core.id.DeliveryId;
import postrider.service.ServiceEventStore;
import postrider.service.delivery.Transitions;
import postrider.service.endpoint.HealthTracker;
import postrider.store.Contention;
import postrider.store.Transactions;
import postrider.store.delivery.DeliveryStore;
import postrider.store.delivery.StoredDelivery;
import postrider.store.deployment.RestoreState;
import postrider.store.ordering.OrderingGroups;

/**
 * Lets the deliveries of an ordering group go one at a time. Whoever blocks a delivery, or removes
 * one from its group, advances the group afterwards. So if two writers race, one of them sees what
 * the other wrote.
 */
@Singleton
public record Sequencer(
    OrderingGroups groups,
    DeliveryStore store,
    Transitions transitions,
    ServiceEventStore serviceEvents,
    Transactions transactions,
    HealthTracker health,
    RestoreState restore,
    DeliveryPolicy policy,
    Clock clock,
    RandomGenerator random) {
  private static final int MAX_ROUNDS = 100;

  /** What a blocked delivery waits for: the one just ahead of it, and the first of its group. */
  public record Wait(DeliveryId ahead, DeliveryId first) {}

  /** The delivery of a group that may be sent now. It may have no row yet. */
  private record Head(DeliveryId id, Optional<Delivery> delivery) {}

  /**
   * Returns whether a due delivery may be sent now. If not, it is blocked until it becomes the
   * head, or skipped if it has waited too long.
   */
  public boolean admits(StoredDelivery read) {
    Delivery delivery = read.delivery();
    if (!mayWait(delivery)) {
      return true;
    }
    Optional<Head> ahead = advance(delivery).filter(head -> !head.id().equals(delivery.id()));
    if (ahead.isEmpty() || !groups.has(delivery)) {
      return true;
    }
    Instant now = clock.instant();
    Transition next =
        delivery
            .blockedTooLong(ahead.get().delivery(), now, policy)
            .map(Transition::failedWithServiceEvent)
            .orElseGet(() -> Transition.to(delivery.blocked(now, policy)));
    transitions.perform(read, next).ifPresent(saved -> advanceGroup(saved.delivery()));
    ahead.get().delivery().ifPresent(health::checkBlocking);
    return false;
  }

  /** Saves a delivery's end, and tells its group. Returns false if another writer came first. */
  public boolean finish(StoredDelivery read, Delivery next) {
    Optional<StoredDelivery> written = transitions.perform(read, Transition.to(next));
    written.ifPresent(any -> saved(next));
    return written.isPresent();
  }

  /** A settled delivery lets its group go on. A failure that can be retried keeps blocking it. */
  public void saved(Delivery delivery) {
    if (delivery.isSettled()) {
      advanceGroup(delivery);
    } else {
      health.checkBlocking(delivery);
    }
  }

  /** Advances the delivery's ordering group, if it has one. Doing so again does no harm. */
  public void advanceGroup(Delivery delivery) {
    if (delivery.orderingKey() == null) {
      return;
    }
    if (delivery.isSettled()) {
      groups.remove(delivery);
      groups
          .first(delivery)
          .filter(first -> first.id().equals(delivery.id()))
          .ifPresent(groups::clearHead);
    }
    var unused = advance(delivery);
  }

  public Optional<Wait> waitOf(Delivery delivery) {
    if (!mayWait(delivery) || delivery.status() != DeliveryStatus.PENDING) {
      return Optional.empty();
    }
    return groups
        .first(delivery)
        .map(OrderingGroups.Entry::id)
        .filter(first -> !first.equals(delivery.id()))
        .flatMap(first -> groups.before(delivery).map(ahead -> new Wait(ahead.id(), first)));
  }

  /** A delivery that has been attempted is already the head. */
  private static boolean mayWait(Delivery delivery) {
    return delivery.orderingKey() != null && delivery.attempts().isEmpty();
  }

  /**
   * Removes finished and expired deliveries from the start of the group, and makes the next one the
   * head.
   */
  private Optional<Head> advance(Delivery of) {
    for (int round = 0; round < MAX_ROUNDS; round++) {
      Optional<OrderingGroups.Entry> first = groups.first(of);
      if (first.isEmpty()) {
        return Optional.empty();
      }
      OrderingGroups.Entry entry = first.get();
      // Set the head before reading its delivery. Anyone who finishes that delivery in between then
      // sees the head and clears it.
      if (entry.isHead() || groups.makeHead(entry)) {
        Instant now = clock.instant();
        Optional<StoredDelivery> found = store.find(entry.project(), entry.id());
        if (!found
            .map(one -> one.delivery().isInGroupAt(now))
            .orElseGet(() -> now.isBefore(entry.rememberedUntil()) || restore.isUnderWay())) {
          remove(entry, found.filter(one -> one.delivery().isSettled()).isPresent(), now);
        } else if (found.map(one -> wake(one, now)).orElse(true)) {
          return Optional.of(new Head(entry.id(), found.map(StoredDelivery::delivery)));
        }
      }
    }
    throw new Contention();
  }

  /** A delivery that is not settled has expired unsent. One service event reports that gap. */
  private void remove(OrderingGroups.Entry entry, boolean settled, Instant now) {
    if (settled) {
      groups.remove(entry);
      return;
    }
    Optional<DeliveryId> next = groups.behind(entry.project(), entry.id(), entry.orderingKey());
    Envelope gap = ServiceEvents.expired(entry.id(), next, now, random);
    transactions.commit(List.of(groups.leaving(entry), serviceEvents.adding(entry.project(), gap)));
    groups.clearHead(entry);
  }

  /** Returns false if somebody else wrote the delivery first. */
  private boolean wake(StoredDelivery read, Instant now) {
    return read.delivery()
        .unblocked(now, policy)
        .map(next -> transitions.perform(read, Transition.to(next)).isPresent())
        .orElse(true);
  }
}
