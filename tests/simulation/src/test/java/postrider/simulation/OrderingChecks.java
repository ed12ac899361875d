package postrider.simulation;

import static postrider.simulation.SimulationContext.DAY;

import java.util.List;
import java.util.Optional;

/** Checks the promises of an ordered endpoint, as publishers and the receiver see them. */
record OrderingChecks(SimulationContext sim, Model model) {
  /** Is called when the delivery is about to be sent, or has been pulled. */
  void checkIsHead(KnownDelivery delivery) {
    if (!isInGroup(delivery)) {
      return;
    }
    KnownEvent event = delivery.event;
    KnownEndpoint endpoint = model.endpointWith(delivery.endpoint).findAny().orElseThrow();
    model
        .eventsOf(event.project)
        .filter(other -> other != event && other.resource.equals(event.resource))
        .filter(other -> !other.wasErasedOnArrival())
        .forEach(
            other -> {
              Optional<KnownDelivery> otherDelivery =
                  other.deliveriesTo(delivery.endpoint, false).findAny();
              boolean ahead =
                  other.accepted.end() < event.accepted.start()
                      || (other.accepted.start() == event.accepted.start()
                          && other.number < event.number);
              if (ahead && endpoint.mustGet(other) && sim.now() < other.storedAt + DAY) {
                sim.check(
                    otherDelivery.isPresent(),
                    "no delivery overtakes one that has no row yet",
                    delivery + " and " + other);
              }
              otherDelivery
                  .filter(one -> ahead && one.failedInGroup && !blocksGroup(one))
                  .ifPresent(this::checkGap);
              if (otherDelivery
                  .filter(one -> isInGroup(one) && blocksGroup(one) && (ahead || one.wasHead))
                  .isPresent()) {
                sim.check(
                    false,
                    "no delivery is attempted before the one ahead has succeeded or been skipped",
                    delivery + " and " + other);
              }
            });
    delivery.wasHead = true;
  }

  private void checkGap(KnownDelivery expired) {
    sim.reached.add(RarePath.GAP_REPORTED);
    sim.check(
        model.countServiceEvents("webhook_delivery.expired", expired) == 1,
        "a gap gets one service event, before its ordering group goes on",
        expired);
  }

  /**
   * Runs once the queues are empty. A blocked delivery eventually checks its group by itself, which
   * would hide that nothing advanced the group.
   */
  void checkGroupAdvances(KnownDelivery delivery, long faultsOffSince) {
    if (delivery.row.text("blocked").isEmpty() || isRightlyBlocked(delivery)) {
      return;
    }
    KnownEndpoint endpoint = model.endpointWith(delivery.endpoint).findAny().orElse(null);
    List<Optional<KnownDelivery>> group =
        model
            .eventsOf(delivery.event.project)
            .filter(
                other ->
                    endpoint != null
                        && other.resource.equals(delivery.event.resource)
                        && endpoint.mayGet(other))
            .map(
                other ->
                    other
                        .deliveriesTo(delivery.endpoint, false)
                        .filter(one -> one.row.exists())
                        .findAny())
            .toList();
    // It may wait for a delivery that has no row, or that has failed and expired.
    boolean clear =
        group.stream()
            .allMatch(
                one ->
                    one.filter(own -> !own.hasFailed() || own.isSkipped() || own.isAborted())
                        .isPresent());
    boolean moved =
        delivery.waitingSince > faultsOffSince
            || group.stream()
                .flatMap(Optional::stream)
                .anyMatch(
                    one ->
                        isInGroup(one)
                            && one.deliveredAt > faultsOffSince
                            && one.deliveredAt <= sim.now());
    sim.check(!clear || !moved, "an ordering group goes on as soon as nothing blocks it", delivery);
  }

  /**
   * Whether it rightly waits, because another delivery of its ordering group has failed or cannot
   * be sent.
   */
  boolean isRightlyBlocked(KnownDelivery delivery) {
    return !delivery.row.text("blocked").isEmpty()
        && model
            .eventsOf(delivery.event.project)
            .filter(other -> other.resource.equals(delivery.event.resource))
            .flatMap(other -> other.deliveriesTo(delivery.endpoint, false))
            .anyMatch(
                one -> isInGroup(one) && blocksGroup(one) && one.row.text("blocked").isEmpty());
  }

  boolean blocksGroup(KnownDelivery delivery) {
    return delivery.isUnfinished()
        || (delivery.hasFailed()
            && !delivery.isAborted()
            && !delivery.isSkipped()
            && sim.now() < delivery.row.number("exp"));
  }

  /**
   * Only a delivery that fan-out had to create is in an ordering group. One that only a replay or a
   * user made is not.
   */
  boolean isInGroup(KnownDelivery delivery) {
    KnownEvent event = delivery.event;
    boolean hasOrderingKey = !delivery.row.text("place").isEmpty();
    model
        .endpointWith(delivery.endpoint)
        .filter(endpoint -> delivery.row.exists() && !delivery.sentAgain && endpoint.mustGet(event))
        .filter(endpoint -> !event.wasErasedOnArrival())
        .forEach(
            endpoint ->
                sim.check(
                    hasOrderingKey == (endpoint.ordered && !event.resource.isEmpty()),
                    "each event with a resource has a sequence number at an ordered endpoint",
                    delivery));
    return hasOrderingKey && model.endpointWith(delivery.endpoint).findAny().isPresent();
  }
}
