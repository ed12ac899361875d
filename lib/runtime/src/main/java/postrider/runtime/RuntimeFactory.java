package postrider.runtime;

import io.micronaut.context.annotation.Factory;
import io.micronaut.context.annotation.Secondary;
import jakarta.inject.Singleton;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.ZoneOffset;
import java.util.concurrent.Executors;
import java.util.random.RandomGenerator;
import postrider.core.admission.TenantLimits;
import postrider.core.delivery.DeliveryPolicy;
import postrider.runtime.settings.Settings;
import postrider.runtime.settings.Variables;

/** The outside world as beans. The local runner and the tests replace these with their own. */
@Factory
final class RuntimeFactory {
  @Singleton
  @Secondary
  Variables variables() {
    return new Variables(System.getenv());
  }

  @Singleton
  Settings settings(Variables variables) {
    return Settings.from(variables);
  }

  @Singleton
  DeliveryPolicy policy(Settings settings) {
    return settings.delivery();
  }

  @Singleton
  @Secondary
  TenantLimits limits(Settings settings) {
    return TenantLimits.of(Math.min(settings.senders(), settings.slowSenders()), settings.shards());
  }

  /** Ticks in milliseconds, so a time is the same after it has been stored. */
  @Singleton
  @Secondary
  Clock clock() {
    return Clock.tickMillis(ZoneOffset.UTC);
  }

  /**
   * The one generator that stays unique when SnapStart clones a function:
   * https://docs.aws.amazon.com/lambda/latest/dg/snapstart-uniqueness.html
   */
  @Singleton
  @Secondary
  RandomGenerator random() {
    return new SecureRandom();
  }

  @Singleton
  @Secondary
  Parallel parallel() {
    return new Parallel(Executors.newCachedThreadPool(Parallel.daemons("worker")));
  }
}
