package postrider.store.ingest;

import static java.util.Objects.requireNonNull;

import com.amazonaws.services.lambda.runtime.events.DynamodbEvent;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import postrider.core.Times;
import postrider.core.id.ProjectId;
import postrider.runtime.settings.Variables;
import postrider.store.table.Clause;
import postrider.store.table.Column;
import postrider.store.table.RawTable;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.DynamoDbException;
import software.amazon.awssdk.services.dynamodb.model.QueryRequest;
import software.amazon.awssdk.services.dynamodb.model.QueryResponse;
import software.amazon.awssdk.services.dynamodb.model.ScanRequest;
import software.amazon.awssdk.services.dynamodb.model.ScanResponse;

/** The table of {@code {projectId, id, body}} items that producers commit with their own writes. */
@Singleton
public record Outbox(DynamoDbClient client, Variables variables) {
  private static final Duration REJECTED_KEPT = Duration.ofDays(30);
  private static final int ROOM_FOR_REASON = 1000;

  /** An erasure may have to write each item of a page before it checks the time again. */
  private static final int ERASURES_PAGE = 1000;

  private static final Column<String> ID = Column.text("id");
  private static final Column<String> BODY = Column.text("body");
  private static final Column<String> REASON = Column.text("rejectedReason");
  private static final Column<String> REJECTED_AT = Column.text("rejectedAt");
  private static final Column<Long> REJECTED_UNTIL = Column.number("rejectedUntil");
  private static final Column<Long> SEEN_AT = Column.number("seenByErasureAt");

  public record Key(String projectId, String id) {
    private static Key of(Map<String, AttributeValue> item) {
      return new Key(requireNonNull(item.get("projectId")).s(), requireNonNull(item.get("id")).s());
    }

    private Map<String, AttributeValue> attributes() {
      return Map.of("projectId", AttributeValue.fromS(projectId), "id", AttributeValue.fromS(id));
    }
  }

  /**
   * One item.
   *
   * @param body empty if that is missing or not a string
   * @param seenAt when an erasure of its resource found it in the table
   */
  public record Item(Key key, Optional<String> body, boolean rejected, Optional<Instant> seenAt) {
    private static Item of(Map<String, AttributeValue> item) {
      return new Item(
          Key.of(item),
          Optional.ofNullable(item.get(BODY.name())).map(AttributeValue::s),
          item.containsKey(REASON.name()),
          Optional.ofNullable(item.get(SEEN_AT.name()))
              .map(AttributeValue::n)
              .map(millis -> Instant.ofEpochMilli(Long.parseLong(millis))));
    }

    /** A write's condition that no producer has put another body there meanwhile. */
    private Clause unchanged() {
      return body.map(text -> Clause.holds(BODY, text))
          .orElse(Clause.present(ID).and(Clause.of("NOT attribute_type(?, ?)", BODY, "S")));
    }

    public boolean wasSeenBy(Instant time) {
      return seenAt.filter(seen -> !seen.isAfter(time)).isPresent();
    }

    @Override
    public String toString() {
      return key.toString();
    }
  }

  /**
   * The keys of the waiting items in one page of the table, and the key at which the page ends.
   * {@code end} is empty for the last page.
   */
  public record Page(List<Key> waiting, Optional<Key> end) {}

  /** Some of a project's items, and the id after which there may be more. */
  public record Mentions(List<Item> items, Optional<String> stoppedAt) {}

  /**
   * What the stream says of an item, in times that are rounded down to the second. The item may
   * have been written again since.
   *
   * @param last the latest write, which may be an erasure's mark
   * @param inserted the latest write that only a producer can have made, or else the epoch
   */
  public record Writes(Instant last, Instant inserted) {
    public static Optional<Writes> of(DynamodbEvent.DynamodbStreamRecord record) {
      boolean insert = "INSERT".equals(record.getEventName());
      return Optional.ofNullable(record.getDynamodb().getApproximateCreationDateTime())
          .map(Date::toInstant)
          .map(time -> new Writes(time, insert ? time : Instant.EPOCH));
    }

    public Writes and(Writes next) {
      return new Writes(next.last, Times.later(inserted, next.inserted));
    }

    /**
     * Returns the earliest time at which the item can have been put. That can be before its
     * insertion, because a restore copies an item together with its mark.
     */
    public Instant earliest(Item item) {
      return item.seenAt().map(seen -> Times.earlier(seen, inserted)).orElse(last);
    }
  }

  /** The stream carries keys only. The item is read afresh, so a stale record does nothing. */
  public static Optional<Key> written(DynamodbEvent.DynamodbStreamRecord record) {
    var keys = record.getDynamodb().getKeys();
    String project = requireNonNull(keys.get("projectId")).getS();
    var key = new Key(project, requireNonNull(keys.get("id")).getS());
    return "REMOVE".equals(record.getEventName()) ? Optional.empty() : Optional.of(key);
  }

  /** Returns nothing for a rejected item. */
  public Optional<Item> find(Key key) {
    return table().get(key.attributes()).map(Item::of).filter(item -> !item.rejected());
  }

