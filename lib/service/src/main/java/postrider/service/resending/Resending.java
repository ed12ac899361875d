package postrider.service.resending;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import postrider.core.ErrorCode;
import postrider.core.Refusal;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.delivery.DeliveryStatus;
import postrider.core.delivery.Transition;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.Exclusion;
import postrider.core.event.Event;
import postrider.core.id.DeliveryId;
import postrider.core.id.EndpointId;
import postrider.core.id.EventId;
import postrider.core.id.ProjectId;
import postrider.core.job.Job;
import postrider.core.job.Task;
import postrider.runtime.Parallel;
import postrider.service.Commit;
import postrider.service.delivery.Deliveries;
import postrider.service.delivery.Transitions;
import postrider.service.endpoint.Endpoints;
import postrider.service.job.Jobs;
import postrider.service.ordering.Sequencer;
import postrider.service.routing.ContentEvaluator;
import postrider.store.delivery.DeliveryStore;
import postrider.store.delivery.StoredDelivery;
import postrider.store.endpoint.EndpointStore;
import postrider.store.erasure.ErasedEvents;
import postrider.store.event.StoredEvent;

/** Sends again when a user asks: one delivery at once, or many through a job. */
@Singleton
public record Resending(
    Deliveries deliveries,
    DeliveryStore store,
    EndpointStore endpointStore,
    ErasedEvents erasedEvents,
    Endpoints endpoints,
    Transitions transitions,
    Sequencer sequencer,
    Jobs jobs,
    DeliveryPolicy policy,
    Parallel parallel,
    Clock clock) {

  /** Asks for an attempt now. Returns false if one was due anyway. */
  public boolean retry(ProjectId project, DeliveryId id) {
    // After a lost race the delivery is due, leased or finished, so the next round ends the loop.
    while (true) {
      StoredDelivery stored = deliveries.get(project, id);
      requireNotAborted(stored.delivery());
      if (!stored.isWritten()) {
        return false;
      }
      Instant now = clock.instant();
      Optional<Delivery> due = stored.delivery().retried(now, policy);
      if (due.isEmpty()) {
        sequencer.advanceGroup(stored.delivery());
        // A backlogged delivery is due, but the release job finds it only once it is indexed.
        stored
            .delivery()
            .released(now, policy)
            .filter(released -> endpoints.get(project, id.endpoint()).hold() == null)
            .ifPresent(released -> transitions.perform(stored, Transition.to(released)));
        return false;
      }
      if (transitions.perform(stored, Transition.retryRequested(due.get())).isPresent()) {
        return true;
      }
    }
  }

  public DeliveryDetails details(Delivery delivery) {
    return details(delivery.project(), List.of(delivery)).get(0);
  }

  /**
   * A retry counts as possible if it would bring an attempt forward, and a skip if it would take
   * the delivery out of its ordering group.
   */
  public List<DeliveryDetails> details(ProjectId project, List<Delivery> all) {
    Instant now = clock.instant();
    List<Delivery> open =
        all.stream()
            .filter(one -> Refusal.orFalse(() -> one.retried(now, policy).isPresent()))
            .toList();
    Predicate<Delivery> erased = erasedEvents.among(project, open);
    Predicate<EndpointId> exists =
        endpointStore.existing(project, open.stream().map(one -> one.id().endpoint()).toList());
    Function<Delivery, DeliveryDetails> details =
        one ->
            new DeliveryDetails(
                one,
                one.isInGroupAt(now),
                sequencer.waitOf(one),
                open.contains(one) && !erased.test(one) && exists.test(one.id().endpoint()),
                Refusal.orFalse(() -> one.skipped(now, policy).isPresent()));
    // Only an ordered delivery needs a read of its own.
    boolean anyOrdered = all.stream().anyMatch(one -> one.orderingKey() != null);
    return anyOrdered ? parallel.map(all, details) : all.stream().map(details).toList();
  }

  /**
   * Gives up on a delivery, so that those behind it can go ahead. Returns false if it no longer
   * blocked them.
   */
  public boolean skip(ProjectId project, DeliveryId id) {
    while (true) {
      StoredDelivery stored = deliveries.get(project, id);
      Optional<Delivery> skipped = stored.delivery().skipped(clock.instant(), policy);
      if (skipped.isEmpty()) {
        sequencer.advanceGroup(stored.delivery());
        return false;
      }
      if (sequencer.finish(stored, skipped.get())) {
        return true;
      }
    }
  }

  /**
   * Creates the event's first delivery to the endpoint, or the one that follows a delivered or
   * skipped one. The id is derived from these, so repeated calls create only one delivery.
   */
  public Delivery send(
      ProjectId project, EndpointId endpointId, EventId eventId, Optional<DeliveryId> after) {
    Endpoint endpoint = endpoints.get(project, endpointId);
    // A delivery keeps its event beyond the retention. The delivery itself is checked below.
    StoredEvent stored =
        erasedEvents
            .find(project, eventId)
            .filter(found -> after.isPresent() || found.event().isServedAt(clock.instant()))
            .orElseThrow(() -> Refusal.notFound("event"));
    Event event = stored.event();
    requireSendable(endpoint, event, new ContentEvaluator(stored::envelope));
    var first = new DeliveryId(event.key(), endpointId);
    after.ifPresent(before -> checkDelivered(project, before, first));
    Delivery fresh = Delivery.of(event, after.map(DeliveryId::next).orElse(first), clock.instant());
    if (!transitions.start(event, fresh)) {
      String why = "That has been asked for before. Its delivery is " + fresh.id() + ".";
      throw Refusal.conflict("already_sent", why + " To send it once more, name that as 'after'.");
    }
    return fresh;
  }

  /** What {@link #resend} has done: it created this delivery, or else retried it. */
  public record Resent(DeliveryId delivery, boolean created) {}

  /**
   * Sends, retries or sends again, whichever the event's latest delivery to the endpoint calls for.
   * Returns empty if the event has just been sent, or is being sent.
   */
  public Optional<Resent> resend(ProjectId project, EndpointId endpoint, EventId event) {
    Optional<Delivery> last =
        Optional.ofNullable(Deliveries.latest(deliveries.of(project, event)).get(endpoint));
    try {
      if (last.map(Resending::mayBeSentAgain).orElse(true)) {
        return Optional.of(
            new Resent(send(project, endpoint, event, last.map(Delivery::id)).id(), true));
      }
      return last.map(Delivery::id)
          .filter(id -> retry(project, id))
          .map(id -> new Resent(id, false));
    } catch (Refusal refusal) {
      if (refusal.code().matches("already_sent|already_delivered|delivery_in_progress")) {
        return Optional.empty();
      }
      throw refusal;
    }
  }

  /** Returns whether {@link #send} accepts this delivery as {@code after}. */
  static boolean mayBeSentAgain(Delivery last) {
    return last.status() == DeliveryStatus.DELIVERED || last.givenUpWith() == ErrorCode.SKIPPED;
  }

  /** Whether {@link #send} would create a delivery of the stored event after this one. */
  public boolean canSendAgain(Delivery delivery, StoredEvent stored) {
    ProjectId project = delivery.project();
    return mayBeSentAgain(delivery)
        && store.find(project, delivery.id().next()).isEmpty()
        && !erasedEvents.isErased(stored.event())
        && endpointStore
            .find(project, delivery.id().endpoint())
            .filter(to -> canSend(to, stored.event(), new ContentEvaluator(stored::envelope)))
            .isPresent();
  }

  /** Returns whether {@link #send} accepts the event for the endpoint. */
  static boolean canSend(Endpoint endpoint, Event event, ContentEvaluator evaluator) {
    return Refusal.orFalse(
        () -> {
          requireSendable(endpoint, event, evaluator);
          return true;
        });
  }

  /** Refuses an event that the endpoint does not accept with its current options. */
  private static void requireSendable(Endpoint endpoint, Event event, ContentEvaluator evaluator) {
    var unused = endpoint.active();
    if (event.header().erased()) {
      throw Delivery.beyondRetry(ErrorCode.EVENT_ERASED);
    }
    Optional<Exclusion> exclusion =
        endpoint
            .mismatch(event.header())
            .or(() -> evaluator.exclusionInCall(endpoint.filterFor(event.header())));
    if (exclusion.equals(Optional.of(Exclusion.FILTER_TOO_COSTLY))) {
      throw Refusal.conflict(
          "filter_too_costly",
          "The endpoint's filter takes too long on this event for one call. Replay the event instead.");
    }
    if (exclusion.isPresent()) {
      throw Refusal.conflict(
          "filtered", "The endpoint's event types, channels or filter leave this event out.");
    }
  }

  private void checkDelivered(ProjectId project, DeliveryId before, DeliveryId first) {
    if (!before.sentAgainBy("").equals(first)) {
      throw Refusal.field("after", "must be a delivery of this event to this endpoint.");
    }
    if (!mayBeSentAgain(deliveries.get(project, before).delivery())) {
      throw Refusal.conflict("not_delivered", "That delivery has not succeeded. Retry it instead.");
    }
  }

  private void requireNotAborted(Delivery delivery) {
    if (delivery.status() == DeliveryStatus.DELIVERED) {
      return;
    }
    if (endpointStore.find(delivery.project(), delivery.id().endpoint()).isEmpty()) {
      throw Delivery.beyondRetry(ErrorCode.ENDPOINT_DELETED);
    }
    Event event =
        erasedEvents
            .find(delivery.project(), delivery.eventId())
            .map(StoredEvent::event)
            .orElse(null);
    if (event != null && event.key().equals(delivery.id().event()) && event.header().erased()) {
      throw Delivery.beyondRetry(ErrorCode.EVENT_ERASED);
    }
  }

  /** Starts a replay. It refuses listed events that the job would silently skip. */
  public Job replay(ProjectId project, Task.Replay task, Commit<Job> commit) {
    Endpoint endpoint = endpoints.get(project, task.endpoint()).active();
    parallel.each(task.eventIds(), id -> requireReplayable(project, endpoint, id));
    return jobs.start(project, task, commit);
  }

  private void requireReplayable(ProjectId project, Endpoint endpoint, EventId id) {
    Event event = erasedEvents.find(project, id).map(StoredEvent::event).orElse(null);
    String has = "has " + id + ", which ";
    if (event == null || !event.isServedAt(clock.instant())) {
      throw Refusal.field("eventIds", has + "is no event of this project, or has expired.");
    }
    if (event.header().erased()) {
      throw Refusal.field("eventIds", has + "has been erased.");
    }
    if (!endpoint.wants(event.header())) {
      throw Refusal.field("eventIds", has + "the endpoint's eventTypes or channels leave out.");
    }
  }
}
