package postrider.store.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.List;
import postrider.core.endpoint.Endpoint;
import postrider.core.event.Channels;
import postrider.core.event.Envelope;
import postrider.core.event.Event;
import postrider.core.event.EventHeader;
import postrider.core.event.EventMetadata;
import postrider.core.event.EventType;
import postrider.core.event.OrderingPosition;
import postrider.core.event.Publication;
import postrider.core.event.Resource;
import postrider.core.event.RoutableEvent;
import postrider.core.id.EndpointId;
import postrider.core.id.EventId;
import postrider.core.id.EventKey;
import postrider.core.id.ProjectId;
import postrider.core.json.Json;
import postrider.runtime.json.Fields;
import postrider.store.table.Column;
import postrider.store.table.EventTable;
import postrider.store.table.Gzip;
import postrider.store.table.Keys;
import postrider.store.table.Row;
import postrider.store.table.RowKey;

/** Converts events to rows and back. */
public final class EventRows {

  /** Below this, a row fits one write unit as it is. */
  private static final int ZIP_ABOVE_BYTES = 600;

  /** No string in an event header can contain this text, because its quotes would be escaped. */
  private static final String METADATA = ",\"aside\":";

  private EventRows() {}

  public static RowKey key(EventTable table, ProjectId project, EventId id) {
    return new RowKey(table, project + "#" + id, null);
  }

  public static Row row(EventTable table, Event event, Publication publication) {
    Envelope envelope = publication.envelope();
    Row row =
        Row.at(key(table, event.project(), event.header().id()))
            .set(EventTable.LIST, Keys.of(event.project(), event.key().shard()))
            .set(EventTable.POSITION, event.key().value())
            .set(EventTable.HEAD, storedHeader(envelope.head(), envelope.header().metadata()))
            .setTime(Column.EXPIRES_AT, event.expiresAt())
            .deleteAfter(event.keptUntil());
    row.set(EventTable.ALERT, event.header().type().isAlert() ? "y" : null);
    if (publication.sentAt().isBefore(event.key().acceptedAt())) {
      row.setTime(EventTable.SENT_AT, publication.sentAt());
    }
    if (publication.occurredBy().isAfter(event.header().occurredAt())) {
      row.setTime(EventTable.OCCURRED_BY, publication.occurredBy());
    }
    return envelope.data().getBytes(UTF_8).length > ZIP_ABOVE_BYTES
        ? row.set(EventTable.ZIPPED_DATA, Gzip.zip(envelope.data()))
        : row.set(EventTable.DATA, envelope.data());
  }

  /**
   * The metadata goes into the {@code head} column, because an existing index cannot be made to
   * project another column.
   */
  public static String storedHeader(String head, EventMetadata metadata) {
    OrderingPosition orderingPosition = metadata.orderingPosition();
    Json json =
        Json.object()
            .putUnlessNull("channels", metadata.channels().orNull())
            .putUnlessNull("ref", metadata.reference())
            .putUnlessNull("call", metadata.call())
            .putUnlessNull(
                "keep", metadata.retention() == null ? null : metadata.retention().toString());
    if (orderingPosition != null) {
      json.put("line", orderingPosition.group())
          .put("n", orderingPosition.sequence())
          .put("to", orderingPosition.endpoints().stream().map(EndpointId::digits).toList())
          .putUnlessNull(
              "unfiltered",
              orderingPosition.unfiltered().isEmpty()
                  ? null
                  : orderingPosition.unfiltered().stream().map(EndpointId::digits).toList());
    }
    return metadata.equals(EventMetadata.NONE) ? head : Json.append(head, "aside", json.toString());
  }

  /** Needs only what the index projects. */
  public static Event event(Row row) {
    return row.decode(EventRows::decode);
  }

  private static Event decode(Row row) {
    return new Event(
        Keys.project(row.get(Column.PK)),
        new EventKey(row.get(EventTable.POSITION)),
        header(Fields.of(row.get(EventTable.HEAD))),
        row.time(Column.EXPIRES_AT));
  }

  public static RoutableEvent routable(Row row) {
    Event event = event(row);
    return new RoutableEvent(
        event,
        row.findTime(EventTable.SENT_AT).orElse(event.key().acceptedAt()),
        row.findTime(EventTable.OCCURRED_BY).orElse(event.header().occurredAt()),
        () -> stored(row).envelope());
  }

  /** An id that has expired can be published again, and its row is then another event's. */
  public static boolean isOf(Row row, EventKey key) {
    return row.get(EventTable.POSITION).equals(key.value());
  }

  public static boolean isErased(Row row) {
    return row.find(EventTable.ERASED_BY).isPresent();
  }

  public static StoredEvent stored(Row row) {
    return row.decode(EventRows::decodeWithData);
  }

  private static StoredEvent decodeWithData(Row row) {
    String data =
        row.find(EventTable.DATA)
            .orElseGet(() -> isErased(row) ? "null" : Gzip.unzip(row.get(EventTable.ZIPPED_DATA)));
    Event event = event(row);
    String head = row.get(EventTable.HEAD);
    int metadata = head.indexOf(METADATA);
    return new StoredEvent(
        event,
        new Envelope(
            event.header(), metadata < 0 ? head : head.substring(0, metadata) + "}", data));
  }

  private static EventHeader header(Fields head) {
    return new EventHeader(
        new EventId(head.text("id")),
        new EventType(head.text("type")),
        head.integer("version", 1, EventHeader.MAX_VERSION).orElseThrow(),
        head.time("occurredAt").orElseThrow(),
        head.object("resource")
            .map(it -> new Resource(it.text("type"), it.text("id")))
            .orElse(null),
        head.flag("test").orElse(false),
        head.flag("erased").orElse(false),
        head.object("aside")
            .map(
                it ->
                    new EventMetadata(
                        it.channels(Channels.MAX_NAMES),
                        it.optionalText("ref").orElse(null),
                        it.optionalText("call").orElse(null),
                        it.optionalText("keep").map(Duration::parse).orElse(null),
                        it.texts("to", Endpoint.MAX_ORDERED)
                            .map(
                                to ->
                                    new OrderingPosition(
                                        it.text("line"),
                                        it.integer("n", 0, Long.MAX_VALUE).orElseThrow(),
                                        to.stream().map(EndpointId::new).toList(),
                                        it
                                            .texts("unfiltered", Endpoint.MAX_ORDERED)
                                            .orElse(List.of())
                                            .stream()
                                            .map(EndpointId::new)
                                            .toList()))
                            .orElse(null)))
            .orElse(EventMetadata.NONE));
  }
}
