package postrider.simulation;

import static postrider.simulation.SimulationContext.DAY;
import static postrider.simulation.SimulationContext.MINUTE;

import java.util.LinkedHashSet;
import java.util.Set;

/** A recovery or a replay that was answered with a 202. */
final class KnownJob {
  private static final long LAST_STEP_TRIED_FOR = 15 * MINUTE;

  final String id;
  final KnownEndpoint endpoint;

  /** Whether its user will cancel the job, and whether that call has been made. */
  final boolean willBeCancelled;

  boolean mayBeCancelled;

  private final SimulationContext sim;
  private final Model model;
  private final long askedAt;
  private final Set<KnownDelivery> work = new LinkedHashSet<>();
  private Item row = Item.NONE;
  private boolean mayHaveGivenUp;

  KnownJob(SimulationContext sim, Model model, String id, KnownEndpoint endpoint, long askedAt) {
    this.sim = sim;
    this.model = model;
    this.id = id;
    this.endpoint = endpoint;
    this.askedAt = askedAt;
    this.willBeCancelled = sim.chance(0.5);
  }

  boolean isDone() {
    return row.exists() && !row.values().containsKey("checkpoint");
  }

  /** Records that the job has created or retried the delivery. */
  void worked(KnownDelivery delivery, Lambda.Run run) {
    sim.check(
        !model.isCovered(delivery.event, run.start),
        "a job leaves alone what an erasure covers",
        delivery);
    if (!isDone()) {
      work.add(delivery);
    }
  }

  void written(Item before, Item after) {
    if (!after.exists()) {
      return;
    }
    row = after;
    sim.check(
        mayBeCancelled || after.text("cancelled").isEmpty(),
        "a job is cancelled only on request",
        id);
    if (!before.text("cancelled").isEmpty()) {
      sim.check(
          !after.text("cancelled").isEmpty()
              && (isDone() || after.text("checkpoint").equals(before.text("checkpoint"))),
          "a cancelled job ends with the step that was due",
          id);
      sim.check(
          before.values().containsKey("checkpoint")
              || after.number("processed") == before.number("processed"),
          "the counts of a done job are final",
          id);
      mayHaveGivenUp |= !sim.faultsOff && sim.now() >= before.number("dueAt") + LAST_STEP_TRIED_FOR;
      if (isDone()) {
        sim.reached.add(RarePath.CANCELLED_WITH_A_STEP_DUE);
      }
    }
  }

  /**
   * Runs once everything has settled. A repeated step may rightly no longer see some of its work.
   */
  void checkCounts() {
    if (row.text("cancelled").isEmpty()
        || mayHaveGivenUp
        || !model.isLive(endpoint.project)
        || endpoint.disabledAt != Long.MAX_VALUE
        || endpoint.mayBeDeleted()) {
      return;
    }
    long sure =
        work.stream()
            .filter(one -> id.equals("job_" + one.row.text("job").replace("+", "")))
            .filter(one -> !one.event.isErased() && !model.mayBeErased(one.event))
            .filter(one -> one.event.accepted.start() >= askedAt - DAY)
            .filter(one -> endpoint.surelyWants(one.event, new Span(askedAt, sim.now())))
            .count();
    sim.check(
        isDone() && row.number("processed") >= sure, "a cancelled job counts all its work", id);
  }
}
