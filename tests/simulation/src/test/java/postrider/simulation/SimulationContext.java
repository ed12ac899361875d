package postrider.simulation;

import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import postrider.testing.MovedClock;

/** The random numbers, clock (in milliseconds), trace and broken promises of one seed's run. */
final class SimulationContext {
  static final long SECOND = 1000;
  static final long MINUTE = 60 * SECOND;
  static final long HOUR = 60 * MINUTE;
  static final long DAY = 24 * HOUR;

  final Map<Fault, Integer> hits = new EnumMap<>(Fault.class);

  final Set<RarePath> reached = EnumSet.noneOf(RarePath.class);

  /** The trace must contain nothing that differs between two runs of the same seed. */
  final List<String> trace = new ArrayList<>();

  /** While this is set, no fault is injected on our side. */
  boolean faultsOff = true;

  private final SplittableRandom random;
  private final MovedClock clock;
  private final long origin;
  private final Map<Fault, Double> odds = new EnumMap<>(Fault.class);
  private final List<String> broken = new ArrayList<>();

  /** Each seed leaves out some kinds of fault, since one kind can hide what another would show. */
  SimulationContext(long seed, MovedClock clock) {
    this.random = new SplittableRandom(seed);
    this.clock = clock;
    this.origin = clock.millis();
    for (Fault fault : Fault.values()) {
      odds.put(fault, chance(0.1) ? 0 : fault.odds * random.nextDouble(0.5, 2));
    }
  }

  boolean chance(double odds) {
    return random.nextDouble() < odds;
  }

  long between(long min, long max) {
    return random.nextLong(min, max + 1);
  }

  <T> T oneOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  <T> Optional<T> anyOf(Stream<T> choices) {
    return Optional.of(choices.toList()).filter(all -> !all.isEmpty()).map(this::oneOf);
  }

  /** Decides whether to try the fault. It counts only once it has {@link #hit} something. */
  boolean tries(Fault fault) {
    return !faultsOff && chance(odds.get(fault));
  }

  void hit(Fault fault) {
    hits.merge(fault, 1, Integer::sum);
    log("! " + fault);
  }

  /** Tries and counts a fault that always takes effect. */
  boolean injects(Fault fault) {
    boolean injects = tries(fault);
    if (injects) {
      hit(fault);
    }
    return injects;
  }

  long now() {
    return clock.millis();
  }

  void pass(long millis) {
    clock.advance(Duration.ofMillis(millis));
  }

  void log(String what) {
    trace.add((now() - origin) + " " + what);
  }

  /**
   * Records a broken promise. It does not throw, since a running handler would swallow the
   * exception.
   */
  void check(boolean kept, String promise, Object about) {
    if (!kept) {
      broken.add(promise + ": " + about);
      log("BROKEN " + promise + ": " + about);
    }
  }

  void assertNoPromiseIsBroken() {
    if (!broken.isEmpty()) {
      throw new AssertionError(broken.get(0));
    }
  }
}
