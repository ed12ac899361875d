package postrider.simulation;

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

/** What AWS may answer under HTTP 200, and an emulator never does. */
record BadAnswers(Fate fate, Ledger ledger, QueuePollers queues) {
  static final long LONGEST_LAG = 10 * Fate.SECOND;

  BatchGetItemResponse partial(BatchGetItemResponse whole) {
    if (!fate.tries(Fault.PARTIAL_BATCH_READ)) {
      return whole;
    }
    var read = new HashMap<String, List<Map<String, AttributeValue>>>();
    var unread = new HashMap<String, KeysAndAttributes>();
    new TreeMap<>(whole.responses())
        .forEach(
            (table, items) -> {
              var left =
                  items.stream().collect(Collectors.partitioningBy(item -> fate.chance(0.5)));
              read.put(table, left.get(false));
              var keys = left.get(true).stream().map(item -> new Item(item).key()).toList();
              if (!keys.isEmpty()) {
                unread.put(table, KeysAndAttributes.builder().keys(keys).build());
              }
            });
    if (!unread.isEmpty()) {
      fate.hit(Fault.PARTIAL_BATCH_READ);
    }
    return whole.toBuilder().responses(read).unprocessedKeys(unread).build();
  }

  SendMessageBatchResponse partial(SendMessageBatchResponse whole) {
    var sent = new ArrayList<SendMessageBatchResultEntry>();
    var failed = new ArrayList<BatchResultErrorEntry>();
    for (SendMessageBatchResultEntry entry : whole.successful()) {
      if (fate.tries(Fault.PARTIAL_BATCH_SEND)) {
        queues.unsend(entry.messageId());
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
      fate.hit(Fault.PARTIAL_BATCH_SEND);
    }
    return whole.toBuilder().successful(sent).failed(failed).build();
  }

  /** Some statements are refused, and take no effect. The emulator does that for a bad table. */
  SdkRequest spoiled(SdkRequest request) {
    if (!(request instanceof BatchExecuteStatementRequest batch)
        || !fate.strikes(Fault.PARTIAL_BATCH_WRITE)) {
      return request;
    }
    var statements = new ArrayList<>(batch.statements());
    for (int i = (int) fate.between(0, statements.size() - 1); i < statements.size(); i += 2) {
      BatchStatementRequest one = statements.get(i);
      statements.set(
          i, one.toBuilder().statement(one.statement().replaceFirst("\"", "\"absent-")).build());
    }
    return batch.toBuilder().statements(statements).build();
  }

  /** Gives one of a project's endpoints a format that nobody knows. */
  QueryResponse unreadable(QueryResponse page, Lambda.Run run) {
    var items = new ArrayList<>(page.items());
    if (items.isEmpty()
        || !items.get(0).containsKey("secretPrefix")
        || !fate.strikes(Fault.UNREADABLE_ROW)) {
      return page;
    }
    run.baffled = true;
    var row = new HashMap<>(items.get(0));
    row.put("v", AttributeValue.fromN("99"));
    items.set(0, row);
    return page.toBuilder().items(items).build();
  }

  /**
   * The index as it was a moment ago: new entries are missing, and removed ones are still there.
   */
  QueryResponse lagging(QueryRequest query, QueryResponse fresh) {
    if (query.indexName() == null || !fate.tries(Fault.LAGGING_INDEX)) {
      return fresh;
    }
    Matcher condition =
        Pattern.compile("(\\S+) = (\\S+) AND (\\S+) BETWEEN (\\S+) AND (\\S+)")
            .matcher(query.keyConditionExpression());
    fate.check(condition.matches(), "the simulation knows each query", query);
    String partition = query.expressionAttributeNames().get(condition.group(1));
    String sort = query.expressionAttributeNames().get(condition.group(3));
    IntFunction<String> value =
        group -> query.expressionAttributeValues().get(condition.group(group)).s();
    Comparator<Item> rising = Comparator.comparing(row -> row.text(sort));
    List<Item> old =
        ledger
            .rowsAt(query.tableName(), fate.now() - fate.between(1, LONGEST_LAG))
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
    fate.hit(Fault.LAGGING_INDEX);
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
