package postrider.store.event;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import postrider.core.Times;
import postrider.core.event.EventHeader;
import postrider.core.event.EventType;
import postrider.core.id.ProjectId;
import postrider.core.json.Json;
import postrider.store.list.ListSource;
import postrider.store.table.Clause;
import postrider.store.table.EventTable;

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
        Map.of(
            "type",
            type,
            "service",
            service,
            "resourceId",
            resourceId,
            "since",
            since.map(Times::format),
            "until",
            until.map(Times::format)));
  }

  boolean matches(EventHeader header) {
    return type.map(header.type()::equals).orElse(true)
        && service.map(wanted -> wanted == header.type().isService()).orElse(true)
        && resourceId
            .map(id -> header.resource() != null && header.resource().id().equals(id))
            .orElse(true);
  }

  /** Returns a condition that every match passes, so that DynamoDB can drop most other rows. */
  Optional<Clause> rowFilter() {
    return resourceId
        .map(id -> field("id", id))
        .or(() -> type.map(value -> field("type", value)))
        .map(text -> Clause.of("contains(?, ?)", EventTable.HEAD, text))
        .or(
            () ->
                service.map(
                    wanted ->
                        Clause.of(
                            (wanted ? "" : "NOT ") + "(contains(?, ?) OR contains(?, ?))",
                            EventTable.HEAD,
                            typePrefix("webhook_delivery."),
                            EventTable.HEAD,
                            typePrefix("webhook_endpoint."))));
  }

  /** Returns the field as it is written in a stored event header. */
  public static String field(String name, Object value) {
    String object = Json.object().put(name, value).toString();
    return object.substring(1, object.length() - 1);
  }

  /** A resource has a type too, but no comma before it. */
  private static String typePrefix(String prefix) {
    return ",\"type\":\"" + prefix;
  }
}
