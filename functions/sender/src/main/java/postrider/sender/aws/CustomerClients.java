package postrider.sender.aws;

import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import postrider.store.AwsClients;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.client.builder.AwsSyncClientBuilder;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.eventbridge.EventBridgeClient;
import software.amazon.awssdk.services.sqs.SqsClient;

/**
 * Keeps the AWS clients for each region. They have no credentials, so a call that is given none
 * cannot use ours by mistake.
 */
@Singleton
final class CustomerClients {
  private final List<AwsClients.Setting> settings;
  private final SdkHttpClient http;
  private final Map<String, SqsClient> queues = new ConcurrentHashMap<>();
  private final Map<String, EventBridgeClient> buses = new ConcurrentHashMap<>();

  CustomerClients(List<AwsClients.Setting> settings, SdkHttpClient http) {
    this.settings = settings;
    this.http = http;
  }

  SqsClient sqs(String region) {
    return queues.computeIfAbsent(region, any -> build(SqsClient.builder(), region));
  }

  EventBridgeClient eventBridge(String region) {
    return buses.computeIfAbsent(region, any -> build(EventBridgeClient.builder(), region));
  }

  private <B extends AwsClientBuilder<B, C> & AwsSyncClientBuilder<B, C>, C> C build(
      B builder, String region) {
    settings.forEach(setting -> setting.apply(builder));
    return builder
        .httpClient(http)
        .region(Region.of(region))
        .credentialsProvider(AnonymousCredentialsProvider.create())
        .build();
  }
}
