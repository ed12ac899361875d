package postrider.dev.emulator;

import java.net.URI;
import java.util.Optional;
import postrider.runtime.settings.BadSetting;
import postrider.runtime.settings.Variables;
import postrider.store.AwsClients;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.client.builder.AwsSyncClientBuilder;
import software.amazon.awssdk.regions.Region;

/** An AWS emulator that is running. */
public record Emulator(URI endpoint) {
  public static final Region REGION = Region.US_EAST_1;

  /** The account that MiniStack and LocalStack give our credentials. */
  public static final String ACCOUNT = "000000000000";

  /** Returns the emulator that the user has started, if any. */
  public static Optional<Emulator> running(Variables environment) {
    return environment.get("AWS_ENDPOINT_URL").map(Emulator::at);
  }

  public static Emulator at(String url) {
    if (!url.matches("https?://[\\w.-]+(:\\d{1,5})?/?")) {
      throw new BadSetting(
          "AWS_ENDPOINT_URL", "must be an emulator's address, such as http://localhost:4566");
    }
    return new Emulator(URI.create(url));
  }

  /**
   * The credentials and the region are fixed, so the SDK never looks for those of a real account.
   */
  public void aim(AwsClientBuilder<?, ?> client) {
    client.endpointOverride(endpoint);
    client.region(REGION);
    client.credentialsProvider(
        StaticCredentialsProvider.create(AwsBasicCredentials.create("test", "test")));
    client.fipsEnabled(false);
    client.dualstackEnabled(false);
  }

  /** A client for the parts of AWS that the runner plays. The caller closes it. */
  public <B extends AwsClientBuilder<B, C> & AwsSyncClientBuilder<B, C>, C> C client(B builder) {
    aim(builder);
    return builder.httpClientBuilder(AwsClients.directClient()).build();
  }
}
