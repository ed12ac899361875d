package postrider.simulation;

import static postrider.simulation.SimulationContext.SECOND;

import com.amazonaws.services.lambda.runtime.Context;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import postrider.dev.run.Handlers;
import postrider.dev.run.Invocation;
import software.amazon.awssdk.core.exception.SdkException;

/** Invokes the functions. One runs at a time, but others can run between two of its AWS calls. */
final class Lambda {
  enum Kind {
    API,
    FAN_OUT,
    SENDER,
    SWEEPER,
    JOB,
    INGEST
  }

  /** One invocation. */
  static final class Run {
    final Kind kind;
    final DeployedVersion version;
    final long start;
    final long deadline;
    boolean dead;

    boolean sawUnreadableRow;

    /** The end of the last lease that it has claimed. */
    long leaseUntil;

    Run(Kind kind, DeployedVersion version, long start, long deadline) {
      this.version = version;
      this.kind = kind;
      this.start = start;
      this.deadline = deadline;
    }
  }

  /** No handler should catch this error. If one does, all its later calls throw it again. */
  static final class FunctionDied extends Error {
    private static final long serialVersionUID = 1;

    FunctionDied() {
      super("The function has died", null, false, false);
    }
  }

  private final SimulationContext sim;
  private final Rollouts rollouts;
  private final Deque<Run> running = new ArrayDeque<>();

  Lambda(SimulationContext sim, Rollouts rollouts) {
    this.rollouts = rollouts;
    this.sim = sim;
  }

  Run current() {
    return running.element();
  }

  int depth() {
    return running.size();
  }

  /** Returns empty if the function died or threw. */
  <T> Optional<T> invoke(Kind kind, BiFunction<Handlers, Context, T> handler) {
    long time =
        sim.tries(Fault.OUT_OF_TIME)
            ? sim.between(0, sim.oneOf(List.of(40L, 25 * SECOND)))
            : Invocation.TIMEOUT.toMillis();
    var run = new Run(kind, rollouts.of(kind), sim.now(), sim.now() + time);
    running.push(run);
    sim.log("> " + kind);
    sim.pass(1);
    try {
      T result =
          handler.apply(
              run.version.handlers(),
              new Invocation(() -> Duration.ofMillis(run.deadline - sim.now())));
      return run.dead ? Optional.empty() : Optional.of(result);
    } catch (FunctionDied | SdkException e) {
      return Optional.empty();
    } finally {
      sim.pass(1);
      sim.log("< " + kind);
      running.pop();
    }
  }

  /** Is called before and after each AWS call, so that no function outlives its timeout. */
  void mayDie() {
    Run run = current();
    if (!run.dead && sim.now() >= run.deadline) {
      sim.hit(Fault.OUT_OF_TIME);
      run.dead = true;
    }
    if (run.dead || sim.injects(Fault.CRASH)) {
      run.dead = true;
      throw new FunctionDied();
    }
  }
}
