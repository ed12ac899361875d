package postrider.store.restore;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import postrider.core.Refusal;
import postrider.core.Text;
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
    TableDescription control,
    TableDescription events,
    TableDescription deliveries,
    TableDescription outbox,
    Optional<String> ingestQueue,
    Optional<String> rejectedQueue,
    Optional<String> stream) {

  public List<String> tables() {
    return Stream.of(control, events, deliveries, outbox).map(TableDescription::tableName).toList();
  }

  static SourceTables find(DynamoDbClient dynamo, SqsClient sqs, String prefix) {
    List<String> tables =
        dynamo.listTablesPaginator().tableNames().stream()
            .filter(name -> name.startsWith(prefix))
            .toList();
    List<String> queues =
        sqs.listQueues(list -> list.queueNamePrefix(prefix.replace('.', '-'))).queueUrls();
    TableDescription events = table(dynamo, tables, prefix, "events");
    return new SourceTables(
        table(dynamo, tables, prefix, "control"),
        events,
        table(dynamo, tables, prefix, "deliveries"),
        table(dynamo, tables, prefix, "outbox"),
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
    String name =
        one(names, prefix, word)
            .orElseThrow(
                () ->
                    Refusal.invalid(
                        "No table of this account and region begins with "
                            + Text.quoted(prefix)
                            + " and goes on with a name that has '"
                            + word
                            + "'."));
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
          Text.quoted(prefix)
              + " fits "
              + String.join(" and ", found)
              + ". Give more of the name.");
    }
    return found.stream().findAny();
  }
}
