package postrider.store.table;

import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import postrider.core.Bytes;
import postrider.core.Times;
import postrider.core.id.ProjectId;
import postrider.core.project.Metadata;
import postrider.runtime.json.Fields;
import postrider.runtime.settings.Variables;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;

/**
 * Everything but events and deliveries. All rows of a project share one partition. Indexes hold
 * keys only.
 */
@Singleton
public final class ControlTable extends Table {
  // On rows of several kinds
  public static final Column<String> ID = Column.text("id");
  public static final Column<String> NAME = Column.text("name");
  public static final Column<Long> CREATED_AT = Column.number("at");
  public static final Column<String> METADATA = Column.text("metadata");

  /** Ciphertext: an endpoint's secrets, a stored reply, or the data key. */
  public static final Column<SdkBytes> SEALED = Column.bytes("sealed");

  /** The project of a row outside its partition, and of a job. */
  public static final Column<String> PROJECT = Column.text("project");

  /** The endpoint that a stored reply shows, that an alias names, or that a mail is about. */
  public static final Column<String> ENDPOINT = Column.text("endpoint");

  /** The attempts of this endpoint, or of this whole project, need a permit until then. */
  public static final Column<Long> SLOW_UNTIL = Column.number("slowUntil");

  /** When a token bucket is full again, or a job rate limit's slots end, in microseconds. */
  public static final Column<Long> FULL_AT = Column.number("fullAt");

  /** The portal's appearance as JSON, or a digest of a project's last mail. */
  public static final Column<String> CONTENT = Column.text("content");

  // A row can be in two lists: one such as "projects", and a second that a tag names.
  public static final Column<String> LIST = Column.text("list");
  public static final Column<String> POSITION = Column.text("pos");
  public static final Column<String> TAG = Column.text("tag");
  public static final Column<String> TAG_POSITION = Column.text("tagPos");

  // On a project
  public static final Column<String> UID = Column.text("uid");
  public static final Column<String> FORMER_ID = Column.text("formerId");
  public static final Column<String> ALERT_EMAIL = Column.text("alertEmail");
  public static final Column<Long> ACTIVE_ENDPOINTS = Column.number("activeEndpoints");

  /** It changes in the same transaction as any of the project's endpoints. */
  public static final Column<Long> ENDPOINTS_VERSION = Column.number("endpointsVersion");

  /** It changes with the version above, unless the active-endpoint index was not updated. */
  public static final Column<Long> ACTIVE_INDEX_VERSION = Column.number("rollVersion");

  /** How many are not deleted. It is absent if the project has never had an ordered endpoint. */
  public static final Column<Long> ORDERED_ENDPOINTS = Column.number("orderedEndpoints");

  /** The job that is erasing the project. An erasure's marker names its job here too. */
  public static final Column<String> ERASED_BY = Column.text("erasedBy");

  /** No erasure of a resource covers what was sent after this time. */
  public static final Column<Long> ERASURES_UNTIL = Column.number("erasuresUntil");

  // How often its portal links have been revoked, and when the last logged-out one expires
  public static final Column<Long> REVOCATIONS = Column.number("revocations");
  public static final Column<Long> LOGOUTS_UNTIL = Column.number("logoutsUntil");

  // On an endpoint
  public static final Column<String> URL = Column.text("url");
  public static final Column<String> ALIAS = Column.text("alias");
  public static final Column<String> HOLD = Column.text("hold");
  public static final Column<Long> DISABLED_AT = Column.number("disabledAt");
  public static final Column<Long> DELETED_AT = Column.number("deletedAt");

  // Its JSON columns are absent while they would hold the defaults.
  public static final Column<String> TARGET = Column.text("target");
  public static final Column<String> SVIX = Column.text("svix");
  public static final Column<String> OPTIONS = Column.text("options");
  public static final Column<Long> OPTIONS_SINCE = Column.number("optionsSince");

  /** The reasons for its pause, unless the only one is that somebody asked for it. */
  public static final Column<List<String>> PAUSES = Column.texts("pauses");

