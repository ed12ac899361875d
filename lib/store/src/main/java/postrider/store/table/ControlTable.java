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
  public static final Column<String> ID = Column.text("id");
  public static final Column<String> NAME = Column.text("name");
  public static final Column<Long> CREATED_AT = Column.number("at");

  /** Ciphertext: an endpoint's secrets, a stored reply, or the data key. */
  public static final Column<SdkBytes> SEALED = Column.bytes("sealed");

  /** On the data key's row: the earlier keys that may still be in use, wrapped and in Base64. */
  public static final Column<List<String>> FORMER_KEYS = Column.texts("formerKeys");

  /** On a project: changes in the same transaction as any of its endpoints. */
  public static final Column<Long> ENDPOINTS_VERSION = Column.number("endpointsVersion");

  /**
   * On a project: changes with the version above, unless the change did not update the
   * active-endpoint index.
   */
  public static final Column<Long> ACTIVE_INDEX_VERSION = Column.number("rollVersion");

  /**
   * On the active-endpoint index's marker: the difference of those two versions. The index is
   * complete while that difference stays the same.
   */
  public static final Column<Long> ACTIVE_INDEX_GAP = Column.number("gap");

  /** On a permit: the endpoint of each attempt. */
  public static final Column<List<String>> PERMIT_ENDPOINTS = Column.texts("seated");

  /** On the reconciler's row: the last manifest that it has finished in each partition. */
  public static final Column<List<String>> RECONCILED = Column.texts("audited");

  public static final Column<Long> ACTIVE_ENDPOINTS = Column.number("activeEndpoints");

  /** On a project that has ever had an ordered endpoint: how many are not deleted. */
  public static final Column<Long> ORDERED_ENDPOINTS = Column.number("orderedEndpoints");

  /** On an endpoint that is not a URL: its kind, and what that needs, as JSON. */
  public static final Column<String> TARGET = Column.text("target");

  /** On an endpoint: the names of the OAuth and TLS fields that are sealed. */
  public static final Column<List<String>> IDENTITY_FIELDS = Column.texts("identityFields");

  /** On a project that is being erased: the job that does it. */
  public static final Column<String> ERASED_BY = Column.text("erasedBy");

  /** On a project that has erased a resource: no erasure covers what was sent after this. */
  public static final Column<Long> ERASURES_UNTIL = Column.number("erasuresUntil");

  /** On an erasure's marker: when it had marked all of the resource's outbox items. */
  public static final Column<Long> OUTBOX_SEEN_BY = Column.number("outboxSeenBy");

  /** On an endpoint that has opted into anything, as JSON. */
  public static final Column<String> OPTIONS = Column.text("options");

  /** On an endpoint whose options have changed: when they last did. */
  public static final Column<Long> OPTIONS_SINCE = Column.number("optionsSince");

  /** On an endpoint. */
  public static final Column<String> ALIAS = Column.text("alias");

  /** On an endpoint that has lost a header's value or its OAuth client: when it last did. */
  public static final Column<Long> CREDENTIALS_SINCE = Column.number("credentialsSince");

  /** On an endpoint that was made through the Svix API, as JSON. */
  public static final Column<String> SVIX = Column.text("svix");

  public static final Column<Long> DELETED_AT = Column.number("deletedAt");

  /** When the staged secret takes over. */
  public static final Column<Long> ACTIVATES_AT = Column.number("activatesAt");

  /** On a stored reply that shows an endpoint, and on the row of an alias. */
  public static final Column<String> ENDPOINT = Column.text("endpoint");

  /**
   * An endpoint's health: the number of consecutive failed attempts, when they began, and the last
   * one recorded.
   */
  public static final Column<Long> HEALTH_FAILURES = Column.number("troubles");

  public static final Column<Long> HEALTH_FAILURES_SINCE = Column.number("troubledSince");
  public static final Column<Long> HEALTH_FAILURE_AT = Column.number("troubledAt");
  public static final Column<String> LAST_ERROR = Column.text("lastError");

  /** On an endpoint that has become failing. */
  public static final Column<String> FAILING = Column.text("failing");

  public static final Column<String> HOLD = Column.text("hold");

  /** On a paused endpoint: its reasons, unless the only one is that somebody asked for it. */
  public static final Column<List<String>> PAUSES = Column.texts("pauses");

  public static final Column<String> STAGED_SECRET_PREFIX = Column.text("stagedSecretPrefix");
  public static final Column<List<String>> HEADER_NAMES = Column.texts("headerNames");

  /** On an endpoint with a circuit breaker: its failed attempts in a row. */
  public static final Column<Long> FAILURES = Column.number("failures");

  public static final Column<Long> FAILING_SINCE = Column.number("failingSince");

  /**
   * When a rate limit's bucket is full again, or a job rate limit's reserved slots end, in
   * microseconds.
   */
  public static final Column<Long> FULL_AT = Column.number("fullAt");

  public static final Column<String> URL = Column.text("url");
  public static final Column<String> SECRET_PREFIX = Column.text("secretPrefix");
  public static final Column<Long> DISABLED_AT = Column.number("disabledAt");

  /**
   * On an endpoint or a project that is over its tenant limits: attempts need a permit until then.
   */
  public static final Column<Long> SLOW_UNTIL = Column.number("slowUntil");

  /** On a project: how often its portal links have been revoked. */
  public static final Column<Long> REVOCATIONS = Column.number("revocations");

  /** On a project or an endpoint, as JSON. */
  public static final Column<String> METADATA = Column.text("metadata");

  /** On a project: its other names. */
  public static final Column<String> UID = Column.text("uid");

  public static final Column<String> FORMER_ID = Column.text("formerId");

  /** On a project: when the last of its logged-out portal links expires. */
  public static final Column<Long> LOGOUTS_UNTIL = Column.number("logoutsUntil");

  public static final Column<String> ALERT_EMAIL = Column.text("alertEmail");

  /** Set if a project's last mail said that no endpoint is failing. */
  public static final Column<String> GOOD_NEWS = Column.text("goodNews");

  /** The portal's appearance as JSON, or a digest of a project's last mail. */
  public static final Column<String> CONTENT = Column.text("content");

  /**
   * On an API key, a job, a stored reply outside its project's partition, and a project's other
   * name: that project.
   */
  public static final Column<String> PROJECT = Column.text("project");

  /** On a job: what it is to do, as JSON. */
  public static final Column<String> TASK = Column.text("task");

  /** Absent once the job is done. */
  public static final Column<String> CHECKPOINT = Column.text("checkpoint");

  public static final Column<Long> PROCESSED = Column.number("processed");

  /** On a job: what it has left alone, by reason, as JSON. */
  public static final Column<String> SKIPPED = Column.text("skipped");

  public static final Column<String> CANCELLED = Column.text("cancelled");
  public static final Column<Long> DUE_AT = Column.number("dueAt");

  public static final Column<Long> SHARDS = Column.number("shards");
  public static final Column<Long> RETENTION = Column.number("retention");

  /** The list that the row is in, such as {@code projects} or {@code endpoints#project}. */
  public static final Column<String> LIST = Column.text("list");

  public static final Column<String> POSITION = Column.text("pos");

  /**
   * A second list that the row is in: a subject's projects, a project's API keys and stored
   * replies, its jobs, or paused or suspended endpoints.
   */
  public static final Column<String> TAG = Column.text("tag");

  public static final Column<String> TAG_POSITION = Column.text("tagPos");

  public static final Index BY_TIME = new Index("byTime", LIST, POSITION);
  public static final Index BY_TAG = new Index("byTag", TAG, TAG_POSITION);

  ControlTable(DynamoDbClient client, Variables variables) {
    super(client, variables.required("POSTRIDER_CONTROL_TABLE"), Index.TABLE, BY_TIME, BY_TAG);
  }

  public RowKey key(ProjectId project, String sk) {
    return new RowKey(this, "project#" + project, sk);
  }

  public RowKey projectKey(ProjectId project) {
    return key(project, "project");
  }

  /**
   * A project that is being erased counts as absent. So does a row that only reserves another
   * project's other name.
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
