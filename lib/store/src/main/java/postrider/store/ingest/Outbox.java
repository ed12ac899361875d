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
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.ConditionalCheckFailedException;
import software.amazon.awssdk.services.dynamodb.model.DynamoDbException;
import software.amazon.awssdk.services.dynamodb.model.QueryResponse;
import software.amazon.awssdk.services.dynamodb.model.ScanResponse;

/**
 * The table of {@code {projectId, id, body}} items that producers commit together with their own
 * writes.
 */
@Singleton
public record Outbox(DynamoDbClient client, Variables variables) {
  private static final Duration REJECTED_KEPT = Duration.ofDays(30);
  private static final int ROOM_FOR_REASON = 1000;

  /** An erasure may have to write each item of a page before it checks the time again. */
  private static final int ERASURES_PAGE = 1000;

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
          Optional.ofNullable(item.get("body")).map(AttributeValue::s),
          item.containsKey("rejectedReason"),
          Optional.ofNullable(item.get("seenByErasureAt"))
              .map(AttributeValue::n)
              .map(millis -> Instant.ofEpochMilli(Long.parseLong(millis))));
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
   * The keys of the waiting items in one part of the table, and the key at which that part ends
   * unless it is the last.
   */
  public record Page(List<Key> waiting, Optional<Key> end) {}

  /** Some of a project's items, and the id after which there may be more. */
  public record Mentions(List<Item> items, Optional<String> stoppedAt) {}

  /**
   * What the stream says of an item, in times that are rounded down to the second. The item may
   * have been written again since. *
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
     * Returns the earliest time at which the item can have been put. A restore copies an item with
     * its mark.
     */
    public Instant earliest(Item item) {
      return item.seenAt().map(seen -> Times.earlier(seen, inserted)).orElse(last);
    }
  }

  /**
   * The stream carries keys only: the item is read as it is now, so a stale record does nothing.
   */
  public static Optional<Key> written(DynamodbEvent.DynamodbStreamRecord record) {
    var keys = record.getDynamodb().getKeys();
    return "REMOVE".equals(record.getEventName())
        ? Optional.empty()
        : Optional.of(
            new Key(
                requireNonNull(keys.get("projectId")).getS(),
                requireNonNull(keys.get("id")).getS()));
  }

  /** Returns nothing for a rejected item. */
  public Optional<Item> find(Key key) {
    return Optional.of(
            client
                .getItem(get -> get.tableName(table()).key(key.attributes()).consistentRead(true))
                .item())
        .filter(item -> !item.isEmpty())
        .map(Item::of)
        .filter(item -> !item.rejected());
  }

  /**
   * A page of a project's items whose body holds the text, or an escape that may hide it.
   *
   * @param after the id of an item, or empty
   */
  public Mentions mentioning(ProjectId project, String text, String after) {
    QueryResponse page =
        client.query(
            query ->
                query
                    .tableName(table())
                    .consistentRead(true)
                    .limit(ERASURES_PAGE)
                    .exclusiveStartKey(
                        after.isEmpty() ? null : new Key(project.value(), after).attributes())
                    .keyConditionExpression("projectId = :project")
                    .filterExpression("contains(body, :text) OR contains(body, :escape)")
                    .expressionAttributeValues(
                        Map.of(
                            ":project", AttributeValue.fromS(project.value()),
                            ":text", AttributeValue.fromS(text),
                            ":escape", AttributeValue.fromS("\\"))));
    return new Mentions(
        page.items().stream().map(Item::of).toList(),
        Optional.ofNullable(page.lastEvaluatedKey().get("id")).map(AttributeValue::s));
  }

  /** Records that an erasure has seen the item. An earlier mark is kept. */
  public void mark(Item item, Instant now) {
    try {
      update(
          item,
          "SET seenByErasureAt = :value",
          "body = :body AND attribute_not_exists(seenByErasureAt)",
          AttributeValue.fromN(Long.toString(now.toEpochMilli())));
    } catch (DynamoDbException e) {
      // An item that is too full for a mark must not stop the erasure of the others.
      if (!isTooLarge(e)) {
        throw e;
      }
    }
  }

  /** Removes the item's body and its reason, which can quote the body. */
  public void eraseRejected(Item item) {
    update(
        item,
        "SET rejectedReason = :value REMOVE body",
        "body = :body AND attribute_exists(rejectedReason)",
        AttributeValue.fromS("Its resource has been erased."));
  }

  private static boolean isTooLarge(DynamoDbException e) {
    return "ValidationException".equals(e.awsErrorDetails().errorCode());
  }

  private void update(Item item, String change, String condition, AttributeValue value) {
    try {
      client.updateItem(
          update ->
              update
                  .tableName(table())
                  .key(item.key().attributes())
                  .updateExpression(change)
                  .conditionExpression(condition)
                  .expressionAttributeValues(
                      Map.of(
                          ":body",
                          AttributeValue.fromS(item.body().orElseThrow()),
                          ":value",
                          value)));
    } catch (ConditionalCheckFailedException changed) {
      // The item has been processed, or a producer has replaced its body.
    }
  }

  /** Reads up to 1 MB. Rejected items count towards that, and are billed. */
  public Page pageAfter(Optional<Key> start) {
    ScanResponse page =
        client.scan(
            scan ->
                scan.tableName(table())
                    .exclusiveStartKey(start.map(Key::attributes).orElse(null))
                    .projectionExpression("projectId, id")
                    .filterExpression("attribute_not_exists(rejectedReason)"));
    return new Page(
        page.items().stream().map(Key::of).toList(),
        Optional.of(page.lastEvaluatedKey()).filter(key -> !key.isEmpty()).map(Key::of));
  }

  /** Leaves an item alone if a producer has put another body there meanwhile. */
  public void remove(Item item) {
    try {
      client.deleteItem(
          delete ->
              delete
                  .tableName(table())
                  .key(item.key().attributes())
                  .conditionExpression("body = :body")
                  .expressionAttributeValues(
                      Map.of(":body", AttributeValue.fromS(item.body().orElseThrow()))));
    } catch (ConditionalCheckFailedException changed) {
      // The new body has a stream record of its own.
    }
  }

  /**
   * Marks the item as rejected, and returns whether it was still there. A producer retries it by
   * putting it again.
   */
  public boolean reject(Item item, String reason, Instant now) {
    try {
      return markRejected(item, reason, now, Optional.empty());
    } catch (DynamoDbException e) {
      String body = item.body().orElse("");
      if (!isTooLarge(e) || body.length() < 2 * ROOM_FOR_REASON) {
        throw e;
      }
      // The item is at DynamoDB's size limit.
      String start = body.substring(0, body.offsetByCodePoints(body.length(), -ROOM_FOR_REASON));
      return markRejected(
          item,
          reason + " The end of 'body' was cut to make room for this.",
          now,
          Optional.of(start));
    }
  }

  private boolean markRejected(Item item, String reason, Instant now, Optional<String> cutBody) {
    var values =
        new HashMap<>(
            Map.of(
                ":reason",
                AttributeValue.fromS(reason),
                ":at",
                AttributeValue.fromS(Times.format(now)),
                ":ttl",
                AttributeValue.fromN(Long.toString(now.plus(REJECTED_KEPT).getEpochSecond())),
                ":body",
                AttributeValue.fromS(item.body().orElse("S"))));
    cutBody.ifPresent(body -> values.put(":cut", AttributeValue.fromS(body)));
    String unchanged =
        item.body().isPresent()
            ? "body = :body"
            : "attribute_exists(id) AND NOT attribute_type(body, :body)";
    try {
      client.updateItem(
          update ->
              update
                  .tableName(table())
                  .key(item.key().attributes())
                  .updateExpression(
                      "SET rejectedReason = :reason, rejectedAt = :at, rejectedUntil = :ttl"
                          + (cutBody.isPresent() ? ", body = :cut" : ""))
                  .conditionExpression(unchanged)
                  .expressionAttributeValues(values));
      return true;
    } catch (ConditionalCheckFailedException changed) {
      return false;
    }
  }

  /** Retries every rejected item, as if it had been put again. */
  public void tryRejectedAgain() {
    for (var item :
        client
            .scanPaginator(
                scan ->
                    scan.tableName(table())
                        .consistentRead(true)
                        .filterExpression("attribute_exists(rejectedReason)"))
            .items()) {
      client.updateItem(
          update ->
              update
                  .tableName(table())
                  .key(Key.of(item).attributes())
                  .updateExpression("REMOVE rejectedReason, rejectedAt, rejectedUntil"));
    }
  }

  public List<Key> keysOf(ProjectId project, int limit) {
    return client
        .query(
            query ->
                query
                    .tableName(table())
                    .consistentRead(true)
                    .limit(limit)
                    .projectionExpression("projectId, id")
                    .keyConditionExpression("projectId = :project")
                    .expressionAttributeValues(
                        Map.of(":project", AttributeValue.fromS(project.value()))))
        .items()
        .stream()
        .map(Key::of)
        .toList();
  }

  public void delete(Key key) {
    client.deleteItem(delete -> delete.tableName(table()).key(key.attributes()));
  }

  private String table() {
    return variables.required("POSTRIDER_OUTBOX_TABLE");
  }
}
