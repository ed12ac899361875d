package postrider.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import postrider.testing.TestEmulator;

/**
 * Counts of calls and units do not depend on the machine, so the tests check them against their
 * budgets.
 */
class BudgetTest {
  @AutoClose static Bench bench;
  static Prices prices;

  @BeforeAll
  static void start() throws IOException {
    bench = new Bench(TestEmulator.newStorage());
    prices = Prices.read();
  }

  static Stream<Object[]> budgets() {
    // Each row gives the maximum write units, read units and SQS requests for each delivery, not
    // counting its event's two write units. The last figure is dollars for a million, without CPU
    // time, which no test measures.
    return Stream.of(
        new Object[] {Load.single(500), 3.05, 3.8, 0.36, 6.70},
        new Object[] {Load.batched(500), 3.05, 1.8, 0.36, 4.70},
        new Object[] {Load.tenEndpoints(500), 3.01, 2.0, 0.31, 3.20},
        new Object[] {Load.single(1), 4.02, 6.6, 3.0, 10.80});
  }

  @ParameterizedTest
  @MethodSource("budgets")
  void aLoadStaysWithinItsBudget(Load load, double writes, double reads, double sqs, double dollars)
      throws InterruptedException {
    Usage usage = bench.perMillionDeliveries(load);

    assertThat(usage.writeUnits() / 1e6 - 2.0 / load.endpoints()).isBetween(3.0, writes);
    assertThat(usage.of(Item.READ_UNITS) / 1e6).isBetween(1.0, reads);
    assertThat(usage.of(Item.SQS_REQUESTS) / 1e6).isBetween(0.3, sqs);
    assertThat(usage.of(Item.KMS_CALLS) + usage.of(Item.SECRETS_MANAGER_CALLS)).isZero();
    assertThat(counted(usage)).isBetween(3 * 0.625, dollars);
  }

  @Test
  void tenTimesTheBacklogCostsNoMoreForEachDelivery() throws InterruptedException {
    Usage small = bench.perMillionDeliveries(new Load("Small", 1, 50, 1, 50, 300, 0));
    Usage large = bench.perMillionDeliveries(new Load("Large", 1, 500, 1, 50, 300, 0));

    for (Item item :
        List.of(Item.DELIVERY_WRITE_UNITS, Item.READ_UNITS, Item.SQS_REQUESTS, Item.INVOCATIONS)) {
      assertThat(large.of(item)).as(item.name()).isPositive().isLessThanOrEqualTo(small.of(item));
    }
  }

  private static double counted(Usage usage) {
    return prices.dollars(usage) - prices.dollars(usage, Item.CPU_GB_SECONDS);
  }

  @Test
  void anIdleStackCostsLessThanEightDollarsAMonth() throws IOException {
    Usage usage = bench.idleMonth();

    assertThat(usage.writeUnits()).as("each sweep's checkpoint").isEqualTo(30 * 24 * 60);
    assertThat(usage.of(Item.ALARMS)).isPositive();
    assertThat(counted(usage)).isLessThan(8);
  }
}
