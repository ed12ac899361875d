package postrider.publishing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import postrider.dev.Home;
import postrider.dev.emulator.PythonPackages;
import postrider.testing.Launched;
import postrider.testing.Program;
import postrider.testing.Receiver;
import postrider.testing.Tenant;

/**
 * Runs {@code examples/outbox.py} against {@code ./postrider dev}, using what that command prints.
 */
class OutboxExampleTest {
  @TempDir Path folder;

  @Test
  void anOrderAndItsWebhookCommitTogetherAndACancelledTransactionSendsNothing() throws Exception {
    try (Launched dev = Launched.dev(folder.resolve("data"));
        Receiver receiver = Receiver.plain();
        Receiver metadata = Receiver.plain().answers(404)) {
      Tenant tenant = Tenant.create(dev.admin());
      String secret = tenant.endpoint(receiver.url()).text("signingSecret");

      Program placed = order(dev, metadata, tenant, "order-1");
      Program cancelled = order(dev, metadata, tenant, "order-1");
      Program next = order(dev, metadata, tenant, "order-2");

      assertThat(List.of(placed, cancelled, next))
          .as("%s %s", placed, cancelled)
          .map(Program::exitCode)
          .containsExactly(0, 1, 0);
      assertThat(cancelled.output()).contains("Cancelled");
      // The outbox is read in order, so the last order's event comes after any of the cancelled
      // one.
      assertThat(receiver.awaitRequests(2)).allMatch(request -> request.isSignedWith(secret));
      assertThat(tenant.all("/events"))
          .map(event -> event.object("resource").text("id"))
          .containsExactlyInAnyOrder("order-1", "order-2");
      assertThat(placed.output() + next.output()).contains(receiver.requests().get(0).eventId());
      assertThat(metadata.connections()).isZero();
    }
  }

  /**
   * A search for credentials or for the region would end at the stand-in for the metadata service.
   */
  private Program order(Launched dev, Receiver metadata, Tenant tenant, String order)
      throws IOException, InterruptedException {
    return Program.run(
        folder,
        Map.of(
            "AWS_EC2_METADATA_SERVICE_ENDPOINT",
            metadata.url("127.0.0.1", "/"),
            "AWS_DEFAULTS_MODE",
            "auto"),
        List.of(
            PythonPackages.install("boto3", "boto3==1.45.11").resolve("python").toString(),
            Home.file("examples/outbox.py").toString(),
            "--emulator",
            dev.announced("Emulator"),
            "--outbox",
            dev.announced("Outbox"),
            tenant.id(),
            order));
  }
}
