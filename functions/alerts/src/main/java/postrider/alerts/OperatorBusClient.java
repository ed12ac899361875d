package postrider.alerts;

import io.micronaut.context.annotation.Bean;
import io.micronaut.context.annotation.Factory;
import io.micronaut.context.annotation.Requires;
import io.micronaut.context.condition.Condition;
import io.micronaut.context.condition.ConditionContext;
import jakarta.inject.Singleton;
import postrider.runtime.settings.Variables;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProviderChain;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.regions.providers.AwsRegionProviderChain;
import software.amazon.awssdk.services.eventbridge.EventBridgeClient;
import software.amazon.awssdk.services.eventbridge.EventBridgeClientBuilder;

/**
 * Creates the EventBridge client, but only if a bus is configured, because creating one takes time.
 */
@Factory
@Requires(condition = OperatorBusClient.IsConfigured.class)
final class OperatorBusClient {
  static final String VARIABLE = "POSTRIDER_OPERATOR_EVENT_BUS";

  public static final class IsConfigured implements Condition {
    @Override
    public boolean matches(ConditionContext context) {
      return context.getBeanContext().getBean(Variables.class).get(VARIABLE).isPresent();
    }
  }

  @Singleton
  EventBridgeClientBuilder builder(
      SdkHttpClient http, AwsCredentialsProviderChain credentials, AwsRegionProviderChain region) {
    return EventBridgeClient.builder()
        .httpClient(http)
        .credentialsProvider(credentials)
        .region(region.getRegion());
  }

  @Singleton
  @Bean(preDestroy = "close")
  EventBridgeClient client(EventBridgeClientBuilder builder) {
    return builder.build();
  }
}
