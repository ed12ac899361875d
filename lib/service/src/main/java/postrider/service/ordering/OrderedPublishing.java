package postrider.service.ordering;

import static java.util.Objects.requireNonNull;

import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import postrider.core.endpoint.Endpoint;
import postrider.core.event.Envelope;
import postrider.core.event.Event;
import postrider.core.event.OrderingPosition;
import postrider.core.event.Publication;
import postrider.core.event.RoutableEvent;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.service.routing.ContentEvaluator;
import postrider.store.Contention;
import postrider.store.Transactions;
import postrider.store.endpoint.EndpointCache;
import postrider.store.event.EventStore;
import postrider.store.event.StoredEvent;
import postrider.store.ordering.OrderingGroups;

/**
 * Stores an event, and adds it to its ordering group at each ordered endpoint that gets it. The
 * sequence number is read from the group and not from a counter, so publishes never contend.
 * Publishes that overlap may be delivered in any order.
 */
@Singleton
public record OrderedPublishing(
    EndpointCache endpoints, OrderingGroups groups, EventStore events, Transactions transactions) {
  /**
   * The budget for all filters of one event. It is low because the outbox publishes 16 events at
   * once.
   */
  private static final long MAX_STEPS = 2_500_000;

  /** Returns the envelope of the stored event, if the id is taken. */
  public Optional<Envelope> add(Event plain, Publication given) {
    ProjectId project = plain.project();
    EndpointCache.Reading reading = endpoints.read(List.of(project)).readOnly();
    OrderingPosition orderingPosition =
        reading.routing(project, () -> orderingPosition(reading, plain, given));
    Publication publication = given.with(orderingPosition);
    var event = new Event(project, plain.key(), publication.envelope().header(), plain.expiresAt());
    if (orderingPosition.endpoints().isEmpty()) {
      return events.add(event, publication);
    }
    var writes = new ArrayList<>(List.of(events.adding(event, publication)));
    writes.addAll(groups.entering(event, orderingPosition));
    if (transactions.commit(writes).isEmpty()) {
      return Optional.empty();
    }
    StoredEvent first = events.find(project, event.header().id()).orElseThrow(Contention::new);
    return Optional.of(first.envelope());
  }

  private OrderingPosition orderingPosition(
      EndpointCache.Reading reading, Event plain, Publication given) {
    ProjectId project = plain.project();
    var routable = new RoutableEvent(plain, given.sentAt(), given.occurredBy(), given::envelope);
    var evaluator = new ContentEvaluator(given::envelope);
    var ordered = new ArrayList<EndpointId>();
    var unfiltered = new ArrayList<EndpointId>();
    for (Endpoint one : reading.of(routable)) {
      if (one.isOrdered() && !one.isDeleted() && one.receivesIgnoringOrder(routable)) {
        Optional<String> filter = one.filterFor(plain.header());
        if (filter.isPresent() && evaluator.steps() >= MAX_STEPS) {
          unfiltered.add(one.id());
          ordered.add(one.id());
        } else if (evaluator.passes(filter)) {
          ordered.add(one.id());
        }
      }
    }
    String group = OrderingPosition.groupOf(project, requireNonNull(plain.header().resource()));
    return new OrderingPosition(
        group, groups.nextSequence(project, group, ordered), ordered, unfiltered);
  }
}
