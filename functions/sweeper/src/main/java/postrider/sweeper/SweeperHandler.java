package postrider.sweeper;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestHandler;
import io.micronaut.context.ApplicationContext;
import java.util.Map;
import postrider.runtime.Deadline;
import postrider.runtime.Functions;

/** Lambda's entry point for the schedule. The event says nothing that we need. */
public final class SweeperHandler implements RequestHandler<Map<String, Object>, Integer> {
  private final Sweeper sweeper;

  public SweeperHandler() {
    this(Functions.start());
  }

  public SweeperHandler(ApplicationContext beans) {
    this.sweeper = beans.getBean(Sweeper.class);
  }

  /** Returns how many messages were sent. */
  @Override
  public Integer handleRequest(Map<String, Object> tick, Context invocation) {
    return sweeper.sweep(Deadline.of(invocation));
  }
}
