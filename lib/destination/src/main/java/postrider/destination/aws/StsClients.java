package postrider.destination.aws;

import io.micronaut.context.annotation.Bean;
import io.micronaut.context.annotation.Factory;
import jakarta.inject.Singleton;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProviderChain;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.regions.providers.AwsRegionProviderChain;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.StsClientBuilder;

@Factory
final class StsClients {
  @Singleton
  StsClientBuilder builder(
      SdkHttpClient http, AwsCredentialsProviderChain credentials, AwsRegionProviderChain region) {
    return StsClient.builder()
        .httpClient(http)
        .credentialsProvider(credentials)
        .region(region.getRegion());
  }

  @Singleton
  @Bean(preDestroy = "close")
  StsClient sts(StsClientBuilder builder) {
    return builder.build();
  }
}
