package postrider.bench;

import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;

/** How much of each item was used. */
public final class Usage {
  private final Map<Item, Double> amounts = new ConcurrentSkipListMap<>();

  Usage add(Item item, double amount) {
    amounts.merge(item, amount, Double::sum);
    return this;
  }

  public double of(Item item) {
    return amounts.getOrDefault(item, 0.0);
  }

  Usage minus(Usage other) {
    other.amounts.forEach((item, amount) -> add(item, -amount));
    return this;
  }

  public double writeUnits() {
    return of(Item.WRITE_UNITS) + of(Item.DELIVERY_WRITE_UNITS);
  }

  Usage times(double factor) {
    var scaled = new Usage();
    amounts.forEach((item, amount) -> scaled.add(item, amount * factor));
    return scaled;
  }
}
