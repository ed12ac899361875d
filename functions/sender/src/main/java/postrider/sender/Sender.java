package postrider.sender;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.DeliveryStatus;
import postrider.core.delivery.Reminder;
import postrider.core.endpoint.EndpointId;
import postrider.core.endpoint.Readiness;
import postrider.core.event.Envelope;
import postrider.runtime.Deadline;
import postrider.runtime.Metrics;
import postrider.runtime.Parallel;
import postrider.store.delivery.Parcels;
import postrider.store.delivery.Parcels.Parcel;
import postrider.store.endpoint.StoredEndpoint;
import postrider.store.queue.DeliveryMessage;
import postrider.store.queue.DeliveryQueue;

/** Decides what each message of a batch calls for, and does all of it side by side. */
@Singleton
record Sender(
    Parcels parcels,
    Attempts attempts,
    Holds holds,
    DeliveryQueue queue,
    Parallel parallel,
    Metrics metrics,
    Clock clock) {
  private static final Logger LOG = LoggerFactory.getLogger(Sender.class);

  /** A message whose delivery is due. */
  private record Due(DeliveryMessage message, Parcel parcel, StoredEndpoint endpoint) {
    EndpointId endpointId() {
      return message.delivery().endpoint();
    }
  }

  private record Plan(Due due, Readiness.Answer answer, boolean seated) {}

  /** Returns the messages that can be deleted. */
  Set<DeliveryMessage> handle(List<DeliveryMessage> messages, Deadline deadline) {
    var batch = new Batch(parcels.load(messages), deadline);
    parallel.each(grouped(messages, DeliveryMessage::project), batch::handle);
    metrics.count(List.copyOf(batch.counts));
    var handled = new HashSet<>(messages);
    handled.removeAll(batch.faulty);
    queue
        .defer(messages.stream().filter(batch.deferred::contains).toList())
        .forEach(handled::remove);
    return handled;
  }

  private static <T> List<List<T>> grouped(List<T> items, Function<T, ?> key) {
    return List.copyOf(
        items.stream()
            .collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()))
            .values());
  }

  private final class Batch {
    private final Function<DeliveryMessage, Optional<Parcel>> loaded;
    private final Deadline deadline;
    private final Set<DeliveryMessage> deferred = ConcurrentHashMap.newKeySet();
    private final Set<DeliveryMessage> faulty = ConcurrentHashMap.newKeySet();
    private final Queue<String> counts = new ConcurrentLinkedQueue<>();

    Batch(Function<DeliveryMessage, Optional<Parcel>> loaded, Deadline deadline) {
      this.loaded = loaded;
      this.deadline = deadline;
    }

    /** The messages of one project, which draw on one share. */
    void handle(List<DeliveryMessage> messages) {
      var due = new ArrayList<Due>();
      messages.forEach(
          message ->
              guard(
                  List.of(message),
                  () ->
                      loaded
                          .apply(message)
                          .flatMap(parcel -> triage(message, parcel))
                          .ifPresent(due::add)));
      try (Seating seating = holds.seating(messages.get(0).project())) {
        List<Plan> plans =
            parallel.map(grouped(due, Due::endpointId), own -> plan(own, seating)).stream()
                .flatMap(List::stream)
                .toList();
        seating.sit(
            plans.stream().filter(Plan::seated).map(plan -> plan.due().endpointId()).toList());
        parallel.each(
            plans, plan -> guard(List.of(plan.due().message()), () -> follow(plan, seating)));
      }
    }

    /** Empty for a message that is stale or early. */
    private Optional<Due> triage(DeliveryMessage message, Parcel parcel) {
      Instant now = clock.instant();
      Delivery delivery = parcel.stored().delivery();
      if (message.first()
          ? !delivery.awaitsFirstAttempt(now)
          : !delivery.awaitsAttempt(message.due(), now)) {
        return Optional.empty();
      }
      if (!message.first() && now.isBefore(message.due())) {
        // Clocks differ a little. A wait too long for one delay is the sweeper's, so hops are
        // bounded.
        if (!message.due().isAfter(now.plus(Reminder.LONGEST_DELAY))) {
          deferred.add(message);
        }
        return Optional.empty();
      }
      return Optional.of(new Due(message, parcel, parcel.endpoint().get()));
    }

    /** For the messages of one endpoint, which share its rate limit. */
    private List<Plan> plan(List<Due> due, Seating seating) {
      var plans = new ArrayList<Plan>();
      Instant now = clock.instant();
      Readiness readiness = due.get(0).endpoint().readiness();
      List<DeliveryMessage> messages = due.stream().map(Due::message).toList();
      List<Readiness.Turn> turns = messages.stream().map(DeliveryMessage::turn).toList();
      guard(
          messages,
          () -> {
            for (var answer :
                holds.answers(messages.get(0).project(), readiness, turns, seating, now)) {
              plans.add(
                  new Plan(
                      due.get(plans.size()),
                      answer,
                      answer == Readiness.Answer.SEND && readiness.isSlow(now)));
            }
          });
      return plans;
    }

    private void follow(Plan plan, Seating seating) {
      switch (plan.answer()) {
        case SEND -> attempt(plan.due(), seating);
        case PARK -> holds.park(plan.due().parcel().stored(), deadline);
        case DEFER -> deferred.add(plan.due().message());
      }
    }

    private void attempt(Due due, Seating seating) {
      Optional<Envelope> envelope = due.parcel().envelope().get();
      if (envelope.isEmpty()) {
        attempts.giveUp(due.parcel().stored()).ifPresent(failed -> counts.add("FailedDeliveries"));
        return;
      }
      attempts
          .make(due.parcel().stored(), due.endpoint(), envelope.get(), deadline, seating)
          .map(Delivery::status)
          .ifPresent(
              status -> {
                counts.add(status == DeliveryStatus.DELIVERED ? "Delivered" : "FailedAttempts");
                if (status == DeliveryStatus.FAILED) {
                  counts.add("FailedDeliveries");
                }
              });
    }

    /** A fault of ours makes these messages come again, and no others. */
    private void guard(List<DeliveryMessage> messages, Runnable work) {
      try {
        work.run();
      } catch (RuntimeException e) {
        LOG.atError()
            .setCause(e)
            .addKeyValue("project", messages.get(0).project())
            .addKeyValue("delivery", messages.get(0).delivery())
            .log("Could not handle a delivery");
        faulty.addAll(messages);
        counts.add("Faults");
      }
    }
  }
}
