package postrider.store.table;

import static java.util.Objects.requireNonNull;

import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.CancellationException;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.BatchStatementRequest;
import software.amazon.awssdk.services.dynamodb.model.BatchStatementResponse;

/**
 * Conditional writes of several rows in one call, at the price of single ones. Only PartiQL has
 * that. Names come from our own columns, and every value is a parameter.
 */
@Singleton
public record Statements(DynamoDbClient client) {
  private static final Logger LOG = LoggerFactory.getLogger(Statements.class);

  /** The statement takes effect unless there is a row at its key. */
  public static BatchStatementRequest inserting(Table table, Row row) {
    Map<String, AttributeValue> values = row.item();
    String columns =
        values.keySet().stream().map(name -> "'" + name + "':?").collect(Collectors.joining(","));
    return BatchStatementRequest.builder()
        .statement("INSERT INTO \"" + table.name() + "\" VALUE {" + columns + "}")
        .parameters(values.values())
        .build();
  }

  /** The statement takes effect if the row still has the revision that was read. */
  public static BatchStatementRequest replacing(Table table, Row read, Row next) {
    Map<String, AttributeValue> before = read.item();
    Map<String, AttributeValue> after = next.item();
    var text = new StringBuilder("UPDATE \"" + table.name() + "\"");
    var parameters = new ArrayList<AttributeValue>();
    after.forEach(
        (name, value) -> {
          if (!value.equals(before.get(name))) {
            text.append(" SET \"").append(name).append("\"=?");
            parameters.add(value);
          }
        });
    before.keySet().stream()
        .filter(name -> !after.containsKey(name))
        .forEach(name -> text.append(" REMOVE \"").append(name).append('"'));
    var condition = new StringJoiner(" AND ", " WHERE ", "");
    for (Column<?> column : List.of(Column.PK, Column.SK, Column.REVISION)) {
      condition.add("\"" + column.name() + "\"=?");
      parameters.add(requireNonNull(before.get(column.name())));
    }
    return BatchStatementRequest.builder()
        .statement(text.append(condition).toString())
        .parameters(parameters)
        .build();
  }

  /**
   * Runs up to 25 statements, and returns which are known to have taken effect. The others may or
   * may not have.
   */
  public List<Boolean> run(List<BatchStatementRequest> statements) {
    try {
      var reply = client.batchExecuteStatement(batch -> batch.statements(statements));
      return reply.responses().stream().map(Statements::tookEffect).toList();
    } catch (SdkException | CancellationException e) {
      LOG.warn("Could not write rows in one call", e);
      return Collections.nCopies(statements.size(), false);
    }
  }

  private static boolean tookEffect(BatchStatementResponse response) {
    String code = response.error() == null ? null : response.error().codeAsString();
    if (code != null && !code.matches("ConditionalCheckFailed|DuplicateItem")) {
      // The message is left out, because it can quote a value.
      LOG.warn("Could not write a row together with others: {}", code);
    }
    return response.error() == null;
  }
}
