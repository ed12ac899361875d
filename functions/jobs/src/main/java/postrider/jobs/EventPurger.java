package postrider.jobs;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import postrider.core.ErrorCode;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.delivery.DeliveryStatus;
import postrider.core.delivery.Transition;
import postrider.core.id.EventKey;
import postrider.core.id.ProjectId;
import postrider.service.delivery.Transitions;
import postrider.service.ordering.Sequencer;
import postrider.store.delivery.DeliveryStore;
import postrider.store.delivery.ResponseBodies;
import postrider.store.delivery.StoredDelivery;

/** Removes what is left of an erased event outside its own row. */
@Singleton
record EventPurger(
    DeliveryStore deliveries,
    ResponseBodies replies,
    Transitions transitions,
    Sequencer sequencer,
    DeliveryPolicy policy,
    Clock clock) {
  /**
   * Fails the event's pending deliveries, and deletes its captured replies. Returns how many rows
   * it tried to write. The purge is finished if that is below the budget.
   */
  int purge(ProjectId project, EventKey event, int budget) {
    return purge(project, event, deliveries.of(project, event), budget);
  }

  /** Does the same for a caller that has just read all the event's deliveries. */
  int purge(ProjectId project, EventKey event, List<StoredDelivery> all, int budget) {
    Function<Delivery, Optional<Transition>> abort =
        one ->
            one.aborted(ErrorCode.EVENT_ERASED, clock.instant(), policy)
                .map(one.status() == DeliveryStatus.FAILED ? Transition::quiet : Transition::to);
    List<StoredDelivery> pending =
        all.stream()
            .filter(stored -> abort.apply(stored.delivery()).isPresent())
            .limit(budget)
            .toList();
    // This includes deliveries that an earlier step aborted, because that step may have died before
    // it advanced their groups.
    Stream.concat(
            transitions.performAll(pending, abort).saved().stream(),
            all.stream()
                .map(StoredDelivery::delivery)
                .filter(one -> one.givenUpWith() == ErrorCode.EVENT_ERASED))
        .forEach(sequencer::advanceGroup);
    int written = pending.size();
    // A page of large rows can end early.
    for (int deleted = 1; deleted > 0 && written < budget; written += deleted) {
      deleted = replies.forget(project, event, budget - written);
    }
    return written;
  }
}
