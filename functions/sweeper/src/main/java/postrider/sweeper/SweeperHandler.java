package postrider.sweeper;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestHandler;
import io.micronaut.context.ApplicationContext;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import postrider.runtime.Deadline;
import postrider.runtime.Faults;
import postrider.runtime.Functions;
import postrider.runtime.Metrics;
import postrider.service.backlog.RetentionChanges;
import postrider.service.job.Upgrades;
import postrider.service.routing.FanOutGaps;
import postrider.store.deployment.Checkpoints;

/** Lambda's entry point for the schedule. It ignores the event. */
public final class SweeperHandler implements RequestHandler<Map<String, Object>, Integer> {
  private final Sweeper sweeper;
  private final ManifestReconciler reconciler;
  private final Recovery recovery;
  private final RetentionChanges retention;
  private final FanOutGaps gaps;
  private final Upgrades upgrades;
  private final Checkpoints checkpoints;
  private final Metrics metrics;

  /** Lambda calls this when it takes a version's snapshot, which is before the first sweep. */
  public SweeperHandler() {
    this(Functions.start());
    metrics.zero("Sweeps");
  }

  public SweeperHandler(ApplicationContext beans) {
    this.sweeper = beans.getBean(Sweeper.class);
    this.reconciler = beans.getBean(ManifestReconciler.class);
    this.recovery = beans.getBean(Recovery.class);
    this.retention = beans.getBean(RetentionChanges.class);
    this.gaps = beans.getBean(FanOutGaps.class);
    this.upgrades = beans.getBean(Upgrades.class);
    this.checkpoints = beans.getBean(Checkpoints.class);
    this.metrics = beans.getBean(Metrics.class);
  }

  /**
   * Returns how many messages were sent for deliveries. A sweep is not counted if it had a fault,
   * or if the reconciler did not catch up.
   */
  @Override
  public Integer handleRequest(Map<String, Object> tick, Context invocation) {
    var faults = new Faults();
    int deadLetters =
        faults.count(recovery::clearDeadLetters) + faults.count(recovery::repairDiscardedBatches);
    metrics.count(Collections.nCopies(deadLetters, "DeadLetters"));
    faults.run(() -> recovery.wakeJobs(Deadline.of(invocation), faults));
    faults.run(retention::follow);
    faults.run(gaps::repair);
    faults.run(upgrades::follow);
    boolean reconciled =
        faults.guard(() -> reconciler.run(Deadline.of(invocation), faults)).orElse(false);
    int sent = faults.count(() -> sweeper.sweep(Deadline.of(invocation), faults));
    faults.rethrow();
    if (reconciled) {
      checkpoints.recordSweep();
      metrics.count(List.of("Sweeps"));
    }
    return sent;
  }
}
