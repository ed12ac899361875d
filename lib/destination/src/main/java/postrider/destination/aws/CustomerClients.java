package postrider.destination.aws;

import jakarta.inject.Singleton;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import postrider.store.AwsClients;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.client.builder.AwsSyncClientBuilder;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.regions.Region;

/**
 * Keeps the AWS clients for each region. They have no credentials, so a call that is given none
 * cannot use ours by mistake.
 */
@Singleton
public record CustomerClients(List<AwsClients.Setting> settings, SdkHttpClient http) {
  /** Returns a function that gives a service's client for a region, and builds each only once. */
  public <B extends AwsClientBuilder<B, C> & AwsSyncClientBuilder<B, C>, C>
      Function<String, C> byRegion(Supplier<B> builders) {
    var clients = new ConcurrentHashMap<String, C>();
    return region ->
        clients.computeIfAbsent(
            region,
            any -> {
              B builder = builders.get();
              settings.forEach(setting -> setting.apply(builder));
              return builder
                  .httpClient(http)
                  .region(Region.of(region))
                  .credentialsProvider(AnonymousCredentialsProvider.create())
                  .build();
            });
  }
}