  /** When it last lost a header's value or its OAuth client. */
  public static final Column<Long> CREDENTIALS_SINCE = Column.number("credentialsSince");

  // Its Secrets.Hints
  public static final Column<String> SECRET_PREFIX = Column.text("secretPrefix");
  public static final Column<String> STAGED_SECRET_PREFIX = Column.text("stagedSecretPrefix");
  public static final Column<Long> ACTIVATES_AT = Column.number("activatesAt");
  public static final Column<List<String>> HEADER_NAMES = Column.texts("headerNames");
  public static final Column<List<String>> IDENTITY_FIELDS = Column.texts("identityFields");

  // Its Health
  public static final Column<Long> HEALTH_FAILURES = Column.number("troubles");
  public static final Column<Long> HEALTH_FAILURES_SINCE = Column.number("troubledSince");
  public static final Column<Long> HEALTH_FAILURE_AT = Column.number("troubledAt");
  public static final Column<String> LAST_ERROR = Column.text("lastError");
  public static final Column<String> FAILING = Column.text("failing");

  // Its circuit breaker's Streak
  public static final Column<Long> FAILURES = Column.number("failures");
  public static final Column<Long> FAILING_SINCE = Column.number("failingSince");

  // On a job. The task and the skipped counts are JSON, and a job that is done has no checkpoint.
  public static final Column<String> TASK = Column.text("task");
  public static final Column<String> CHECKPOINT = Column.text("checkpoint");
  public static final Column<Long> PROCESSED = Column.number("processed");
  public static final Column<String> SKIPPED = Column.text("skipped");
  public static final Column<String> CANCELLED = Column.text("cancelled");
  public static final Column<Long> DUE_AT = Column.number("dueAt");

  // On other rows. The class that stores each row says what its columns mean.
  public static final Column<Long> ACTIVE_INDEX_GAP = Column.number("gap");
  public static final Column<List<String>> FORMER_KEYS = Column.texts("formerKeys");
  public static final Column<String> GOOD_NEWS = Column.text("goodNews");
  public static final Column<Long> OUTBOX_SEEN_BY = Column.number("outboxSeenBy");
  public static final Column<List<String>> PERMIT_ENDPOINTS = Column.texts("seated");
  public static final Column<List<String>> RECONCILED = Column.texts("audited");
  public static final Column<Long> RETENTION = Column.number("retention");
  public static final Column<Long> SHARDS = Column.number("shards");

  public static final Index BY_TIME = new Index("byTime", LIST, POSITION);
  public static final Index BY_TAG = new Index("byTag", TAG, TAG_POSITION);

  ControlTable(DynamoDbClient client, Variables variables) {
    super(client, variables.required("POSTRIDER_CONTROL_TABLE"));
  }

  public RowKey key(ProjectId project, String sk) {
    return new RowKey(this, "project#" + project, sk);
  }

  public RowKey projectKey(ProjectId project) {
    return key(project, "project");
  }

  /**
   * Returns false for a project that is being erased, and for a row that only reserves another
   * project's name.
   */
  public static boolean isLiveProject(Row project) {
    return project.find(ERASED_BY).isEmpty() && project.find(PROJECT).isEmpty();
  }

  public static ProjectId projectOf(Row row) {
    return new ProjectId(row.get(Column.PK).substring("project#".length()));
  }

  public static Metadata metadataOf(Row row) {
    return row.find(METADATA)
        .map(Fields::of)
        .map(all -> new Metadata(all.each(all::text)))
        .orElse(Metadata.NONE);
  }

  public RowKey deploymentKey(String sk) {
    return new RowKey(this, "deployment", sk);
  }

  /** A new row that appears in a list, newest first. */
  public static Row listed(RowKey key, String list, String id, Instant createdAt) {
    return Row.at(key)
        .set(ID, id)
        .setTime(CREATED_AT, createdAt)
        .set(LIST, list)
        .set(POSITION, position(id, createdAt));
  }

  public static String position(String id, Instant createdAt) {
    return Times.sortable(createdAt) + Bytes.hash(id).substring(0, 20);
  }
}
