package postrider.store.event;

import static java.util.Map.entry;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import postrider.core.event.Event;
import postrider.core.event.EventHeader;
import postrider.core.event.EventType;
import postrider.core.id.ProjectId;
import postrider.store.list.ListSource;
import postrider.store.table.Clause;

/** Which events to list. The range is {@code since <= acceptance < until}. */
public record EventFilter(
    Optional<EventType> type,
    Optional<String> resourceId,
    Optional<Instant> since,
    Optional<Instant> until,
    Optional<Boolean> service) {
  String listOf(ProjectId project) {
    return ListSource.name(
        "events#" + project,
        Map.ofEntries(
            entry("type", type),
            entry("service", service),
            entry("resourceId", resourceId),
            entry("since", since),
            entry("until", until)));
  }

  boolean matches(Event event, Instant now) {
    EventHeader header = event.header();
    return event.isServedAt(now)
        && type.map(header.type()::equals).orElse(true)
        && service.map(wanted -> wanted == header.type().isService()).orElse(true)
        && resourceId
            .map(id -> header.resource() != null && header.resource().id().equals(id))
            .orElse(true);
  }

  /** Returns a condition that every match passes, so that DynamoDB can drop most other rows. */
  Optional<Clause> rowFilter() {
    Clause isService =
        StoredHeader.hasTypePrefix("webhook_delivery.")
            .or(StoredHeader.hasTypePrefix("webhook_endpoint."));
    return resourceId
        .map(id -> StoredHeader.has("id", id))
        .or(() -> type.map(value -> StoredHeader.has("type", value)))
        .or(() -> service.map(wanted -> wanted ? isService : isService.not()));
  }
}
