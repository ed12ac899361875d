package postrider.runtime;

import io.micronaut.context.ApplicationContext;
import io.micronaut.context.ApplicationContextBuilder;

/** Starts a function's beans. */
public final class Functions {
  private Functions() {}

  /** The context of a deployed function. */
  public static ApplicationContext start() {
    return context().start();
  }

  /** Beans are made at once, so a bad setting stops start-up and a snapshot holds them all. */
  public static ApplicationContextBuilder context() {
    // Deducing the environment can probe for a cloud's metadata service.
    return ApplicationContext.builder()
        .deduceEnvironment(false)
        .banner(false)
        .eagerInitSingletons(true);
  }
}
