package postrider.deployed;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import postrider.testing.Unchecked;
import software.amazon.awssdk.services.cloudformation.model.StackResource;

/** Runs {@code sam deploy} with the current template over a stack of the last release. */
class StackUpgrade {
  /**
   * A replacement of one of these would be empty, have another address, or read its source from the
   * start.
   */
  private static final Set<String> IRREPLACEABLE =
      Set.of(
          "AWS::DynamoDB::Table",
          "AWS::SQS::Queue",
          "AWS::KMS::Key",
          "AWS::SecretsManager::Secret",
          "AWS::ApiGatewayV2::Api",
          "AWS::Logs::LogGroup",
          "AWS::Lambda::EventSourceMapping");

  /** The concurrency is that of the profile new-account, since the emulator allows ten. */
  private static final Map<String, String> PARAMETERS =
      Map.of(
          "RetrySchedule",
          UnfinishedWork.RETRY_SCHEDULE,
          "OperatorEventBus",
          "default",
          "SenderConcurrency",
          "2",
          "SlowSenderConcurrency",
          "2",
          "JobConcurrency",
          "2",
          "IngestConcurrency",
          "2");

  @AutoClose final Deployment stack = Unchecked.get(Deployment::new);
  @AutoClose final UnfinishedWork work = new UnfinishedWork(stack.poller());

  @Test
  void theCurrentFunctionsFinishWhatTheReleaseLeftAndNothingIsReplaced() throws Exception {
    Workspace release = Workspace.ofRelease(stack.folder);
    stack.create(release, PARAMETERS);
    work.failDeliveries(stack.admin());
    stack.updateInLocalMode(release, PARAMETERS);
    var admin = stack.admin();
    work.leaveWorkUndone(admin);
    Map<String, String> before = identities();

    stack.updateInLocalMode(stack.current, PARAMETERS);

    assertThat(identities()).containsAllEntriesOf(before);
    String recovery = work.assertFinishedBy(admin);
    stack.awaitLog("JobFunction", "job done.*" + recovery);
    stack.awaitLog("SenderFunction", "\"attempt\".*\"waiting\"");
    stack.assertNothingWasDenied();
  }

  private Map<String, String> identities() {
    var resources =
        stack.resources().stream()
            .filter(resource -> IRREPLACEABLE.contains(resource.resourceType()))
            .toList();
    assertThat(resources).map(StackResource::resourceType).hasSameElementsAs(IRREPLACEABLE);
    return resources.stream()
        .collect(Collectors.toMap(StackResource::logicalResourceId, this::identity));
  }

  /** MiniStack gives a table's replacement the same name. */
  private String identity(StackResource resource) {
    String name = resource.physicalResourceId();
    return resource.resourceType().equals("AWS::DynamoDB::Table")
        ? stack.dynamo.describeTable(describe -> describe.tableName(name)).table().tableId()
        : name;
  }
}
