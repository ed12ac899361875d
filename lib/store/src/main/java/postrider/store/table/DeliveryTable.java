package postrider.store.table;

import jakarta.inject.Singleton;
import java.util.List;
import postrider.runtime.settings.Variables;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;

/** Deliveries, by {@code project#shard} and their id's digits. Indexes hold keys only. */
@Singleton
public final class DeliveryTable extends Table {
  // The fields of a Delivery and a StoredDelivery
  public static final Column<String> EVENT_ID = Column.text("evt");
  public static final Column<String> EVENT_TYPE = Column.text("type");
  public static final Column<Long> CREATED_AT = Column.number("at");
  public static final Column<String> GIVEN_UP_WITH = Column.text("why");
  public static final Column<String> ORDERING_KEY = Column.text("place");
  public static final Column<String> JOB = Column.text("job");
  public static final Column<Long> EVENT_KEPT_UNTIL = Column.number("keep");

  /** Each is {@code number,startedAt,durationMs,captured,statusCode,errorCode,errorDetail}. */
  public static final Column<List<String>> ATTEMPTS = Column.texts("tries");

  /** The digest of each attempt's URL, or empty. */
  public static final Column<List<String>> ATTEMPT_URLS = Column.texts("to");

  // Its State. The status is pending, held (which means backlogged), delivered, failed or givenUp.
  public static final Column<String> STATUS = Column.text("is");
  public static final Column<Long> NEXT_ATTEMPT_AT = Column.number("next");
  public static final Column<Long> LEASE_UNTIL = Column.number("lease");
  public static final Column<Long> MESSAGES_SENT = Column.number("sent");
  public static final Column<Long> FINISHED_AT = Column.number("end");
  public static final Column<String> BLOCKED = Column.text("blocked");
  public static final Column<Long> PULLED_AT = Column.number("pulled");

  // The keys of its indexes, which DeliveryRows.setIndexKeys derives from its state
  public static final Column<String> ENDPOINT = Column.text("ep");
  public static final Column<String> STATE = Column.text("st");
  public static final Column<String> STATE_POSITION = Column.text("stp");
  public static final Column<String> DUE = Column.text("due");
  public static final Column<String> DUE_POSITION = Column.text("duep");

  // On a captured response body. Since format 3, its secrets are masked before it is stored.
  public static final Column<String> RESPONSE_BODY = Column.text("body");
  public static final Column<String> MASKED = Column.text("masked");

  /** On a manifest, gzipped: for each event, its project's digest, its key and its endpoints. */
  public static final Column<SdkBytes> QUEUED = Column.bytes("q");

  public static final Index BY_ENDPOINT = new Index("byEndpoint", ENDPOINT, Column.SK);
  public static final Index BY_STATE = new Index("byState", STATE, STATE_POSITION);
  public static final Index BY_DUE = new Index("due", DUE, DUE_POSITION);

  DeliveryTable(DynamoDbClient client, Variables variables) {
    super(client, variables.required("POSTRIDER_DELIVERIES_TABLE"));
  }
}
