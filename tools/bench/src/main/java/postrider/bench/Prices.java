package postrider.bench;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.util.Properties;
import java.util.stream.Stream;
import postrider.dev.Home;

/** AWS's prices, from {@code tools/bench/prices.properties}. */
public record Prices(Properties table) {
  public static Prices read() throws IOException {
    var table = new Properties();
    table.load(new StringReader(Files.readString(Home.file("tools/bench/prices.properties"))));
    return new Prices(table);
  }

  /** With the deliveries table's writes provisioned. Its reads stay at the higher price. */
  public Prices provisioned() {
    var other = (Properties) table.clone();
    other.setProperty(
        Item.DELIVERY_WRITE_UNITS.name(), table.getProperty("PROVISIONED_WRITE_UNITS"));
    return new Prices(other);
  }

  String date() {
    return table.getProperty("date");
  }

  double dollars(Usage usage, Item item) {
    return usage.of(item) / item.pricedPer * Double.parseDouble(table.getProperty(item.name()));
  }

  public double dollars(Usage usage) {
    return Stream.of(Item.values()).mapToDouble(item -> dollars(usage, item)).sum();
  }
}
