package postrider.store;

import io.micronaut.context.annotation.Bean;
import io.micronaut.context.annotation.Factory;
import io.micronaut.context.annotation.Requires;
import io.micronaut.context.event.BeanCreatedEvent;
import io.micronaut.context.event.BeanCreatedEventListener;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.http.apache5.ProxyConfiguration;
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.services.dynamodb.model.TransactionConflictException;
import software.amazon.awssdk.services.kms.KmsClient;

/** Configures what Micronaut's SDK factories do not: the HTTP client, KMS, timeouts and retries. */
@Factory
public final class AwsClients {
  /** The environment of an operator's command, which brings timeouts and retries of its own. */
  public static final String COMMAND = "command";

  @Singleton
  @Bean(preDestroy = "close")
  @Requires(notEnv = COMMAND)
  SdkHttpClient httpClient() {
    return directClient()
        .maxConnections(200)
        .connectionTimeout(Duration.ofSeconds(1))
        // This bounds one try, like the SDK's attempt timeout, but needs no timer.
        .socketTimeout(Duration.ofSeconds(3))
        .build();
  }

  /** Takes no proxy from the environment. */
  public static Apache5HttpClient.Builder directClient() {
    return Apache5HttpClient.builder()
        .proxyConfiguration(
            ProxyConfiguration.builder()
                .useEnvironmentVariableValues(false)
                .useSystemPropertyValues(false)
                .build());
  }

  @Singleton
  @Bean(preDestroy = "close")
  KmsClient kms(ClientFactory clients) {
    return clients.create(KmsClient.builder());
  }

  /** Applies to each client's builder that is a bean, and can be applied to any other. */
  public interface Setting extends BeanCreatedEventListener<AwsClientBuilder<?, ?>> {
    void apply(AwsClientBuilder<?, ?> client);

    @Override
    default AwsClientBuilder<?, ?> onCreated(BeanCreatedEvent<AwsClientBuilder<?, ?>> event) {
      apply(event.getBean());
      return event.getBean();
    }
  }

  /**
   * The SDK has no overall timeout by default, and gives up on a write that conflicts with a
   * transaction. The timeout is below the time that a sender keeps for recording an outcome.
   */
  @Singleton
  @Requires(notEnv = COMMAND)
  static final class Limits implements Setting {
    @Override
    public void apply(AwsClientBuilder<?, ?> client) {
      var retries =
          AwsRetryStrategy.standardRetryStrategy().toBuilder()
              .maxAttempts(6)
              // By default a run of failures turns retries off, just when an outcome needs them.
              .circuitBreakerEnabled(false)
              .backoffStrategy(
                  BackoffStrategy.exponentialDelay(Duration.ofMillis(25), Duration.ofSeconds(1)))
              .throttlingBackoffStrategy(
                  BackoffStrategy.exponentialDelay(Duration.ofMillis(100), Duration.ofSeconds(2)))
              .retryOnException(TransactionConflictException.class)
              // The SDK throws this when a call times out while it waits for a connection. No
              // interceptor can change the type, so callers catch it beside SdkException.
              .retryOnException(CancellationException.class)
              .build();
      client.overrideConfiguration(
          client.overrideConfiguration().toBuilder()
              .apiCallTimeout(Duration.ofSeconds(8))
              .retryStrategy(retries)
              .build());
    }
  }
}
