package postrider.dev.emulator;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import postrider.client.Stop;
import software.amazon.awssdk.services.cloudformation.CloudFormationClient;
import software.amazon.awssdk.services.cloudformation.model.CloudFormationException;
import software.amazon.awssdk.services.cloudformation.model.Stack;
import software.amazon.awssdk.services.cloudformation.model.StackEvent;
import software.amazon.awssdk.services.cloudformation.model.StackStatus;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.GlobalSecondaryIndexDescription;
import software.amazon.awssdk.services.dynamodb.model.StreamStatus;
import software.amazon.awssdk.services.dynamodb.streams.DynamoDbStreamsClient;

/** Creates, updates and deletes one storage stack through an emulator's CloudFormation. */
final class StorageStack implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofMinutes(5);

  private static final List<StackStatus> NEVER_CREATED =
      List.of(
          StackStatus.CREATE_FAILED, StackStatus.ROLLBACK_COMPLETE, StackStatus.ROLLBACK_FAILED);

  private final Emulator emulator;
  private final String name;
  private final CloudFormationClient formation;

  StorageStack(Emulator emulator, String name) {
    this.emulator = emulator;
    this.name = name;
    formation = emulator.client(CloudFormationClient.builder());
  }

  /** Returns the stack's outputs, named as the handlers expect them. */
  Map<String, String> deploy(String template) {
    // An earlier start may have been stopped halfway, or have failed.
    if (settled().filter(stack -> NEVER_CREATED.contains(stack.stackStatus())).isPresent()) {
      delete();
    }
    if (find().isEmpty()) {
      formation.createStack(create -> create.stackName(name).templateBody(template));
      expect(StackStatus.CREATE_COMPLETE, "create storage");
    } else if (startUpdate(template)) {
      expect(StackStatus.UPDATE_COMPLETE, "bring storage up to date");
    }
    checkIndexes(template);
    Map<String, String> variables =
        find().orElseThrow().outputs().stream()
            .collect(Collectors.toMap(Storage::variableName, output -> output.outputValue()));
    awaitStreams(variables);
    return variables;
  }

  void delete() {
    formation.deleteStack(delete -> delete.stackName(name));
    if (settled().isPresent()) {
      throw failure("delete the stack " + name);
    }
  }

  /**
   * Returns false if nothing has changed. Only CloudFormation can tell that, and it has no error
   * code for it.
   */
  private boolean startUpdate(String template) {
    try {
      formation.updateStack(update -> update.stackName(name).templateBody(template));
      return true;
    } catch (CloudFormationException e) {
      if (String.valueOf(e.getMessage()).contains("No updates are to be performed")) {
        return false;
      }
      throw e;
    }
  }

  private void expect(StackStatus status, String action) {
    if (settled().filter(stack -> stack.stackStatus() == status).isEmpty()) {
      throw failure(action);
    }
  }

  /**
   * Events come newest first. The cause is the first resource that failed in the last operation.
   */
  private Stop failure(String action) {
    List<StackEvent> events =
        formation.describeStackEvents(describe -> describe.stackName(name)).stackEvents();
    String cause =
        events.stream()
            .takeWhile(event -> !startsAnOperation(event))
            .filter(event -> event.resourceStatusAsString().endsWith("_FAILED"))
            .filter(event -> event.resourceStatusReason() != null)
            .reduce((later, earlier) -> earlier)
            .map(event -> event.logicalResourceId() + " failed: " + event.resourceStatusReason())
            .orElse("It gave no reason. Its own log may have one.");
    return new Stop(
        "The emulator at %s could not %s from infra/storage.yaml. %s"
            .formatted(emulator.endpoint(), action, cause));
  }

  private boolean startsAnOperation(StackEvent event) {
    return event.logicalResourceId().equals(name)
        && event.resourceStatusAsString().matches("(CREATE|UPDATE)_IN_PROGRESS");
  }

  /** LocalStack reports an update of a table as complete, and leaves the table as it was. */
  private void checkIndexes(String template) {
    Map<String, List<String>> wanted = Templates.indexes(template);
    try (DynamoDbClient dynamo = emulator.client(DynamoDbClient.builder())) {
      for (var resource :
          formation.describeStackResources(describe -> describe.stackName(name)).stackResources()) {
        List<String> indexes = wanted.getOrDefault(resource.logicalResourceId(), List.of());
        if (!indexes.isEmpty()
            && !indexesOf(dynamo, resource.physicalResourceId()).containsAll(indexes)) {
          throw new Stop(
              ("This version needs an index that %s lacks, and the emulator at %s cannot change a"
                      + " table. Its data is unchanged. To start with empty tables, set"
                      + " POSTRIDER_DATA_DIR to a new folder.")
                  .formatted(resource.logicalResourceId(), emulator.endpoint()));
        }
      }
    }
  }

  private static List<String> indexesOf(DynamoDbClient dynamo, String table) {
    return dynamo
        .describeTable(describe -> describe.tableName(table))
        .table()
        .globalSecondaryIndexes()
        .stream()
        .map(GlobalSecondaryIndexDescription::indexName)
        .toList();
  }

  /** LocalStack takes writes to a table before its stream is ready, and drops their records. */
  private void awaitStreams(Map<String, String> variables) {
    try (DynamoDbStreamsClient streams = emulator.client(DynamoDbStreamsClient.builder())) {
      variables.forEach(
          (variable, arn) -> {
            if (variable.endsWith("_STREAM")) {
              await(
                  "the stream " + arn,
                  () ->
                      streams
                              .describeStream(describe -> describe.streamArn(arn))
                              .streamDescription()
                              .streamStatus()
                          == StreamStatus.ENABLED);
            }
          });
    }
  }

  /** The stack, once no operation on it is under way. */
  private Optional<Stack> settled() {
    await(
        "the stack " + name,
        () -> find().filter(stack -> stack.stackStatusAsString().endsWith("_PROGRESS")).isEmpty());
    return find();
  }

  private Optional<Stack> find() {
    try {
      return formation.describeStacks(describe -> describe.stackName(name)).stacks().stream()
          .filter(stack -> stack.stackStatus() != StackStatus.DELETE_COMPLETE)
          .findFirst();
    } catch (CloudFormationException e) {
      if (e.statusCode() == 400) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private void await(String what, BooleanSupplier ready) {
    long giveUp = System.nanoTime() + TIMEOUT.toNanos();
    while (!ready.getAsBoolean()) {
      if (System.nanoTime() > giveUp) {
        throw new Stop(
            "The emulator at %s has not finished %s in %d minutes."
                .formatted(emulator.endpoint(), what, TIMEOUT.toMinutes()));
      }
      LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
    }
  }

  @Override
  public void close() {
    formation.close();
  }
}
