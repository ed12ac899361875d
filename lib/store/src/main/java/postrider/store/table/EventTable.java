package postrider.store.table;

import jakarta.inject.Singleton;
import postrider.runtime.settings.Variables;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;

/** Events, at {@code pk = project#eventId}. Its stream drives fan-out. */
@Singleton
public final class EventTable extends Table {
  /** {@code project#shard}. */
  public static final Column<String> LIST = Column.text("list");

  /** The event's key. */
  public static final Column<String> POSITION = Column.text("pos");

  /** The event header, with any event metadata as its last field, {@code aside}. */
  public static final Column<String> HEAD = Column.text("head");

  public static final Column<String> DATA = Column.text("data");

  /** In place of {@link #DATA} when that is large: the same text, gzipped. */
  public static final Column<SdkBytes> ZIPPED_DATA = Column.bytes("gzip");

  /** Marks the service events that go to the operator, for the alert function's stream filter. */
  public static final Column<String> ALERT = Column.text("alert");

  /** When the publisher sent the event, if that was before its acceptance. */
  public static final Column<Long> SENT_AT = Column.number("sent");

  /**
   * The latest time at which the event can have occurred, if that is after its {@code occurredAt}.
   */
  public static final Column<Long> OCCURRED_BY = Column.number("by");

  /** On an erased event, which has no data: the mark of the job that did it, or "call". */
  public static final Column<String> ERASED_BY = Column.text("erasedBy");

  /** On an event that a restore has copied, which the stream's readers skip. */
  public static final Column<String> RESTORED = Column.text("restored");

  /** Projects the event header and the expiry, so that a list never reads a payload. */
  public static final Index BY_TIME = new Index("byTime", LIST, POSITION);

  EventTable(DynamoDbClient client, Variables variables) {
    super(client, variables.required("POSTRIDER_EVENTS_TABLE"));
  }
}
