package postrider.store.table;

import jakarta.inject.Singleton;
import java.util.List;
import postrider.runtime.settings.Variables;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;

/**
 * Deliveries, at {@code pk = project#shard} and {@code sk =} the id's digits. Indexes hold keys
 * only.
 */
@Singleton
public final class DeliveryTable extends Table {
  public static final Column<String> EVENT_ID = Column.text("evt");
  public static final Column<String> EVENT_TYPE = Column.text("type");
  public static final Column<Long> CREATED_AT = Column.number("at");

  /** {@code pending}, {@code held}, {@code delivered}, {@code failed} or {@code givenUp}. */
  public static final Column<String> STATUS = Column.text("is");

  public static final Column<Long> NEXT_ATTEMPT_AT = Column.number("next");
  public static final Column<Long> LEASE_UNTIL = Column.number("lease");
  public static final Column<Long> MESSAGES_SENT = Column.number("sent");
  public static final Column<Long> FINISHED_AT = Column.number("end");

  /** Each is {@code number,startedAt,durationMs,captured,statusCode,errorCode,errorDetail}. */
  public static final Column<List<String>> ATTEMPTS = Column.texts("tries");

  /** The digest of each attempt's URL, or empty. */
  public static final Column<List<String>> ATTEMPT_URLS = Column.texts("to");

  /** The error with which it was given up, until another attempt ends. */
  public static final Column<String> GIVEN_UP_WITH = Column.text("why");

  /** The mark of the job that made it, or last retried it. */
  public static final Column<String> JOB = Column.text("job");

  /** On a delivery that is in an ordering group, and on that group's head row. */
  public static final Column<String> ORDERING_KEY = Column.text("place");

  /** On a pending delivery that waits for one ahead of it. */
  public static final Column<String> BLOCKED = Column.text("blocked");

  /** On a pending delivery that has been pulled. */
  public static final Column<Long> PULLED_AT = Column.number("pulled");

  /** The event's row is known to last until then. */
  public static final Column<Long> EVENT_KEPT_UNTIL = Column.number("keep");

  /** On the row of a captured response body. */
  public static final Column<String> RESPONSE_BODY = Column.text("body");

  /**
   * On a captured response body whose secrets were masked before it was stored, as they are since
   * format 3.
   */
  public static final Column<String> MASKED = Column.text("masked");

  /**
   * On a manifest, gzipped: a line for each event, with its project's digest, its key and its
   * endpoints.
   */
  public static final Column<SdkBytes> QUEUED = Column.bytes("q");

  /** {@code project#endpoint#shard}. */
  public static final Column<String> ENDPOINT = Column.text("ep");

  /**
   * {@code new}, {@code waiting} or {@code failed}, then {@code #} and the index partition. It is
   * absent during the first attempt, and once the delivery is delivered.
   */
  public static final Column<String> STATE = Column.text("st");

  /** {@code project#sk}, on a failed row with an {@code f} before the {@code sk}. */
  public static final Column<String> STATE_POSITION = Column.text("stp");

  /**
   * {@code due#partition} on a waiting row, {@code held#project#endpoint#shard} on a backlogged
   * row, and {@code failed#project#endpoint#shard} on a failed row.
   */
  public static final Column<String> DUE = Column.text("due");

  /**
   * The reminder's time, sortable, then {@code #project#sk}. On a backlogged or failed row, {@code
   * sk}.
   */
  public static final Column<String> DUE_POSITION = Column.text("duep");

  public static final Index BY_ENDPOINT = new Index("byEndpoint", ENDPOINT, Column.SK);
  public static final Index BY_STATE = new Index("byState", STATE, STATE_POSITION);
  public static final Index BY_DUE = new Index("due", DUE, DUE_POSITION);

  DeliveryTable(DynamoDbClient client, Variables variables) {
    super(
        client,
        variables.required("POSTRIDER_DELIVERIES_TABLE"),
        Index.TABLE,
        BY_ENDPOINT,
        BY_STATE,
        BY_DUE);
  }
}
