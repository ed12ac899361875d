package postrider.testing;

import java.util.List;
import java.util.Map;
import postrider.dev.Cleanup;
import postrider.dev.emulator.Emulator;
import postrider.store.AwsClients;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.client.builder.AwsSyncClientBuilder;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.eventbridge.EventBridgeClient;
import software.amazon.awssdk.services.iam.IamClient;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.Message;
import software.amazon.awssdk.services.sqs.model.QueueAttributeName;

/** Another AWS account in an emulator that enforces IAM, as a customer would set it up. */
public final class CustomerAccount implements AutoCloseable {
  public static final String ID = "222233334444";

  private final Cleanup cleanup = new Cleanup();
  private final IamClient iam;
  private final SqsClient sqs;
  private final EventBridgeClient events;

  public CustomerAccount(Emulator emulator, String region) {
    iam = cleanup.add(client(emulator, region, IamClient.builder()));
    sqs = cleanup.add(client(emulator, region, SqsClient.builder()));
    events = cleanup.add(client(emulator, region, EventBridgeClient.builder()));
  }

  /** Creates a queue and returns its ARN. */
  public String queue(String name) {
    String url =
        sqs.createQueue(
                create ->
                    create
                        .queueName(name)
                        .attributes(
                            name.endsWith(".fifo")
                                ? Map.of(QueueAttributeName.FIFO_QUEUE, "true")
                                : Map.of()))
            .queueUrl();
    return sqs.getQueueAttributes(
            get -> get.queueUrl(url).attributeNames(QueueAttributeName.QUEUE_ARN))
        .attributes()
        .get(QueueAttributeName.QUEUE_ARN);
  }

  /** Creates a bus that passes all its events to a queue of the same name, and returns its ARN. */
  public String bus(String name) {
    String queue = queue(name);
    sqs.setQueueAttributes(
        set ->
            set.queueUrl(urlOf(name))
                .attributes(
                    Map.of(
                        QueueAttributeName.POLICY,
                        "{\"Statement\":[{\"Effect\":\"Allow\",\"Principal\":{\"Service\":\"events.amazonaws.com\"},\"Action\":\"sqs:SendMessage\",\"Resource\":\"*\"}]}")));
    String arn = events.createEventBus(create -> create.name(name)).eventBusArn();
    events.putRule(
        rule ->
            rule.eventBusName(name).name("all").eventPattern("{\"source\":[{\"prefix\":\"\"}]}"));
    events.putTargets(
        put -> put.eventBusName(name).rule("all").targets(target -> target.id("queue").arn(queue)));
    return arn;
  }

  public static String roleArn(String name) {
    return "arn:aws:iam::" + ID + ":role/" + name;
  }

  public void createRole(String name, String trustPolicy) {
    iam.createRole(create -> create.roleName(name).assumeRolePolicyDocument(trustPolicy));
  }

  public void trust(String role, String policy) {
    iam.updateAssumeRolePolicy(update -> update.roleName(role).policyDocument(policy));
  }

  public void permit(String role, String policy) {
    iam.putRolePolicy(put -> put.roleName(role).policyName("webhooks").policyDocument(policy));
  }

  /** Reads the messages and leaves them in the queue. */
  public List<Message> messages(String queue) {
    return sqs.receiveMessage(
            receive ->
                receive
                    .queueUrl(urlOf(queue))
                    .maxNumberOfMessages(10)
                    .visibilityTimeout(0)
                    .messageAttributeNames("All")
                    .messageSystemAttributeNamesWithStrings("All"))
        .messages();
  }

  private String urlOf(String queue) {
    return sqs.getQueueUrl(get -> get.queueName(queue)).queueUrl();
  }

  /** The emulator treats a 12-digit access key as that account's root user. */
  private static <B extends AwsClientBuilder<B, C> & AwsSyncClientBuilder<B, C>, C> C client(
      Emulator emulator, String region, B builder) {
    emulator.aim(builder);
    return builder
        .region(Region.of(region))
        .credentialsProvider(
            StaticCredentialsProvider.create(AwsBasicCredentials.create(ID, "test")))
        .httpClientBuilder(AwsClients.directClient())
        .build();
  }

  @Override
  public void close() {
    cleanup.close();
  }
}
