package postrider.service.publishing;

import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import postrider.core.ErrorCode;
import postrider.core.Refusal;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.event.Envelope;
import postrider.core.event.Event;
import postrider.core.event.EventHeader;
import postrider.core.event.Publication;
import postrider.core.id.EventId;
import postrider.core.project.Project;
import postrider.service.ordering.OrderedPublishing;
import postrider.store.UnreadableRow;
import postrider.store.event.EventStore;
import postrider.store.project.ShardCount;

/** Accepts events. Once one is stored, the stream will fan it out. */
@Singleton
public record Publishing(
    EventStore events,
    OrderedPublishing orderedPublishing,
    ShardCount shards,
    DeliveryPolicy policy) {

  /** Throws a refusal for an event that must not be accepted. */
  public interface Check extends Consumer<Envelope> {}

  /** Returns the stored event, which is this one or the original that it repeats. */
  public EventHeader publish(Project project, Publication publication, Check check, Instant now) {
    Envelope envelope = publication.envelope();
    return requireRepeat(envelope, add(project, publication, check, now).orElse(envelope));
  }

  /**
   * Returns the stored event's header. It refuses an envelope that has that event's id but does not
   * repeat it.
   */
  static EventHeader requireRepeat(Envelope envelope, Envelope stored) {
    EventId id = envelope.header().id();
    String advice = " Give a new event a new id.";
    if (stored.header().erased()) {
      String why = "The event with the 'id' %s has been erased, and its id stays taken.";
      throw Refusal.conflict(ErrorCode.EVENT_ERASED.code(), why.formatted(id) + advice);
    }
    if (!stored.repeats(envelope)) {
      String why =
          "The event 'id' %s was published before with another type, version, resource, channels or data.";
      throw Refusal.conflict("event_id_conflict", why.formatted(id) + advice);
    }
    return stored.header();
  }

  /** Stores the event and returns empty, or returns the stored envelope if the id is taken. */
  public Optional<Envelope> add(
      Project project, Publication publication, Check check, Instant now) {
    Envelope envelope = publication.envelope();
    try {
      check.accept(envelope);
      Event event = accepted(project, envelope.header(), now);
      return isOrdered(project, envelope.header())
          ? orderedPublishing.add(event, publication)
          : events.add(event, publication);
    } catch (Refusal | UnreadableRow refusal) {
      // The event may repeat one that was accepted before the catalog changed or a row was damaged.
      return Optional.of(
          events.find(project.id(), envelope.header().id()).orElseThrow(() -> refusal).envelope());
    }
  }

  /** Gives an event its key and its expiry. */
  public Event accepted(Project project, EventHeader header, Instant now) {
    return Event.accepted(project.id(), header, now, shards.forWriting(), policy.retention());
  }

  static boolean isOrdered(Project project, EventHeader event) {
    return project.keepsOrder() && event.needsOrderingPosition();
  }
}
