package postrider.store.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import postrider.core.event.Envelope;
import postrider.core.event.Event;
import postrider.core.event.Publication;
import postrider.core.event.RoutableEvent;
import postrider.core.id.EventId;
import postrider.core.id.EventKey;
import postrider.core.id.ProjectId;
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
            .set(EventTable.HEAD, StoredHeader.write(envelope.head(), envelope.header().metadata()))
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

  /** Needs only what the index projects. */
  public static Event event(Row row) {
    return row.decode(EventRows::decode);
  }

  private static Event decode(Row row) {
    return new Event(
        Keys.project(row.get(Column.PK)),
        new EventKey(row.get(EventTable.POSITION)),
        StoredHeader.read(row.get(EventTable.HEAD)),
        row.time(Column.EXPIRES_AT));
  }

  public static RoutableEvent routable(Row row) {
    Event event = event(row);
    return new RoutableEvent(
        event,
        row.findTime(EventTable.SENT_AT).orElse(event.key().acceptedAt()),
        row.findTime(EventTable.OCCURRED_BY).orElse(event.header().occurredAt()),
        () -> envelope(row));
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

  public static Envelope envelope(Row row) {
    return stored(row).envelope();
  }

  private static StoredEvent decodeWithData(Row row) {
    String data =
        row.find(EventTable.DATA)
            .orElseGet(() -> isErased(row) ? "null" : Gzip.unzip(row.get(EventTable.ZIPPED_DATA)));
    Event event = event(row);
    String head = StoredHeader.withoutMetadata(row.get(EventTable.HEAD));
    return new StoredEvent(event, new Envelope(event.header(), head, data));
  }
}
