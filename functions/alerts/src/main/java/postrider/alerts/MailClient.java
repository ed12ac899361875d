package postrider.alerts;

import io.micronaut.context.annotation.Bean;
import io.micronaut.context.annotation.Factory;
import io.micronaut.context.annotation.Requires;
import io.micronaut.context.condition.Condition;
import io.micronaut.context.condition.ConditionContext;
import jakarta.inject.Singleton;
import postrider.runtime.settings.Settings;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProviderChain;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.regions.providers.AwsRegionProviderChain;
import software.amazon.awssdk.services.sesv2.SesV2Client;
import software.amazon.awssdk.services.sesv2.SesV2ClientBuilder;

/**
 * Creates the SES client, but only if a From address is configured, because creating one takes
 * time.
 */
@Factory
@Requires(condition = MailClient.IsConfigured.class)
final class MailClient {
  public static final class IsConfigured implements Condition {
    @Override
    public boolean matches(ConditionContext context) {
      return context.getBeanContext().getBean(Settings.class).alertEmailFrom().isPresent();
    }
  }

  @Singleton
  SesV2ClientBuilder builder(
      SdkHttpClient http, AwsCredentialsProviderChain credentials, AwsRegionProviderChain region) {
    return SesV2Client.builder()
        .httpClient(http)
        .credentialsProvider(credentials)
        .region(region.getRegion());
  }

  @Singleton
  @Bean(preDestroy = "close")
  SesV2Client client(SesV2ClientBuilder builder) {
    return builder.build();
  }
}
