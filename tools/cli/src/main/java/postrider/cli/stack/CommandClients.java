package postrider.cli.stack;

import io.micronaut.context.annotation.Bean;
import io.micronaut.context.annotation.Factory;
import io.micronaut.context.annotation.Requires;
import jakarta.inject.Singleton;
import postrider.store.AwsClients;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;

/**
 * Unlike a function, a command may be far from its region or behind a proxy, and has time to wait
 * out throttling.
 */
@Factory
@Requires(env = AwsClients.COMMAND)
final class CommandClients {
  @Singleton
  @Bean(preDestroy = "close")
  SdkHttpClient httpClient() {
    return Apache5HttpClient.create();
  }

  @Singleton
  @Requires(env = AwsClients.COMMAND)
  static final class ManyTries implements AwsClients.Setting {
    @Override
    public void apply(AwsClientBuilder<?, ?> client) {
      client.overrideConfiguration(
          client.overrideConfiguration().toBuilder()
              .retryStrategy(
                  AwsRetryStrategy.standardRetryStrategy().toBuilder()
                      .maxAttempts(15)
                      .circuitBreakerEnabled(false)
                      .build())
              .build());
    }
  }
}
