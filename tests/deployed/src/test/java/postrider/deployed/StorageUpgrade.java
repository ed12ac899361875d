package postrider.deployed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.fromS;
import static software.amazon.awssdk.services.sqs.model.QueueAttributeName.VISIBILITY_TIMEOUT;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import postrider.client.Stop;
import postrider.dev.Home;
import postrider.dev.emulator.MiniStack;
import postrider.dev.emulator.Storage;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.Message;

/**
 * Updates a saved stack to a changed infra/storage.yaml, as when {@code dev} starts after a git
 * pull.
 */
class StorageUpgrade {
  private static final Map<String, AttributeValue> ROW =
      Map.of("pk", fromS("p"), "sk", fromS("s"), "tag", fromS("t"), "tagPos", fromS("1"));

  @TempDir Path folder;

  private final Template other = Template.read("infra/storage.yaml");
  private MiniStack emulator;
  private DynamoDbClient dynamo;
  private SqsClient sqs;
  private Storage saved;
  private String adminKey;

  @Test
  void aQueueAnIndexAndOutputsAreAddedAndASettingIsChanged() throws Exception {
    other.at("Resources").fields().remove("JobsQueue");
    other.at("Outputs").fields().keySet().removeIf(name -> name.startsWith("JobsQueue"));
    other.at("Resources", "SlowQueue", "Properties").fields().put("VisibilityTimeout", 7);
    Template control = other.at("Resources", "ControlTable", "Properties");
    control
        .list("GlobalSecondaryIndexes")
        .removeIf(index -> Template.of(index).text("IndexName").equals("byTag"));
    control
        .list("AttributeDefinitions")
        .removeIf(attribute -> Template.of(attribute).text("AttributeName").startsWith("tag"));
    saveAndReopen(other.yaml());

    Storage storage = assertCurrentStorageHasWhatWasSaved();

    assertThat(
            sqs.sendMessage(send -> send.queueUrl(storage.output("JOBS_QUEUE")).messageBody("new"))
                .messageId())
        .isNotEmpty();
    assertThat(
            sqs.getQueueAttributes(
                    get ->
                        get.queueUrl(storage.output("SLOW_QUEUE"))
                            .attributeNames(VISIBILITY_TIMEOUT))
                .attributes())
        .containsEntry(VISIBILITY_TIMEOUT, "360");
    assertThat(
            dynamo
                .query(
                    query ->
                        query
                            .tableName(storage.output("CONTROL_TABLE"))
                            .indexName("byTag")
                            .keyConditionExpression("tag = :t")
                            .expressionAttributeValues(Map.of(":t", ROW.get("tag"))))
                .items())
        .containsExactly(ROW);
  }

  @Test
  void theDeliveriesTableAndItsIndexesCanBeProvisioned() throws Exception {
    start();
    other.at("Parameters", "ProvisionedCapacity").fields().put("Default", "7");

    String name =
        Storage.deploy(emulator.emulator(), "provisioned", other.yaml()).output("DELIVERIES_TABLE");

    var table = dynamo.describeTable(describe -> describe.tableName(name)).table();
    assertThat(table.provisionedThroughput().writeCapacityUnits()).isEqualTo(7);
    assertThat(table.globalSecondaryIndexes())
        .map(index -> index.provisionedThroughput().writeCapacityUnits())
        .containsOnly(7L);
    assertThat(Template.read("template.yaml").resources("AWS::Serverless::Application").values())
        .as("each is scaled")
        .flatMap(stack -> Stream.ofNullable(stack.at("Parameters").text("Index")).toList())
        .containsExactlyInAnyOrderElementsOf(
            table.globalSecondaryIndexes().stream().map(index -> index.indexName()).toList());
  }

  @Test
  void aChangedCommentStopsNothing() throws Exception {
    saveAndReopen("# An earlier comment.\n" + Files.readString(Home.file("infra/storage.yaml")));

    assertCurrentStorageHasWhatWasSaved();
  }

  @Test
  void anUpdateThatFailsIsNamedAndLosesNothing() throws Exception {
    saveAndReopen(other.yaml());
    other.at("Resources", "SlowQueue", "Properties").fields().put("VisibilityTimeout", -1);

    assertThatThrownBy(() -> Storage.deploy(emulator.emulator(), "saved", other.yaml()))
        .isInstanceOf(Stop.class)
        .hasMessageContainingAll("SlowQueue failed", "VisibilityTimeout");

    stop();
    start();
    assertCurrentStorageHasWhatWasSaved();
  }

  private void saveAndReopen(String template) throws Exception {
    start();
    saved = Storage.deploy(emulator.emulator(), "saved", template);
    adminKey = saved.adminKey();
    dynamo.putItem(put -> put.tableName(saved.output("CONTROL_TABLE")).item(ROW));
    sqs.sendMessage(send -> send.queueUrl(saved.output("SLOW_QUEUE")).messageBody("kept"));
    stop();
    start();
  }

  private Storage assertCurrentStorageHasWhatWasSaved() throws Exception {
    Storage storage = Storage.deploy(emulator.emulator(), "saved");
    assertThat(storage.variables()).containsAllEntriesOf(saved.variables());
    assertThat(storage.adminKey()).isEqualTo(adminKey);
    assertThat(dynamo.scan(scan -> scan.tableName(storage.output("CONTROL_TABLE"))).items())
        .containsExactly(ROW);
    assertThat(
            sqs.receiveMessage(receive -> receive.queueUrl(storage.output("SLOW_QUEUE")))
                .messages())
        .map(Message::body)
        .containsExactly("kept");
    return storage;
  }

  private void start() throws Exception {
    emulator = MiniStack.keepingStateIn(folder, false);
    dynamo = emulator.emulator().client(DynamoDbClient.builder());
    sqs = emulator.emulator().client(SqsClient.builder());
  }

  @AfterEach
  void stop() throws Exception {
    dynamo.close();
    sqs.close();
    emulator.close();
  }
}
