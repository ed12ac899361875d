package postrider.scale;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import postrider.core.event.Envelope;
import postrider.core.json.Json;
import postrider.testing.Hook;
import postrider.testing.Launched;
import postrider.testing.Receiver;
import postrider.testing.Soon;
import postrider.testing.Tenant;
import postrider.testing.TestEmulator;

class HeapTest {
  /** The process has a heap of 256 MB, for the sender and all other functions together. */
  @Test
  void tenOfTheLargestEventsAreSentAtOnce(@TempDir Path folder) throws IOException {
    var allInFlight = new CountDownLatch(10);
    Receiver.Behaviour waitForAll =
        (request, socket) -> {
          allInFlight.countDown();
          allInFlight.await();
        };
    try (var receiver = Receiver.plain().does(waitForAll.then(Receiver.Behaviour.status(204)));
        var dev =
            Launched.dev(
                folder,
                "AWS_ENDPOINT_URL",
                TestEmulator.get().endpoint().toString(),
                "POSTRIDER_DELIVERY_TIMEOUT",
                "30s")) {
      Tenant tenant = Tenant.create(dev.admin());
      // The events are published before there is an endpoint, so one replay queues them as one
      // batch.
      List<String> data = IntStream.range(0, 10).mapToObj(HeapTest::noise).toList();
      data.forEach(tenant::publishData);
      Hook hook = Hook.create(tenant, receiver);
      hook.post("replay", Json.object().put("since", Instant.EPOCH)).ok();

      Soon.holds(() -> hook.states().equals(Collections.nCopies(10, "delivered 1")));
      assertThat(data)
          .allMatch(
              sent ->
                  receiver.requests().stream()
                      .anyMatch(request -> request.body().endsWith(sent + "}")));
      assertThat(dev.output()).doesNotContain("OutOfMemoryError");
    }
  }

  /** This data hardly shrinks when it is zipped, and fills an envelope to within 200 bytes. */
  private static String noise(int seed) {
    var bytes = new byte[(Envelope.MAX_BYTES - 200) / 4 * 3];
    new Random(seed).nextBytes(bytes);
    return "{\"a\":\"" + Base64.getEncoder().encodeToString(bytes) + "\"}";
  }
}
