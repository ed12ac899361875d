package postrider.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import postrider.client.Answer;
import postrider.testing.Hook;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.Tenant;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.ScanRequest;

/** Gives a test class one rig, and each test a new project with one endpoint. */
public abstract class Scenario {
  protected static Rig rig;
  protected Receiver receiver;
  protected Tenant tenant;
  protected Hook hook;

  @BeforeAll
  static void startRig() {
    rig = Rig.start();
  }

  @AfterAll
  static void stopRig() {
    rig.close();
  }

  @BeforeEach
  void createTenant() {
    receiver = Receiver.tls();
    tenant = rig.tenant();
    hook = Hook.create(tenant, receiver);
    rig.aws.reset();
  }

  /**
   * Delivers what is pending, so that the next test's sweeps and queues contain only its own work.
   */
  @AfterEach
  void finishDeliveriesAndAssertNoScan() throws IOException {
    int scans = rig.aws.seen(ScanRequest.class).size();
    rig.aws.reset();
    receiver.answers(204);
    rig.settle();
    if (!tenant.all("/webhook-deliveries?status=pending").isEmpty()) {
      rig.advance(Duration.ofDays(2));
    }
    rig.queues.messages().clear();
    receiver.close();
    assertThat(scans).as("no path scans a table").isZero();
  }

  protected void assertDelivery(String status, int attempts) {
    Answer delivery = tenant.delivery();
    assertThat(delivery.text("status")).isEqualTo(status);
    assertThat(delivery.number("attemptCount")).isEqualTo(attempts);
  }

  /** The project's one row in a table. */
  protected Map<String, AttributeValue> row(String table) {
    var rows =
        rig.rows(table).stream()
            .filter(row -> row.get("pk").s().startsWith(tenant.id() + "#"))
            .toList();
    assertThat(rows).hasSize(1);
    return rows.get(0);
  }
}
