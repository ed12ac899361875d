package postrider.simulation;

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

/** Invokes the functions. One runs at a time, but others can run between two of its calls. */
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
    final Release release;
    final long start;
    final long deadline;
    boolean dead;

    /** Whether it was shown a row that it cannot read. */
    boolean baffled;

    /** The end of the last lease that it has claimed. */
    long leaseUntil;

    Run(Kind kind, Release release, long start, long deadline) {
      this.release = release;
      this.kind = kind;
      this.start = start;
      this.deadline = deadline;
    }
  }

  /** No handler catches it. Should one, all its later calls die as well. */
  static final class Death extends Error {
    private static final long serialVersionUID = 1;

    Death() {
      super("The function has died", null, false, false);
    }
  }

  private final Fate fate;
  private final Rollouts rollouts;
  private final Deque<Run> running = new ArrayDeque<>();

  Lambda(Fate fate, Rollouts rollouts) {
    this.rollouts = rollouts;
    this.fate = fate;
  }

  Run current() {
    return running.element();
  }

  int depth() {
    return running.size();
  }

  /** Empty if the function died or threw. */
  <T> Optional<T> invoke(Kind kind, BiFunction<Handlers, Context, T> handler) {
    long time =
        fate.tries(Fault.OUT_OF_TIME)
            ? fate.between(0, fate.oneOf(List.of(40L, 25 * Fate.SECOND)))
            : Invocation.TIMEOUT.toMillis();
    var run = new Run(kind, rollouts.of(kind), fate.now(), fate.now() + time);
    running.push(run);
    fate.note("> " + kind);
    fate.pass(1);
    try {
      T result =
          handler.apply(
              run.release.handlers(),
              new Invocation(() -> Duration.ofMillis(run.deadline - fate.now())));
      return run.dead ? Optional.empty() : Optional.of(result);
    } catch (Death | SdkException e) {
      return Optional.empty();
    } finally {
      fate.pass(1);
      fate.note("< " + kind);
      running.pop();
    }
  }

  /** Called on both sides of each AWS call. No function outlives its timeout. */
  void mayDie() {
    Run run = current();
    if (!run.dead && fate.now() >= run.deadline) {
      fate.hit(Fault.OUT_OF_TIME);
      run.dead = true;
    }
    if (run.dead || fate.strikes(Fault.CRASH)) {
      run.dead = true;
      throw new Death();
    }
  }
}
