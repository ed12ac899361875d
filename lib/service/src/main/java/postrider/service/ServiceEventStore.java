package postrider.service;

import jakarta.inject.Singleton;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.event.Envelope;
import postrider.core.event.Event;
import postrider.core.event.EventHeader;
import postrider.core.event.Publication;
import postrider.core.id.ProjectId;
import postrider.store.Write;
import postrider.store.event.EventStore;
import postrider.store.project.ShardCount;

/** Accepts the events that Postrider records itself. */
@Singleton
public record ServiceEventStore(EventStore events, ShardCount shards, DeliveryPolicy policy) {
  /** Returns the write that records the event, to be committed with the change that it reports. */
  public Write adding(ProjectId project, Envelope envelope) {
    EventHeader header = envelope.header();
    return events.adding(
        Event.accepted(
            project, header, header.occurredAt(), shards.forWriting(), policy.retention()),
        Publication.of(envelope));
  }
}
