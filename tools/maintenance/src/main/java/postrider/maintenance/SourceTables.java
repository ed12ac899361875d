package postrider.maintenance;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.store.table.RawTable;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.ResourceNotFoundException;
import software.amazon.awssdk.services.dynamodb.model.RestoreSummary;
import software.amazon.awssdk.services.dynamodb.model.TableDescription;
import software.amazon.awssdk.services.dynamodb.model.TableStatus;
import software.amazon.awssdk.services.sqs.SqsClient;

/**
 * The tables and queues that a restore reads. Their names share a prefix, and a word in the rest
 * tells them apart.
 *
 * @param stream the stream of the events table, or of the table from which that was restored
 */
public record SourceTables(
    RawTable control,
    RawTable events,
    RawTable deliveries,
    RawTable outbox,
    Optional<String> ingestQueue,
    Optional<String> rejectedQueue,
    Optional<String> stream) {

  public List<String> tables() {
    return Stream.of(control, events, deliveries, outbox).map(RawTable::name).toList();
  }

  static SourceTables find(DynamoDbClient dynamo, SqsClient sqs, String prefix) {
    List<String> tables =
        dynamo.listTablesPaginator().tableNames().stream()
            .filter(name -> name.startsWith(prefix))
            .toList();
    List<String> queues =
        sqs.listQueues(list -> list.queueNamePrefix(prefix.replace('.', '-'))).queueUrls();
    Function<String, RawTable> named =
        word -> new RawTable(dynamo, table(dynamo, tables, prefix, word).tableName());
    TableDescription events = table(dynamo, tables, prefix, "events");
    return new SourceTables(
        named.apply("control"),
        new RawTable(dynamo, events.tableName()),
        named.apply("deliveries"),
        named.apply("outbox"),
        one(queues, prefix, "ingestqueue"),
        one(queues, prefix, "rejectedqueue"),
        streamOf(dynamo, events));
  }

  private static Optional<String> streamOf(DynamoDbClient dynamo, TableDescription table) {
    try {
      return Optional.ofNullable(table.restoreSummary())
          .map(RestoreSummary::sourceTableArn)
          .map(source -> dynamo.describeTable(describe -> describe.tableName(source)).table())
          .or(() -> Optional.of(table))
          .map(TableDescription::latestStreamArn);
    } catch (ResourceNotFoundException e) {
      return Optional.empty();
    }
  }

  private static TableDescription table(
      DynamoDbClient dynamo, List<String> names, String prefix, String word) {
    String missing =
        "No table of this account and region begins with %s and goes on with a name that has '%s'."
            .formatted(Text.quoted(prefix), word);
    String name = one(names, prefix, word).orElseThrow(() -> Refusal.invalid(missing));
    TableDescription table = dynamo.describeTable(describe -> describe.tableName(name)).table();
    if (table.tableStatus() == TableStatus.CREATING) {
      throw Refusal.invalid("DynamoDB is still filling " + name + ". Wait until it is ACTIVE.");
    }
    return table;
  }

  /** A queue's name is the end of its URL. */
  private static Optional<String> one(List<String> names, String prefix, String word) {
    List<String> found =
        names.stream()
            .filter(
                name ->
                    name.substring(name.lastIndexOf('/') + 1 + prefix.length())
                        .toLowerCase(Locale.ROOT)
                        .contains(word))
            .toList();
    if (found.size() > 1) {
      throw Refusal.invalid(
          "%s fits %s. Give more of the name."
              .formatted(Text.quoted(prefix), String.join(" and ", found)));
    }
    return found.stream().findAny();
  }
}
