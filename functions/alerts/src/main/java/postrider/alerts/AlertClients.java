package postrider.alerts;

import io.micronaut.context.annotation.Bean;
import io.micronaut.context.annotation.Factory;
import io.micronaut.context.annotation.Requires;
import io.micronaut.context.condition.Condition;
import io.micronaut.context.condition.ConditionContext;
import jakarta.inject.Singleton;
import postrider.runtime.settings.Settings;
import postrider.runtime.settings.Variables;
import postrider.store.ClientFactory;
import software.amazon.awssdk.services.eventbridge.EventBridgeClient;
import software.amazon.awssdk.services.sesv2.SesV2Client;

/** Creates each client only if its sink is configured, because creating one takes time. */
@Factory
record AlertClients(ClientFactory clients) {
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
  @Bean(preDestroy = "close")
  @Requires(condition = HasMail.class)
  SesV2Client mail() {
    return clients.create(SesV2Client.builder());
  }

  @Singleton
  @Bean(preDestroy = "close")
  @Requires(condition = HasBus.class)
  EventBridgeClient bus() {
    return clients.create(EventBridgeClient.builder());
  }
}
