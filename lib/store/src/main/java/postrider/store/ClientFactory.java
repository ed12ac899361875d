package postrider.store;

import jakarta.inject.Singleton;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProviderChain;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.client.builder.AwsSyncClientBuilder;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.AwsRegionProviderChain;

/** Builds the AWS clients that Micronaut has no factory for, with the same settings as its own. */
@Singleton
public record ClientFactory(
    List<AwsClients.Setting> settings,
    SdkHttpClient http,
    AwsCredentialsProviderChain credentials,
    AwsRegionProviderChain region) {
  public <B extends AwsClientBuilder<B, C> & AwsSyncClientBuilder<B, C>, C> C create(B builder) {
    builder.httpClient(http).credentialsProvider(credentials).region(region.getRegion());
    settings.forEach(setting -> setting.apply(builder));
    return builder.build();
  }

  /** Keeps a client for each region. It has no credentials, so it cannot use ours by mistake. */
  public <B extends AwsClientBuilder<B, C> & AwsSyncClientBuilder<B, C>, C>
      Function<String, C> forCustomers(Supplier<B> builders) {
    var clients = new ConcurrentHashMap<String, C>();
    Function<String, C> create =
        name -> {
          B builder = builders.get();
          settings.forEach(setting -> setting.apply(builder));
          builder.credentialsProvider(AnonymousCredentialsProvider.create());
          return builder.httpClient(http).region(Region.of(name)).build();
        };
    return name -> clients.computeIfAbsent(name, create);
  }
}
