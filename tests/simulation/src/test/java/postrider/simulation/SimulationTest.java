package postrider.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertIterableEquals;

import java.io.IOException;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Whatever breaks on our side, no accepted event is lost. */
class SimulationTest {
  /** Any change moves the dice, so it takes further seeds until nothing is left untried. */
  @Test
  @DisabledIfSystemProperty(named = "seeds", matches = ".+")
  void everyPromiseIsKeptUnderEveryKindOfFaultAndASeedRepeatsItsRun() throws IOException {
    var hits = new EnumMap<Fault, Integer>(Fault.class);
    var reached = EnumSet.noneOf(Feature.class);
    Fate last = run(6, 9, hits, reached);
    for (long seed = 10;
        seed < 30
            && (reached.size() < Feature.values().length || hits.size() < Fault.values().length);
        seed++) {
      System.out.println("Not reached yet: " + EnumSet.complementOf(reached));
      run(seed, seed, hits, reached);
    }

    assertThat(reached).containsOnly(Feature.values());
    assertThat(hits).containsOnlyKeys(Fault.values());
    try (var fresh = new World()) {
      assertIterableEquals(last.trace, fresh.run(9).trace);
    }
  }

  /** {@code -Dseeds=7}, or {@code -Dseeds=100-199}. */
  @Test
  @EnabledIfSystemProperty(named = "seeds", matches = ".+")
  void everyPromiseIsKeptOnTheChosenSeeds() throws IOException {
    String seeds = System.getProperty("seeds");
    assertThat(seeds).as("-Dseeds is a number, or a range such as 100-199").matches("\\d+(-\\d+)?");
    String[] ends = seeds.split("-", -1);
    var hits = new EnumMap<Fault, Integer>(Fault.class);

    run(
        Long.parseLong(ends[0]),
        Long.parseLong(ends[ends.length - 1]),
        hits,
        EnumSet.noneOf(Feature.class));

    assertThat(hits).as("faults injected").isNotEmpty();
  }

  private static Fate run(long first, long last, Map<Fault, Integer> hits, Set<Feature> reached)
      throws IOException {
    Fate fate = null;
    try (var world = new World()) {
      for (long seed = first; seed <= last; seed++) {
        fate = world.run(seed);
        reached.addAll(fate.reached);
        fate.hits.forEach((fault, count) -> hits.merge(fault, count, Integer::sum));
        System.out.printf(
            "Seeds %d-%d: %d faults %s%n",
            first, seed, hits.values().stream().mapToInt(count -> count).sum(), hits);
      }
    }
    return fate;
  }
}
