package postrider.simulation;

import static postrider.simulation.SimulationContext.SECOND;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import postrider.testing.Rig;
import software.amazon.awssdk.core.SdkRequest;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.BatchExecuteStatementRequest;
import software.amazon.awssdk.services.dynamodb.model.BatchStatementRequest;
import software.amazon.awssdk.services.dynamodb.model.DeleteItemRequest;
import software.amazon.awssdk.services.dynamodb.model.PutItemRequest;
import software.amazon.awssdk.services.dynamodb.model.TransactWriteItem;
import software.amazon.awssdk.services.dynamodb.model.TransactWriteItemsRequest;
import software.amazon.awssdk.services.dynamodb.model.UpdateItemRequest;

/** Keeps every version of every row, from the writes that were seen to succeed. */
final class RowHistory {
  static final List<String> TABLES = List.of("EVENTS", "DELIVERIES", "CONTROL");

  interface Listener {
    void written(String table, Item before, Item after);
  }

  private final Rig rig;
  private final SimulationContext sim;
  private final Listener listener;
  private final Map<String, String> tables = new HashMap<>();
  private final Map<String, Map<String, NavigableMap<Long, Item>>> versions = new HashMap<>();

  RowHistory(Rig rig, SimulationContext sim, Listener listener) {
    this.rig = rig;
    this.sim = sim;
    this.listener = listener;
    for (String table : TABLES) {
      tables.put(name(table), table);
      versions.put(table, new LinkedHashMap<>());
    }
  }

  void succeeded(SdkRequest request) {
    if (request instanceof PutItemRequest put) {
      write(put.tableName(), put.item(), put.item());
    } else if (request instanceof DeleteItemRequest delete) {
      write(delete.tableName(), delete.key(), Map.of());
    } else if (request instanceof UpdateItemRequest update) {
      readBack(update.tableName(), update.key());
    } else if (request instanceof BatchExecuteStatementRequest batch) {
      batch.statements().forEach(one -> readBack(name("DELIVERIES"), keyOf(one)));
    } else if (request instanceof TransactWriteItemsRequest transaction) {
      for (TransactWriteItem step : transaction.transactItems()) {
        if (step.put() != null) {
          write(step.put().tableName(), step.put().item(), step.put().item());
        } else if (step.update() != null) {
          readBack(step.update().tableName(), step.update().key());
        } else if (step.delete() != null) {
          write(step.delete().tableName(), step.delete().key(), Map.of());
        }
      }
    }
  }

  Stream<Item> rows(String table) {
    return rowsAt(name(table), Long.MAX_VALUE);
  }

  Stream<Item> rowsAt(String tableName, long time) {
    return versions.get(tables.get(tableName)).values().stream()
        .map(row -> row.floorEntry(time))
        .filter(Objects::nonNull)
        .map(Map.Entry::getValue)
        .filter(Item::exists);
  }

  /** DynamoDB deletes some rows on time, and others days late. */
  void expire() {
    for (String table : TABLES) {
      for (Item row : rows(table).toList()) {
        long ttl = row.number("ttl") * SECOND;
        if (ttl > 0 && ttl < sim.now() && sim.chance(0.7)) {
          var delete = DeleteItemRequest.builder().tableName(name(table)).key(row.key()).build();
          rig.dynamo.deleteItem(delete);
          sim.hit(Fault.TTL_DELETE);
          succeeded(delete);
        }
      }
    }
  }

  /**
   * A Svix message's id depends on its project's age, which must be fixed because two runs of a
   * seed start on different days.
   */
  void backdate(String project) {
    var update =
        UpdateItemRequest.builder()
            .tableName(name("CONTROL"))
            .key(
                Map.of(
                    "pk",
                    AttributeValue.fromS("project#" + project),
                    "sk",
                    AttributeValue.fromS("project")))
            .updateExpression("SET #at = :at")
            .expressionAttributeNames(Map.of("#at", "at"))
            .expressionAttributeValues(Map.of(":at", AttributeValue.fromN("0")))
            .build();
    rig.dynamo.updateItem(update);
    succeeded(update);
  }

  /** In a statement, each parameter follows the name of its column. */
  private static Map<String, AttributeValue> keyOf(BatchStatementRequest statement) {
    var values = new HashMap<String, AttributeValue>();
    var parameters = statement.parameters().iterator();
    Pattern.compile("(\\w+)['\"][:=]\\?")
        .matcher(statement.statement())
        .results()
        .forEach(name -> values.put(name.group(1), parameters.next()));
    return new Item(values).key();
  }

  private String name(String table) {
    return rig.storage.output(table + "_TABLE");
  }

  private void readBack(String tableName, Map<String, AttributeValue> key) {
    if (tables.containsKey(tableName)) {
      write(
          tableName,
          key,
          rig.dynamo.getItem(get -> get.tableName(tableName).key(key).consistentRead(true)).item());
    }
  }

  private void write(
      String tableName, Map<String, AttributeValue> key, Map<String, AttributeValue> values) {
    String table = tables.get(tableName);
    if (table == null) {
      return;
    }
    var row =
        versions
            .get(table)
            .computeIfAbsent(
                new Item(key).text("pk") + " " + new Item(key).text("sk"),
                unused -> new TreeMap<>());
    Item before = row.isEmpty() ? Item.NONE : row.lastEntry().getValue();
    var after = new Item(values);
    if (!after.equals(before)) {
      row.put(sim.now(), after);
      listener.written(table, before, after);
    }
  }
}
