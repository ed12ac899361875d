package postrider.runtime;

import io.micronaut.context.ApplicationContext;
import io.micronaut.context.ApplicationContextBuilder;
import io.micronaut.context.env.Environment;
import java.security.Security;
import java.util.Optional;
import org.slf4j.LoggerFactory;
import postrider.runtime.settings.Variables;

/** Starts a function's beans. */
public final class Functions {
  private Functions() {}

  /** The context of a deployed function. */
  public static ApplicationContext start() {
    ApplicationContext beans = context().start();
    prime(beans);
    return beans;
  }

  /** Runs the primers before Lambda takes a snapshot. Without one they would only delay a call. */
  public static void prime(ApplicationContext beans) {
    Optional<String> start = beans.getBean(Variables.class).get("AWS_LAMBDA_INITIALIZATION_TYPE");
    if (!start.equals(Optional.of("snap-start"))) {
      return;
    }
    for (Primer primer : beans.getBeansOfType(Primer.class)) {
      try {
        primer.prime();
      } catch (Exception | LinkageError e) {
        // A colder snapshot is better than a failed deployment.
        LoggerFactory.getLogger(Functions.class).warn("Could not prime", e);
      }
    }
  }

  /** Beans are created eagerly, so a bad setting stops start-up and a snapshot holds them all. */
  public static ApplicationContextBuilder context() {
    return lazyContext().eagerInitSingletons(true);
  }

  /** Beans are created on demand, because a command needs only some of them. */
  public static ApplicationContextBuilder lazyContext() {
    // A cached DNS answer would go into the snapshot, and each attempt must resolve its host again.
    Security.setProperty("networkaddress.cache.ttl", "0");
    Security.setProperty("networkaddress.cache.negative.ttl", "0");
    // Deducing the environment can probe for a cloud's metadata service.
    return ApplicationContext.builder()
        .deduceEnvironment(false)
        // Micronaut takes Lambda for EC2 even so. This keeps its beans for EC2's metadata out.
        .environments(Environment.FUNCTION)
        .banner(false);
  }
}
