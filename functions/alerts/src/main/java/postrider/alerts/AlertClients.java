package postrider.alerts;

import io.micronaut.context.annotation.Bean;
import io.micronaut.context.annotation.Factory;
import io.micronaut.context.annotation.Requires;
import io.micronaut.context.condition.Condition;
import io.micronaut.context.condition.ConditionContext;
import jakarta.inject.Singleton;
import postrider.runtime.settings.Settings;
import postrider.runtime.settings.Variables;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProviderChain;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.regions.providers.AwsRegionProviderChain;
import software.amazon.awssdk.services.eventbridge.EventBridgeClient;
import software.amazon.awssdk.services.eventbridge.EventBridgeClientBuilder;
import software.amazon.awssdk.services.sesv2.SesV2Client;
import software.amazon.awssdk.services.sesv2.SesV2ClientBuilder;

/** Creates each client only if its sink is configured, because creating one takes time. */
@Factory
record AlertClients(
    SdkHttpClient http, AwsCredentialsProviderChain credentials, AwsRegionProviderChain region) {
  public static final class HasMail implements Condition {
    @Override
    public boolean matches(ConditionContext context) {
      return context.getBeanContext().getBean(Settings.class).alertEmailFrom().isPresent();
    }
  }

  public static final class HasBus implements Condition {
    @Override
    public boolean matches(ConditionContext context) {
      return context.getBeanContext().getBean(Variables.class).get(OperatorBus.NAME).isPresent();
    }
  }

  @Singleton
  @Requires(condition = HasMail.class)
  SesV2ClientBuilder mailBuilder() {
    return SesV2Client.builder()
        .httpClient(http)
        .credentialsProvider(credentials)
        .region(region.getRegion());
  }

  @Singleton
  @Bean(preDestroy = "close")
  @Requires(condition = HasMail.class)
  SesV2Client mail(SesV2ClientBuilder builder) {
    return builder.build();
  }

  @Singleton
  @Requires(condition = HasBus.class)
  EventBridgeClientBuilder busBuilder() {
    return EventBridgeClient.builder()
        .httpClient(http)
        .credentialsProvider(credentials)
        .region(region.getRegion());
  }

  @Singleton
  @Bean(preDestroy = "close")
  @Requires(condition = HasBus.class)
  EventBridgeClient bus(EventBridgeClientBuilder builder) {
    return builder.build();
  }
}
