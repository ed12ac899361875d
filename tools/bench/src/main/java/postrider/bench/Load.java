package postrider.bench;

import java.util.List;
import java.util.StringJoiner;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import postrider.core.Bytes;
import postrider.core.json.Json;

/**
 * A kind of traffic.
 *
 * @param rate events a second, from which the size of each batch follows
 * @param perCall how many events one API call publishes
 * @param failOneIn one in this many first attempts fails; 0 for none
 */
public record Load(
    String name, int rate, int events, int endpoints, int perCall, int dataBytes, int failOneIn) {
  static final List<Load> ALL =
      Stream.concat(
              Stream.of(1, 20, 500)
                  .flatMap(rate -> Stream.of(single(rate), batched(rate), tenEndpoints(rate))),
              Stream.of(
                  new Load("10% of first attempts fail", 500, 500, 1, 1, 300, 10),
                  new Load("Events of 20 KB", 500, 250, 1, 1, 20_000, 0),
                  new Load("Published singly, 100 endpoints", 1, 10, 100, 1, 300, 0)))
          .toList();

  /**
   * The reconciler runs once after each load, so no load is longer than the minute between two
   * sweeps.
   */
  public static Load single(int rate) {
    return new Load("Published singly, 1 endpoint", rate, Math.min(60 * rate, 500), 1, 1, 300, 0);
  }

  public static Load batched(int rate) {
    return new Load(
        "Published in batches of 100, 1 endpoint", rate, rate == 1 ? 100 : 500, 1, 100, 300, 0);
  }

  public static Load tenEndpoints(int rate) {
    return new Load(
        "Published singly, 10 endpoints", rate, Math.min(60 * rate, 250), 10, 1, 300, 0);
  }

  /**
   * Returns an event with an invoice's lines. Their ids and amounts are random, so it compresses
   * about as real JSON does.
   */
  String event(RandomGenerator random) {
    var lines = new StringJoiner(",");
    while (lines.length() < dataBytes - 60) {
      lines.add(
          Json.object()
              .put("id", "li_" + Bytes.randomHex(random, 24))
              .put("quantity", random.nextInt(20))
              .put("amount", random.nextInt(100_000))
              .put("currency", "eur")
              .toString());
    }
    return "{\"type\":\"invoice.paid\",\"data\":{\"lines\":[" + lines + "]}}";
  }
}
