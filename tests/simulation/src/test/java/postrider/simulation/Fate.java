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

/** One seed's dice, its time in milliseconds, and the record of what came of them. */
final class Fate {
  static final long SECOND = 1000;
  static final long MINUTE = 60 * SECOND;
  static final long HOUR = 60 * MINUTE;
  static final long DAY = 24 * HOUR;

  final Map<Fault, Integer> hits = new EnumMap<>(Fault.class);

  final Set<Feature> reached = EnumSet.noneOf(Feature.class);

  /** Holds nothing that differs between two runs of a seed. */
  final List<String> trace = new ArrayList<>();

  /** While it is calm, nothing fails on our side. */
  boolean calm = true;

  private final SplittableRandom dice;
  private final MovedClock clock;
  private final long origin;
  private final Map<Fault, Double> odds = new EnumMap<>(Fault.class);
  private final List<String> broken = new ArrayList<>();

  /** Each seed leaves out some kinds of fault, since one kind can hide what another would show. */
  Fate(long seed, MovedClock clock) {
    this.dice = new SplittableRandom(seed);
    this.clock = clock;
    this.origin = clock.millis();
    for (Fault fault : Fault.values()) {
      odds.put(fault, chance(0.1) ? 0 : fault.odds * dice.nextDouble(0.5, 2));
    }
  }

  boolean chance(double odds) {
    return dice.nextDouble() < odds;
  }

  long between(long min, long max) {
    return dice.nextLong(min, max + 1);
  }

  <T> T oneOf(List<T> choices) {
    return choices.get(dice.nextInt(choices.size()));
  }

  <T> Optional<T> anyOf(Stream<T> choices) {
    return Optional.of(choices.toList()).filter(all -> !all.isEmpty()).map(this::oneOf);
  }

  /** Whether the fault is to be tried. It counts only once it has {@link #hit} something. */
  boolean tries(Fault fault) {
    return !calm && chance(odds.get(fault));
  }

  void hit(Fault fault) {
    hits.merge(fault, 1, Integer::sum);
    note("! " + fault);
  }

  /** For a fault that cannot miss. */
  boolean strikes(Fault fault) {
    boolean strikes = tries(fault);
    if (strikes) {
      hit(fault);
    }
    return strikes;
  }

  long now() {
    return clock.millis();
  }

  void pass(long millis) {
    clock.advance(Duration.ofMillis(millis));
  }

  void note(String what) {
    trace.add((now() - origin) + " " + what);
  }

  /** Does not throw, since a handler that is under way would swallow that. */
  void check(boolean kept, String promise, Object about) {
    if (!kept) {
      broken.add(promise + ": " + about);
      note("BROKEN " + promise + ": " + about);
    }
  }

  void stopIfBroken() {
    if (!broken.isEmpty()) {
      throw new AssertionError(broken.get(0));
    }
  }
}
