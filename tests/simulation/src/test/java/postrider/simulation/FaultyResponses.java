package postrider.simulation;

import static postrider.simulation.SimulationContext.SECOND;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import software.amazon.awssdk.core.SdkRequest;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.BatchExecuteStatementRequest;
import software.amazon.awssdk.services.dynamodb.model.BatchGetItemResponse;
import software.amazon.awssdk.services.dynamodb.model.BatchStatementRequest;
import software.amazon.awssdk.services.dynamodb.model.KeysAndAttributes;
import software.amazon.awssdk.services.dynamodb.model.QueryRequest;
import software.amazon.awssdk.services.dynamodb.model.QueryResponse;
import software.amazon.awssdk.services.sqs.model.BatchResultErrorEntry;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchResponse;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchResultEntry;

/** Injects the faults that AWS can report under HTTP 200, and that an emulator never produces. */
record FaultyResponses(SimulationContext sim, RowHistory rowHistory, QueuePollers queues) {
  static final long MAX_LAG = 10 * SECOND;

  BatchGetItemResponse partial(BatchGetItemResponse whole) {
    if (!sim.tries(Fault.PARTIAL_BATCH_READ)) {
      return whole;
    }
    var read = new HashMap<String, List<Map<String, AttributeValue>>>();
    var unread = new HashMap<String, KeysAndAttributes>();
    new TreeMap<>(whole.responses())
        .forEach(
            (table, items) -> {
              var left = items.stream().collect(Collectors.partitioningBy(item -> sim.chance(0.5)));
              read.put(table, left.get(false));
              var keys = left.get(true).stream().map(item -> new Item(item).key()).toList();
              if (!keys.isEmpty()) {
                unread.put(table, KeysAndAttributes.builder().keys(keys).build());
              }
            });
    if (!unread.isEmpty()) {
      sim.hit(Fault.PARTIAL_BATCH_READ);
    }
    return whole.toBuilder().responses(read).unprocessedKeys(unread).build();
  }

  SendMessageBatchResponse partial(SendMessageBatchResponse whole) {
    var sent = new ArrayList<SendMessageBatchResultEntry>();
    var failed = new ArrayList<BatchResultErrorEntry>();
    for (SendMessageBatchResultEntry entry : whole.successful()) {
      if (sim.tries(Fault.PARTIAL_BATCH_SEND)) {
        queues.dropMessage(entry.messageId());
        failed.add(
            BatchResultErrorEntry.builder()
                .id(entry.id())
                .code("InternalError")
                .senderFault(false)
                .build());
      } else {
        sent.add(entry);
      }
    }
    if (!failed.isEmpty()) {
      sim.hit(Fault.PARTIAL_BATCH_SEND);
    }
    return whole.toBuilder().successful(sent).failed(failed).build();
  }

  /** Makes some statements fail without effect, by pointing them at a table that does not exist. */
  SdkRequest withFailingStatements(SdkRequest request) {
    if (!(request instanceof BatchExecuteStatementRequest batch)
        || !sim.injects(Fault.PARTIAL_BATCH_WRITE)) {
      return request;
    }
    var statements = new ArrayList<>(batch.statements());
    for (int i = (int) sim.between(0, statements.size() - 1); i < statements.size(); i += 2) {
      BatchStatementRequest one = statements.get(i);
      statements.set(
          i, one.toBuilder().statement(one.statement().replaceFirst("\"", "\"absent-")).build());
    }
    return batch.toBuilder().statements(statements).build();
  }

  /** Gives one of a project's endpoint rows an unknown format version. */
  QueryResponse unreadable(QueryResponse page, Lambda.Run run) {
    var items = new ArrayList<>(page.items());
    if (items.isEmpty()
        || !items.get(0).containsKey("secretPrefix")
        || !sim.injects(Fault.UNREADABLE_ROW)) {
      return page;
    }
    run.sawUnreadableRow = true;
    var row = new HashMap<>(items.get(0));
    row.put("v", AttributeValue.fromN("99"));
    items.set(0, row);
    return page.toBuilder().items(items).build();
  }

  /**
   * Returns the index as it was a moment ago: new entries are missing, and removed ones are still
   * there.
   */
  QueryResponse lagging(QueryRequest query, QueryResponse fresh) {
    if (query.indexName() == null || !sim.tries(Fault.LAGGING_INDEX)) {
      return fresh;
    }
    Matcher condition =
        Pattern.compile("(\\S+) = (\\S+) AND (\\S+) BETWEEN (\\S+) AND (\\S+)")
            .matcher(query.keyConditionExpression());
    sim.check(condition.matches(), "the simulation knows each query", query);
    String partition = query.expressionAttributeNames().get(condition.group(1));
    String sort = query.expressionAttributeNames().get(condition.group(3));
    IntFunction<String> value =
        group -> query.expressionAttributeValues().get(condition.group(group)).s();
    Comparator<Item> rising = Comparator.comparing(row -> row.text(sort));
    List<Item> old =
        rowHistory
            .rowsAt(query.tableName(), sim.now() - sim.between(1, MAX_LAG))
            .filter(
                row ->
                    row.text(partition).equals(value.apply(2))
                        && row.text(sort).compareTo(value.apply(4)) >= 0
                        && row.text(sort).compareTo(value.apply(5)) <= 0)
            .sorted(query.scanIndexForward() ? rising : rising.reversed())
            .limit(query.limit())
            .toList();
    if (old.stream()
        .map(row -> row.text(sort))
        .toList()
        .equals(fresh.items().stream().map(row -> row.get(sort).s()).toList())) {
      return fresh;
    }
    sim.hit(Fault.LAGGING_INDEX);
    var projected = List.of("pk", "sk", partition, sort, "head", "exp");
    var items =
        old.stream().<Map<String, AttributeValue>>map(row -> new HashMap<>(row.values())).toList();
    items.forEach(item -> item.keySet().retainAll(projected));
    return fresh.toBuilder()
        .items(items)
        .count(items.size())
        .lastEvaluatedKey(items.size() == query.limit() ? items.get(items.size() - 1) : null)
        .build();
  }
}
