package postrider.api.access;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import postrider.runtime.Cached;
import postrider.runtime.settings.Variables;
import software.amazon.awssdk.services.secretsmanager.SecretsManagerClient;

/** The admin key, from Secrets Manager. A new value takes effect within half a minute. */
@Singleton
final class AdminKey {
  private final SecretsManagerClient secrets;
  private final String secretId;
  private final Cached<String> key;

  AdminKey(SecretsManagerClient secrets, Variables variables, Clock clock) {
    this.secrets = secrets;
    this.secretId = variables.required("POSTRIDER_ADMIN_KEY_SECRET");
    this.key = new Cached<>(clock, Duration.ofSeconds(30));
  }

  /** The value is stripped, since one that was set from a file often ends in a line break. */
  String current() {
    return key.get(
        () -> secrets.getSecretValue(get -> get.secretId(secretId)).secretString().strip());
  }
}
