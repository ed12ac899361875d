package postrider.store.event;

import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import postrider.core.event.Channels;
import postrider.core.event.EventHeader;
import postrider.core.event.EventMetadata;
import postrider.core.event.EventType;
import postrider.core.event.OrderingPosition;
import postrider.core.event.Resource;
import postrider.core.id.EndpointId;
import postrider.core.id.EventId;
import postrider.core.json.Json;
import postrider.runtime.json.Fields;
import postrider.store.table.Clause;
import postrider.store.table.EventTable;

/**
 * The JSON in an event's {@code head} column: its header, with any metadata as the last field. The
 * metadata is there because an existing index cannot be made to project another column.
 */
public record StoredHeader(
    EventId id,
    EventType type,
    @Min(1) @Max(EventHeader.MAX_VERSION) long version,
    Instant occurredAt,
    @Nullable Resource resource,
    boolean test,
    boolean erased,
    Optional<Aside> aside) {
  /** No string in an event header can contain this text, because its quotes would be escaped. */
  private static final String ASIDE = ",\"aside\":";

  /** The stored names of an {@link EventMetadata} and its {@link OrderingPosition}. */
  record Aside(
      Optional<List<String>> channels,
      @Nullable String ref,
      @Nullable String call,
      Optional<String> keep,
      Optional<String> line,
      Optional<Long> n,
      Optional<List<String>> to,
      Optional<List<String>> unfiltered) {
    EventMetadata metadata() {
      Duration retention = keep.map(Duration::parse).orElse(null);
      var own = new EventMetadata(Channels.checked(channels), ref, call, retention, null);
      return to.isEmpty()
          ? own
          : own.with(
              new OrderingPosition(line.orElseThrow(), n.orElseThrow(), ids(to), ids(unfiltered)));
    }
  }

  static EventHeader read(String text) {
    StoredHeader it = Fields.of(text).partAs(StoredHeader.class);
    EventMetadata metadata = it.aside.map(Aside::metadata).orElse(EventMetadata.NONE);
    return new EventHeader(
        it.id, it.type, it.version, it.occurredAt, it.resource, it.test, it.erased, metadata);
  }

  public static String write(String head, EventMetadata metadata) {
    Json aside =
        Json.object()
            .putUnlessNull("channels", metadata.channels().orNull())
            .putUnlessNull("ref", metadata.reference())
            .putUnlessNull("call", metadata.call())
            .putUnlessNull("keep", metadata.retention());
    OrderingPosition position = metadata.orderingPosition();
    if (position != null) {
      List<String> unfiltered = digits(position.unfiltered());
      aside
          .put("line", position.group())
          .put("n", position.sequence())
          .put("to", digits(position.endpoints()))
          .putUnlessNull("unfiltered", unfiltered.isEmpty() ? null : unfiltered);
    }
    return metadata.equals(EventMetadata.NONE)
        ? head
        : Json.append(head, "aside", aside.toString());
  }

  /** Returns the header exactly as receivers get it. */
  static String withoutMetadata(String text) {
    int aside = text.indexOf(ASIDE);
    return aside < 0 ? text : text.substring(0, aside) + "}";
  }

  /** Returns the field as it is written in a stored header. */
  public static String field(String name, Object value) {
    String object = Json.object().put(name, value).toString();
    return object.substring(1, object.length() - 1);
  }

  /** The header has this field, at any depth. */
  public static Clause has(String name, Object value) {
    return Clause.contains(EventTable.HEAD, field(name, value));
  }

  /** A resource has a type too, but no comma before it. */
  static Clause hasTypePrefix(String prefix) {
    return Clause.contains(EventTable.HEAD, ",\"type\":\"" + prefix);
  }

  private static List<String> digits(List<EndpointId> ids) {
    return ids.stream().map(EndpointId::digits).toList();
  }

  private static List<EndpointId> ids(Optional<List<String>> digits) {
    return digits.orElse(List.of()).stream().map(EndpointId::new).toList();
  }
}
