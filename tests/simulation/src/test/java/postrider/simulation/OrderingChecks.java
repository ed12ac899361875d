package postrider.simulation;

import java.util.List;
import java.util.Optional;

/** The promises of an ordered endpoint, from the publishers' and the receiver's side. */
record OrderingChecks(Fate fate, Model model) {
  /** It is about to be sent, or has been pulled. */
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
              Optional<KnownDelivery> rival =
                  other.deliveriesTo(delivery.endpoint, false).findAny();
              boolean ahead =
                  other.accepted.end() < event.accepted.start()
                      || (other.accepted.start() == event.accepted.start()
                          && other.number < event.number);
              if (ahead && endpoint.mustGet(other) && fate.now() < other.storedAt + Fate.DAY) {
                fate.check(
                    rival.isPresent(),
                    "no delivery overtakes one that has no row yet",
                    delivery + " and " + other);
              }
              rival
                  .filter(one -> ahead && one.failedInGroup && !holdsUp(one))
                  .ifPresent(this::checkGap);
              if (rival
                  .filter(one -> isInGroup(one) && holdsUp(one) && (ahead || one.wasHead))
                  .isPresent()) {
                fate.check(
                    false,
                    "no delivery is attempted before the one ahead has succeeded or been skipped",
                    delivery + " and " + other);
              }
            });
    delivery.wasHead = true;
  }

  private void checkGap(KnownDelivery expired) {
    fate.reached.add(Feature.GAP_ANNOUNCED);
    fate.check(
        model.announcements("webhook_delivery.expired", expired) == 1,
        "a gap is announced once, before its line goes on",
        expired);
  }

  /**
   * Once the queues are empty. A blocked delivery looks by itself in the end, which would hide that
   * nobody has moved its line on.
   */
  void checkFlow(KnownDelivery delivery, long calmSince) {
    if (delivery.row.text("blocked").isEmpty() || isHeldUp(delivery)) {
      return;
    }
    KnownEndpoint endpoint = model.endpointWith(delivery.endpoint).findAny().orElse(null);
    List<Optional<KnownDelivery>> line =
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
    // It may wait for one that has no row, or has failed and expired.
    boolean clear =
        line.stream()
            .allMatch(
                one ->
                    one.filter(own -> !own.hasFailed() || own.isSkipped() || own.isAborted())
                        .isPresent());
    boolean moved =
        delivery.waitingSince > calmSince
            || line.stream()
                .flatMap(Optional::stream)
                .anyMatch(
                    one ->
                        isInGroup(one)
                            && one.deliveredAt > calmSince
                            && one.deliveredAt <= fate.now());
    fate.check(!clear || !moved, "a line goes on as soon as none is ahead", delivery);
  }

  /** Whether it rightly waits: some other of its line has failed, or cannot be sent. */
  boolean isHeldUp(KnownDelivery delivery) {
    return !delivery.row.text("blocked").isEmpty()
        && model
            .eventsOf(delivery.event.project)
            .filter(other -> other.resource.equals(delivery.event.resource))
            .flatMap(other -> other.deliveriesTo(delivery.endpoint, false))
            .anyMatch(one -> isInGroup(one) && holdsUp(one) && one.row.text("blocked").isEmpty());
  }

  boolean holdsUp(KnownDelivery delivery) {
    return delivery.isUnfinished()
        || (delivery.hasFailed()
            && !delivery.isAborted()
            && !delivery.isSkipped()
            && fate.now() < delivery.row.number("exp"));
  }

  /** A delivery that fan-out owed. One that only a replay or a person has made takes no place. */
  boolean isInGroup(KnownDelivery delivery) {
    KnownEvent event = delivery.event;
    boolean placed = !delivery.row.text("place").isEmpty();
    model
        .endpointWith(delivery.endpoint)
        .filter(endpoint -> delivery.row.exists() && !delivery.sentAgain && endpoint.mustGet(event))
        .filter(endpoint -> !event.wasErasedOnArrival())
        .forEach(
            endpoint ->
                fate.check(
                    placed == (endpoint.ordered && !event.resource.isEmpty()),
                    "each event with a resource has a place at an ordered endpoint",
                    delivery));
    return placed && model.endpointWith(delivery.endpoint).findAny().isPresent();
  }
}
