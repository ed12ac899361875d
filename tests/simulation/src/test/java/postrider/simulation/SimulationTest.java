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
  /**
   * Any code change shifts the random numbers, so the test takes further seeds until every fault
   * and path is reached.
   */
  @Test
  @DisabledIfSystemProperty(named = "seeds", matches = ".+")
  void everyPromiseIsKeptUnderEveryKindOfFaultAndASeedRepeatsItsRun() throws IOException {
    var hits = new EnumMap<Fault, Integer>(Fault.class);
    var reached = EnumSet.noneOf(RarePath.class);
    SimulationContext last = run(6, 9, hits, reached);
    for (long seed = 10;
        seed < 30
            && (reached.size() < RarePath.values().length || hits.size() < Fault.values().length);
        seed++) {
      System.out.println("Not reached yet: " + EnumSet.complementOf(reached));
      run(seed, seed, hits, reached);
    }

    assertThat(reached).containsOnly(RarePath.values());
    assertThat(hits).containsOnlyKeys(Fault.values());
    try (var fresh = new SimulatedDeployment()) {
      assertIterableEquals(last.trace, fresh.run(9).trace);
    }
  }

  /** Runs with {@code -Dseeds=7} or {@code -Dseeds=100-199}. */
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
        EnumSet.noneOf(RarePath.class));

    assertThat(hits).as("faults injected").isNotEmpty();
  }

  private static SimulationContext run(
      long first, long last, Map<Fault, Integer> hits, Set<RarePath> reached) throws IOException {
    SimulationContext sim = null;
    try (var deployment = new SimulatedDeployment()) {
      for (long seed = first; seed <= last; seed++) {
        sim = deployment.run(seed);
        reached.addAll(sim.reached);
        sim.hits.forEach((fault, count) -> hits.merge(fault, count, Integer::sum));
        System.out.printf(
            "Seeds %d-%d: %d faults %s%n",
            first, seed, hits.values().stream().mapToInt(count -> count).sum(), hits);
      }
    }
    return sim;
  }
}
