package postrider.cli.stack;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.services.cloudformation.model.StackResourceSummary;
import software.amazon.awssdk.services.lambda.LambdaClient;
import software.amazon.awssdk.services.lambda.model.GetEventSourceMappingResponse;
import software.amazon.awssdk.services.sns.SnsClient;
import software.amazon.awssdk.services.sns.model.NotFoundException;

/** Finds problems of a stack that its API does not show. */
public record Inspection(Stack stack) {
  public List<String> warnings() {
    var warnings = new ArrayList<String>();
    for (Consumer<List<String>> check :
        List.<Consumer<List<String>>>of(this::checkFunctions, this::checkAlarms)) {
      try {
        check.accept(warnings);
      } catch (AwsServiceException e) {
        warnings.add("Some checks could not be made: " + e.awsErrorDetails().errorMessage());
      }
    }
    return warnings;
  }

  private void checkFunctions(List<String> warnings) {
    LambdaClient lambda = stack.client(LambdaClient.builder());
    int taken = 0;
    for (StackResourceSummary resource : stack.resources("AWS::Lambda::EventSourceMapping")) {
      GetEventSourceMappingResponse mapping =
          lambda.getEventSourceMapping(get -> get.uuid(resource.physicalResourceId()));
      if (mapping.state().startsWith("Disabl")) {
        warnings.add(
            "The mapping %s is disabled. Run: aws lambda update-event-source-mapping --enabled --uuid %s"
                .formatted(resource.logicalResourceId(), mapping.uuid()));
      }
      taken +=
          mapping.scalingConfig() == null || mapping.scalingConfig().maximumConcurrency() == null
              ? 0
              : mapping.scalingConfig().maximumConcurrency();
    }
    int quota = lambda.getAccountSettings().accountLimit().unreservedConcurrentExecutions();
    // A quarter is left to the API, fan-out and the sweeper.
    if (4 * taken > 3 * quota) {
      warnings.add(
          "The account's Lambda concurrency is %d, and the queues' functions may take %d, so the API can be throttled. Have the quota raised."
              .formatted(quota, taken));
    }
  }

  private void checkAlarms(List<String> warnings) {
    String topic = stack.parameter("AlarmTopicArn");
    if (topic.isEmpty()) {
      warnings.add("Alarms notify nobody. Set the parameter AlarmTopicArn.");
    } else if (!hasSubscriber(topic)) {
      warnings.add("Alarms notify nobody: " + topic + " has no confirmed subscription.");
    }
  }

  /** A subscription that is not confirmed has no ARN. */
  private boolean hasSubscriber(String topic) {
    try {
      return stack
          .client(SnsClient.builder())
          .listSubscriptionsByTopicPaginator(list -> list.topicArn(topic))
          .subscriptions()
          .stream()
          .anyMatch(one -> one.subscriptionArn().startsWith("arn:"));
    } catch (NotFoundException e) {
      return false;
    }
  }
}
