package postrider.simulation;

import java.util.LinkedHashSet;
import java.util.Set;

/** A recovery or a replay that was answered with a 202. */
final class KnownJob {
  private static final long LAST_STEP_TRIED_FOR = 15 * Fate.MINUTE;

  final String id;
  final KnownEndpoint endpoint;

  /** Whether whoever started it will change their mind, and whether they have made the call. */
  final boolean regretted;

  boolean mayBeCancelled;

  private final Fate fate;
  private final Model model;
  private final long askedAt;
  private final Set<KnownDelivery> work = new LinkedHashSet<>();
  private Item row = Item.NONE;
  private boolean mayHaveGivenUp;

  KnownJob(Fate fate, Model model, String id, KnownEndpoint endpoint, long askedAt) {
    this.fate = fate;
    this.model = model;
    this.id = id;
    this.endpoint = endpoint;
    this.askedAt = askedAt;
    this.regretted = fate.chance(0.5);
  }

  boolean isDone() {
    return row.exists() && !row.values().containsKey("checkpoint");
  }

  /** It has made or retried the delivery. */
  void worked(KnownDelivery delivery, Lambda.Run run) {
    fate.check(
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
    fate.check(
        mayBeCancelled || after.text("cancelled").isEmpty(),
        "a job is cancelled only on request",
        id);
    if (!before.text("cancelled").isEmpty()) {
      fate.check(
          !after.text("cancelled").isEmpty()
              && (isDone() || after.text("checkpoint").equals(before.text("checkpoint"))),
          "a cancelled job ends with the step that was due",
          id);
      fate.check(
          before.values().containsKey("checkpoint")
              || after.number("processed") == before.number("processed"),
          "the counts of a done job are final",
          id);
      mayHaveGivenUp |= !fate.calm && fate.now() >= before.number("dueAt") + LAST_STEP_TRIED_FOR;
      if (isDone()) {
        fate.reached.add(Feature.CANCELLED_WITH_A_STEP_DUE);
      }
    }
  }

  /** Once all has settled. A step that is done again may rightly no longer see some of its work. */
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
            .filter(one -> one.event.accepted.start() >= askedAt - Fate.DAY)
            .filter(one -> endpoint.surelyWants(one.event, new Span(askedAt, fate.now())))
            .count();
    fate.check(
        isDone() && row.number("processed") >= sure, "a cancelled job counts all its work", id);
  }
}