  /**
   * A page of a project's items whose body holds the text, or an escape that may hide it.
   *
   * @param after the id of an item, or empty
   */
  public Mentions mentioning(ProjectId project, String text, String after) {
    var query =
        queryOf(project, ERASURES_PAGE, Map.of(":text", text, ":escape", "\\"))
            .exclusiveStartKey(
                after.isEmpty() ? null : new Key(project.value(), after).attributes())
            .filterExpression("contains(body, :text) OR contains(body, :escape)");
    QueryResponse page = client.query(query.build());
    return new Mentions(
        page.items().stream().map(Item::of).toList(),
        Optional.ofNullable(page.lastEvaluatedKey().get("id")).map(AttributeValue::s));
  }

  /** Records that an erasure has seen the item. An earlier mark is kept. */
  public void mark(Item item, Instant now) {
    try {
      update(item, Clause.set(SEEN_AT, now), Clause.absent(SEEN_AT));
    } catch (DynamoDbException e) {
      // An item that is too full for a mark must not stop the erasure of the others.
      if (!isTooLarge(e)) {
        throw e;
      }
    }
  }

  /** Removes the item's body and its reason, which can quote the body. */
  public void eraseRejected(Item item) {
    Clause erased = Clause.set(REASON, "Its resource has been erased.").andRemove(BODY);
    update(item, erased, Clause.present(REASON));
  }

  private static boolean isTooLarge(DynamoDbException e) {
    return "ValidationException".equals(e.awsErrorDetails().errorCode());
  }

  /** Does nothing if the item has been processed, or a producer has replaced its body. */
  private void update(Item item, Clause change, Clause condition) {
    table().update(item.key().attributes(), change, item.unchanged().and(condition));
  }

  /** Reads up to 1 MB. Rejected items count towards that, and are billed. */
  public Page pageAfter(Optional<Key> start) {
    var scan =
        ScanRequest.builder()
            .tableName(table().name())
            .exclusiveStartKey(start.map(Key::attributes).orElse(null))
            .projectionExpression("projectId, id")
            .filterExpression("attribute_not_exists(rejectedReason)");
    ScanResponse page = client.scan(scan.build());
    return new Page(
        page.items().stream().map(Key::of).toList(),
        Optional.of(page.lastEvaluatedKey()).filter(key -> !key.isEmpty()).map(Key::of));
  }

  /** Leaves the item alone if it has a new body, which has a stream record of its own. */
  public void remove(Item item) {
    table().delete(item.key().attributes(), item.unchanged());
  }

  /**
   * Marks the item as rejected, and returns whether it was still there. A producer retries it by
   * putting it again.
   */
  public boolean reject(Item item, String reason, Instant now) {
    try {
      return table().update(item.key().attributes(), rejection(reason, now), item.unchanged());
    } catch (DynamoDbException e) {
      String body = item.body().orElse("");
      if (!isTooLarge(e) || body.length() < 2 * ROOM_FOR_REASON) {
        throw e;
      }
      // The item is at DynamoDB's size limit.
      String start = body.substring(0, body.offsetByCodePoints(body.length(), -ROOM_FOR_REASON));
      Clause cut = rejection(reason + " The end of 'body' was cut to make room for this.", now);
      return table().update(item.key().attributes(), cut.andSet(BODY, start), item.unchanged());
    }
  }

  private static Clause rejection(String reason, Instant now) {
    return Clause.set(REASON, reason)
        .andSet(REJECTED_AT, Times.format(now))
        .andSet(REJECTED_UNTIL, now.plus(REJECTED_KEPT).getEpochSecond());
  }

  /** Retries every rejected item, as if it had been put again. */
  public void tryRejectedAgain() {
    var rejected =
        ScanRequest.builder()
            .tableName(table().name())
            .consistentRead(true)
            .filterExpression("attribute_exists(rejectedReason)");
    Clause change = Clause.of("REMOVE ?, ?, ?", REASON, REJECTED_AT, REJECTED_UNTIL);
    for (var item : client.scanPaginator(rejected.build()).items()) {
      table().update(Key.of(item).attributes(), change, null);
    }
  }

  public List<Key> keysOf(ProjectId project, int limit) {
    var query = queryOf(project, limit, Map.of()).projectionExpression("projectId, id");
    return client.query(query.build()).items().stream().map(Key::of).toList();
  }

  private QueryRequest.Builder queryOf(ProjectId project, int limit, Map<String, String> texts) {
    var values = new HashMap<>(Map.of(":project", AttributeValue.fromS(project.value())));
    texts.forEach((name, text) -> values.put(name, AttributeValue.fromS(text)));
    return QueryRequest.builder()
        .tableName(table().name())
        .consistentRead(true)
        .limit(limit)
        .keyConditionExpression("projectId = :project")
        .expressionAttributeValues(values);
  }

  public void delete(Key key) {
    table().delete(key.attributes(), null);
  }

  private RawTable table() {
    return new RawTable(client, variables.required("POSTRIDER_OUTBOX_TABLE"));
  }
}
