package postrider.destination.sqs;

import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import postrider.core.event.OrderingPosition;
import postrider.core.event.Resource;
import postrider.core.id.ProjectId;
import postrider.destination.Outgoing;
import postrider.destination.aws.AwsDestination;
import postrider.destination.aws.AwsTarget;
import postrider.destination.aws.Roles;
import postrider.runtime.Parallel;
import postrider.store.ClientFactory;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.MessageAttributeValue;
import software.amazon.awssdk.services.sqs.model.SendMessageRequest;

/** Sends each delivery as one message, with its headers as attributes. */
@Singleton
final class SqsDestination extends AwsDestination {
  private static final Service SQS =
      new Service(
          "sqs",
          "sqs" + REGION_AND_ACCOUNT + "[\\w-]{1,80}(\\.fifo)?",
          "a queue's ARN for the kind sqs, and not its URL, such as arn:aws:sqs:eu-west-1:123456789012:orders",
          List.of("sqs:SendMessage"));

  private final Function<String, SqsClient> clients;

  SqsDestination(Roles roles, Parallel parallel, ClientFactory clients) {
    super(SQS, roles, parallel);
    this.clients = clients.forCustomers(SqsClient::builder);
  }

  @Override
  protected Optional<String> write(
      AwsTarget target, Outgoing outgoing, AwsRequestOverrideConfiguration call) {
    var attributes = new TreeMap<String, MessageAttributeValue>();
    var text = MessageAttributeValue.builder().dataType("String");
    outgoing
        .payload()
        .headers()
        .forEach((name, value) -> attributes.put(name, text.stringValue(value).build()));
    String url =
        "https://sqs.%s.amazonaws.com/%s/%s"
            .formatted(target.region(), target.account(), target.name());
    var message =
        SendMessageRequest.builder()
            .queueUrl(url)
            .messageBody(outgoing.body())
            .messageAttributes(attributes)
            .overrideConfiguration(call);
    if (target.name().endsWith(".fifo")) {
      String id = outgoing.delivery().id().toString();
      Resource resource = outgoing.event().resource();
      ProjectId project = outgoing.delivery().project();
      String group = resource == null ? id : OrderingPosition.groupOf(project, resource);
      message.messageDeduplicationId(id).messageGroupId(group);
    }
    clients.apply(target.region()).sendMessage(message.build());
    return Optional.empty();
  }
}
