package postrider.store.table;

import static java.util.Objects.requireNonNull;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import postrider.runtime.Parallel;
import postrider.store.Retries;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.KeysAndAttributes;

/** Calls that span rows and tables, with the retries that the SDK leaves to its caller. */
@Singleton
public record Batches(
    DynamoDbClient client, Parallel parallel, Clock clock, RandomGenerator random) {
  private static final int MAX_KEYS = 100;

  /** Reads consistently. A missing row gives empty, and an unreadable one throws. */
  public Function<RowKey, Optional<Row>> get(List<RowKey> keys) {
    return read(keys, KeysAndAttributes.builder().consistentRead(true).build());
  }

  /** Reads consistently, and returns the rows that exist, in the order of their keys. */
  public Stream<Row> existing(List<RowKey> keys) {
    return keys.stream().map(get(keys)).flatMap(Optional::stream);
  }

  /** Reads some columns, consistently. */
  public Function<RowKey, Optional<Row>> getColumns(List<RowKey> keys, Column<?>... columns) {
    return read(keys, projecting(columns).consistentRead(true).build());
  }

  /** Reads some columns at half the price. The answer may be a moment old. */
  public Function<RowKey, Optional<Row>> getEventuallyConsistent(
      List<RowKey> keys, Column<?>... columns) {
    return read(keys, projecting(columns).build());
  }

  private static KeysAndAttributes.Builder projecting(Column<?>... columns) {
    var names = new TreeMap<String, String>();
    Stream.concat(Stream.of(Column.PK, Column.SK, Column.FORMAT), Stream.of(columns))
        .forEach(column -> names.put("#" + column.name(), column.name()));
    return KeysAndAttributes.builder()
        .projectionExpression(String.join(",", names.keySet()))
        .expressionAttributeNames(names);
  }

  /** Deletes up to {@code limit} rows whose sort keys extend the prefix, and returns how many. */
  public int deleteSome(Table table, String partition, String prefix, int limit) {
    Table.Rows page = table.page(partition, KeyRange.startingWith(prefix), limit);
    parallel.each(page.rows(), row -> table.delete(table.keyOf(row)));
    return page.rows().size();
  }

  private Function<RowKey, Optional<Row>> read(List<RowKey> keys, KeysAndAttributes how) {
    var items = new HashMap<RowKey, Map<String, AttributeValue>>();
    Parallel.chunks(keys.stream().distinct().toList(), MAX_KEYS)
        .forEach(chunk -> readInto(items, chunk, how));
    return key -> Optional.ofNullable(items.get(key)).map(key.table()::read);
  }

  /** BatchGetItem can leave keys unread under HTTP 200. Those are not absent: ask again. */
  private void readInto(
      Map<RowKey, Map<String, AttributeValue>> items, List<RowKey> keys, KeysAndAttributes how) {
    Map<String, List<RowKey>> byTable =
        keys.stream().collect(Collectors.groupingBy(key -> key.table().name()));
    var unread = new TreeMap<String, KeysAndAttributes>();
    byTable.forEach(
        (name, own) ->
            unread.put(
                name, how.toBuilder().keys(own.stream().map(RowKey::attributes).toList()).build()));
    Retries retries = new Retries(clock, random);
    while (true) {
      var reply = client.batchGetItem(get -> get.requestItems(unread));
      for (var found : reply.responses().entrySet()) {
        Table table = requireNonNull(byTable.get(found.getKey())).get(0).table();
        found.getValue().forEach(item -> items.put(table.keyOf(new Row(item)), item));
      }
      unread.clear();
      reply
          .unprocessedKeys()
          .forEach((name, rest) -> unread.put(name, how.toBuilder().keys(rest.keys()).build()));
      if (unread.isEmpty()) {
        return;
      }

      // A reply's size is limited, so large rows take many calls with nothing wrong.
      if (reply.responses().values().stream().anyMatch(found -> !found.isEmpty())) {
        retries = new Retries(clock, random);
      }
      retries.afterFailure("BatchGetItem kept leaving keys unread");
    }
  }
}
