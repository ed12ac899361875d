package postrider.store.secret;

import io.micronaut.context.BeanProvider;
import io.micronaut.context.annotation.Requires;
import io.micronaut.context.event.BeanCreatedEvent;
import io.micronaut.context.event.BeanCreatedEventListener;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import postrider.runtime.settings.BadSetting;
import postrider.runtime.settings.Variables;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.secretsmanager.SecretsManagerClient;

/**
 * Adds the settings that are too long for Lambda's variables. The stack keeps each in a secret,
 * which is read once, at start-up.
 */
@Singleton
@Requires(classes = SecretsManagerClient.class)
record LongSettings(BeanProvider<SecretsManagerClient> secrets, Clock clock)
    implements BeanCreatedEventListener<Variables> {
  /** Maps the variable that names a secret to the setting in that secret. */
  private static final Map<String, String> SETTINGS =
      Map.of(
          "POSTRIDER_TRUSTED_CA_SECRET", "POSTRIDER_TRUSTED_CA",
          "POSTRIDER_ENDPOINT_DEFAULTS_SECRET", "POSTRIDER_ENDPOINT_DEFAULTS");

  /** A permission from the same deployment can take a while to work. Start-up has 130 s. */
  private static final Duration READ_TIMEOUT = Duration.ofSeconds(45);

  @Override
  public Variables onCreated(BeanCreatedEvent<Variables> event) {
    return addTo(event.getBean());
  }

  Variables addTo(Variables given) {
    var all = new HashMap<>(given.values());
    SETTINGS.forEach(
        (variable, setting) ->
            given.get(variable).ifPresent(secret -> all.put(setting, read(setting, secret))));
    return new Variables(all);
  }

  private String read(String setting, String secret) {
    Instant giveUp = clock.instant().plus(READ_TIMEOUT);
    while (true) {
      try {
        return secrets.get().getSecretValue(get -> get.secretId(secret)).secretString();
      } catch (SdkException e) {
        if (clock.instant().isAfter(giveUp)) {
          throw new BadSetting(setting, "cannot be read from " + secret + ": " + e.getMessage());
        }
        LockSupport.parkNanos(Duration.ofSeconds(1).toNanos());
      }
    }
  }
}
