package postrider.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import postrider.runtime.Parallel;
import postrider.testing.Launched;
import postrider.testing.Receiver;
import postrider.testing.Tenant;
import postrider.testing.TestEmulator;

/**
 * Runs {@code kill -9} on real processes while events are being published and attempts are in
 * flight.
 */
class KillTest {
  /** The events that a killed process had accepted. */
  private record Accepted(String project, Set<String> accepted) {}

  @TempDir static Path folder;
  @AutoClose static final Receiver separate = Receiver.plain();
  @AutoClose static final Receiver own = Receiver.plain();
  static Accepted onSeparateEmulator;
  static Accepted onOwnEmulator;

  /** Both kills come first, so that the tests wait together for the dead senders' leases. */
  @BeforeAll
  static void kill() {
    onOwnEmulator = killUnderLoad(withOwnEmulator(), own);
    onSeparateEmulator = killUnderLoad(withSeparateEmulator(), separate);
  }

  @Test
  void nothingAcceptedIsLostOnASeparateEmulator() {
    try (var dev = withSeparateEmulator()) {
      assertKept(onSeparateEmulator, dev, separate);
    }
  }

  @Test
  void theDataFolderOpensAndIsRepairedEvenAfterBothProcessesAreKilled() {
    try (var dev = withOwnEmulator()) {
      assertThat(dev.admin().get("/projects/" + onOwnEmulator.project()).status()).isEqualTo(200);
      List<ProcessHandle> emulator = dev.process().descendants().toList();
      assertThat(emulator).isNotEmpty().allMatch(ProcessHandle::destroyForcibly);
      dev.kill();
    }
    try (var dev = withOwnEmulator()) {
      assertKept(onOwnEmulator, dev, own);
    }
  }

  private static Launched withOwnEmulator() {
    return Launched.dev(folder.resolve("own"), "POSTRIDER_DELIVERY_TIMEOUT", "3s");
  }

  private static Launched withSeparateEmulator() {
    return Launched.dev(
        folder.resolve("separate"),
        "POSTRIDER_DELIVERY_TIMEOUT",
        "3s",
        "AWS_ENDPOINT_URL",
        TestEmulator.get().endpoint().toString());
  }

  /** The receiver kills the process instead of answering, so at least one lease is left behind. */
  private static Accepted killUnderLoad(Launched dev, Receiver receiver) {
    try (dev) {
      Tenant tenant = Tenant.create(dev.admin());
      tenant.endpoint(receiver.url("127.0.0.1", "/a"));
      tenant.endpoint(receiver.url("127.0.0.1", "/b"));
      Set<String> accepted = ConcurrentHashMap.newKeySet();
      Receiver.Behaviour killer =
          (request, socket) -> {
            if (accepted.size() >= 40) {
              dev.kill();
            }
          };
      receiver.does(killer.then(Receiver.Behaviour.status(204)));

      assertThatThrownBy(
              () ->
                  new Parallel(work -> new Thread(work).start())
                      .each(
                          List.of(1, 2, 3, 4),
                          publisher ->
                              IntStream.range(0, 1000)
                                  .forEach(i -> accepted.add(tenant.publish().text("id")))))
          .hasMessageStartingWith("No answer");
      assertThat(dev.exitCode()).isEqualTo(128 + 9);
      receiver.answers(204);
      return new Accepted(tenant.id(), accepted);
    }
  }

  /** An event whose 202 never came may have been stored too. */
  private static void assertKept(Accepted beforeKill, Launched dev, Receiver receiver) {
    var tenant = new Tenant(dev.admin(), beforeKill.project());
    List<String> stored =
        tenant.all("/events?limit=100").stream().map(event -> event.text("id")).toList();
    assertThat(stored).containsAll(beforeKill.accepted());

    await()
        .atMost(Duration.ofMinutes(2))
        .pollInterval(Duration.ofMillis(500))
        .untilAsserted(
            () ->
                assertThat(tenant.deliveries())
                    .hasSize(2 * stored.size())
                    .allMatch(delivery -> delivery.text("status").equals("delivered")));
    assertThat(receiver.requests())
        .extracting(request -> request.target() + request.eventId())
        .containsAll(stored.stream().flatMap(id -> Stream.of("/a" + id, "/b" + id)).toList());
  }
}
