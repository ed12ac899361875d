package postrider.sender;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import postrider.core.admission.AdmissionPolicy;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.Reminder;
import postrider.core.delivery.Source;
import postrider.runtime.Deadline;
import postrider.runtime.Metrics;
import postrider.runtime.Parallel;
import postrider.service.endpoint.HealthTracker;
import postrider.service.ordering.Sequencer;
import postrider.store.delivery.DeliveryLoader;
import postrider.store.delivery.DeliveryLoader.DeliveryContext;
import postrider.store.queue.DeliveryMessage;
import postrider.store.queue.DeliveryQueue;

/**
 * Decides what to do with each message of a batch. Projects are handled in parallel, so that none
 * waits for another.
 */
@Singleton
record Sender(
    DeliveryLoader loader,
    Attempts attempts,
    Outcomes outcomes,
    HealthTracker health,
    Admission admission,
    Sequencer sequencer,
    DeliveryQueue queue,
    Parallel parallel,
    Metrics metrics,
    Clock clock) {

  private record Plan(DueDelivery due, AdmissionPolicy.Decision decision, boolean slow) {}

  /** Returns the messages that can be deleted. */
  Set<DeliveryMessage> handle(List<DeliveryMessage> messages, Deadline deadline) {
    var report = new BatchReport();
    var loaded = loader.load(messages);
    var due = new ArrayList<DueDelivery>();
    var early = new ArrayList<DeliveryMessage>();
    for (DeliveryMessage message : messages) {
      // A delivery is handled once, even if several messages name it.
      if (due.stream().noneMatch(one -> one.message().delivery().equals(message.delivery()))) {
        report.guard(
            message,
            () ->
                loaded
                    .apply(message)
                    .flatMap(context -> triage(message, context, early))
                    .ifPresent(due::add));
      }
    }
    var work = new ArrayList<Runnable>();
    addGuarded(work, early, report, () -> requeue(early, report));
    for (DueDelivery one : due) {
      one.aborted()
          .ifPresent(
              cause ->
                  addGuarded(
                      work,
                      List.of(one.message()),
                      report,
                      () -> outcomes.giveUp(one.context().stored(), cause, report)));
    }
    grouped(
            due.stream().filter(one -> one.aborted().isEmpty()).toList(),
            one -> one.message().project())
        .forEach(
            ofProject ->
                addGuarded(
                    work,
                    messagesOf(ofProject),
                    report,
                    () -> handleProject(ofProject, report, deadline)));
    parallel.each(work, Runnable::run);
    trackHealth(List.copyOf(report.attempts));
    metrics.count(List.copyOf(report.metricNames));
    var handled = new HashSet<>(messages);
    handled.removeAll(report.faulty);
    return handled;
  }

  private void trackHealth(List<BatchReport.Attempted> all) {
    parallel.each(
        grouped(all, one -> one.due().endpointId()),
        ofEndpoint -> {
          DueDelivery due = ofEndpoint.get(0).due();
          health.attempted(
              due.message().project(),
              due.endpoint().endpoint(),
              ofEndpoint.stream().map(BatchReport.Attempted::attempt).toList());
        });
  }

  private static void addGuarded(
      List<Runnable> work, List<DeliveryMessage> messages, BatchReport report, Runnable task) {
    if (!messages.isEmpty()) {
      work.add(() -> report.guard(messages, task));
    }
  }

  private void requeue(List<DeliveryMessage> messages, BatchReport report) {
    report.faulty.addAll(queue.requeue(messages));
  }

  /**
   * Returns empty for a message that is stale or early. An early one is added to {@code early} if
   * it should be requeued.
   */
  private Optional<DueDelivery> triage(
      DeliveryMessage message, DeliveryContext context, List<DeliveryMessage> early) {
    Instant now = clock.instant();
    Delivery delivery = context.stored().delivery();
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
    return Optional.of(DueDelivery.of(message, context));
  }

  /** Handles the deliveries of one project together, because they share its tenant limits. */
  private void handleProject(List<DueDelivery> all, BatchReport report, Deadline deadline) {
    List<DueDelivery> due = withoutBlocked(all, report);
    try (BatchPermits batchPermits = admission.batchPermits(all.get(0).message().project())) {
      List<Plan> plans =
          parallel
              .map(
                  grouped(due, DueDelivery::endpointId),
                  ofEndpoint -> plan(ofEndpoint, batchPermits, report))
              .stream()
              .flatMap(List::stream)
              .toList();

      batchPermits.acquire(
          with(AdmissionPolicy.Decision.SEND, plans.stream().filter(Plan::slow).toList()).stream()
              .map(DueDelivery::endpointId)
              .toList());
      List<DeliveryMessage> requeued = messagesOf(with(AdmissionPolicy.Decision.REQUEUE, plans));
      List<DueDelivery> backlogged = with(AdmissionPolicy.Decision.BACKLOG, plans);
      List<DueDelivery> sent = with(AdmissionPolicy.Decision.SEND, plans);
      var work = new ArrayList<Runnable>();
      addGuarded(work, requeued, report, () -> requeue(requeued, report));
      addGuarded(
          work,
          messagesOf(backlogged),
          report,
          () -> admission.backlog(backlogged, report, deadline));
      addGuarded(
          work,
          messagesOf(sent),
          report,
          () -> attempts.make(sent, batchPermits, report, deadline));
      parallel.each(work, Runnable::run);
    }
  }

  /** Leaves out the deliveries that must wait behind another of their ordering group. */
  private List<DueDelivery> withoutBlocked(List<DueDelivery> due, BatchReport report) {
    Set<DeliveryMessage> blocked = ConcurrentHashMap.newKeySet();
    parallel.each(
        due.stream()
            .filter(one -> one.context().stored().delivery().orderingKey() != null)
            .toList(),
        one -> {
          blocked.add(one.message());
          report.guard(
              one.message(),
              () -> {
                if (sequencer.admits(one.context().stored())) {
                  blocked.remove(one.message());
                }
              });
        });
    return due.stream().filter(one -> !blocked.contains(one.message())).toList();
  }

  /** Decides for the deliveries of one endpoint together, because they share its rate limit. */
  private List<Plan> plan(List<DueDelivery> due, BatchPermits batchPermits, BatchReport report) {
    var plans = new ArrayList<Plan>();
    Instant now = clock.instant();
    AdmissionPolicy admissionPolicy = due.get(0).endpoint().admission();
    List<DeliveryMessage> messages = messagesOf(due);
    List<Source> sources = messages.stream().map(DeliveryMessage::source).toList();
    report.guard(
        messages,
        () ->
            admission
                .decide(messages.get(0).project(), admissionPolicy, sources, batchPermits, now)
                .forEach(
                    decision ->
                        plans.add(
                            new Plan(
                                due.get(plans.size()), decision, admissionPolicy.isSlow(now)))));
    return plans;
  }

  private static List<DueDelivery> with(AdmissionPolicy.Decision decision, List<Plan> plans) {
    return plans.stream().filter(plan -> plan.decision() == decision).map(Plan::due).toList();
  }

  private static List<DeliveryMessage> messagesOf(List<DueDelivery> due) {
    return due.stream().map(DueDelivery::message).toList();
  }

  private static <T> List<List<T>> grouped(List<T> all, Function<T, ?> key) {
    return List.copyOf(
        all.stream()
            .collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()))
            .values());
  }
}
