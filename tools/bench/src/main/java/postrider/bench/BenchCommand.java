package postrider.bench;

import java.io.IOException;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import postrider.core.Text;
import postrider.dev.Cleanup;
import postrider.dev.Scratch;

@Command(
    name = "bench",
    description =
        "Meter bounded runs through the real functions, and print what they would cost on AWS.")
public final class BenchCommand implements Callable<Integer> {
  @Override
  public Integer call() throws IOException, InterruptedException {
    Prices prices = Prices.read();
    try (Cleanup cleanup = Cleanup.alsoAtExit()) {
      Bench bench = cleanup.add(new Bench(Scratch.storage(cleanup)));
      System.out.printf(
          "Prices of %s, with no free tier. Calls, units and bytes are counted.%n"
              + "CPU time is measured here. Assumed: %s; a stream of %d shards, each polled %d times a second.%n",
          prices.date(), Lambda.ASSUMED, Polls.SHARDS, Polls.PER_SECOND);
      for (int round = 0; round < 3; round++) {
        var unused = bench.perMillionDeliveries(Load.single(500)); // warms up the JIT compiler
      }
      print(prices, "An idle stack", "a month", bench.idleMonth());
      for (Load load : Load.ALL) {
        print(
            prices,
            load.name() + ", " + load.rate() + " events a second",
            load.endpoints() == 1 ? "a million events" : "a million deliveries",
            bench.perMillionDeliveries(load));
      }
      return 0;
    }
  }

  private static void print(Prices prices, String title, String per, Usage usage) {
    System.out.printf("%n%s%n", title);
    for (Item item : Item.values()) {
      if (usage.of(item) > 0) {
        System.out.printf(
            Locale.ROOT,
            "  %-22s %,17.0f  $%6.2f%n",
            Text.code(item).replace('_', ' '),
            usage.of(item),
            prices.dollars(usage, item));
      }
    }
    System.out.printf(Locale.ROOT, "  %-40s  $%6.2f%n", "for " + per, prices.dollars(usage));
    if (usage.of(Item.DELIVERY_WRITE_UNITS) > 0) {
      System.out.printf(
          Locale.ROOT,
          "  %-40s  $%6.2f%n",
          "with provisioned capacity",
          prices.provisioned().dollars(usage));
    }
  }
}
