package postrider.deployed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.awaitility.core.ConditionFactory;
import postrider.client.Answer;
import postrider.client.Api;
import postrider.client.Stop;
import postrider.core.json.Json;
import postrider.testing.Receiver;
import postrider.testing.Tenant;

/**
 * Work that an earlier release leaves undone, and that the current code must finish. Its three
 * steps run in order.
 */
final class UnfinishedWork implements AutoCloseable {
  /** Keeps a delivery pending for 16 minutes, and retries it soon after its receiver is back. */
  static final String RETRY_SCHEDULE = "30s,".repeat(31) + "30s";

  /** Three batches are more than one step of a recovery handles. */
  private static final int BATCH_SIZE = 85;

  private static final int EVENTS_TO_RECOVER = 3 * BATCH_SIZE;

  private final ConditionFactory poller;
  private final Customer waiting = new Customer("waiting");
  private final Customer paused = new Customer("held");
  private final Customer failed = new Customer("failed");
  private final Customer recovering = new Customer("recovering");
  private final List<Customer> customers = List.of(waiting, paused, failed, recovering);
  private Api admin;
  private String apiKey;
  private String recovery;
  private List<String> arrived;

  UnfinishedWork(ConditionFactory poller) {
    // The emulator reads a whole table for each list, so poll slowly. A 503 means that the call can
    // be repeated.
    this.poller =
        poller
            .pollInterval(Duration.ofSeconds(2))
            .ignoreExceptionsMatching(
                e -> e instanceof Stop stop && stop.exitCode() == Stop.UNAVAILABLE);
  }

  /** Runs under rules that refuse loopback, so each delivery fails at its first attempt. */
  void failDeliveries(Api release) {
    admin = release;
    customers.forEach(Customer::signUp);
    apiKey = admin.post("/api-keys", "{\"name\":\"Key\",\"allProjects\":true}").ok().text("key");
    failed.tenant().publish();
    Json event = Json.object().put("type", "invoice.paid").put("data", Json.object());
    for (int sent = 0; sent < EVENTS_TO_RECOVER; sent += BATCH_SIZE) {
      recovering
          .tenant()
          .post(
              "/events/batch", Json.object().put("events", Collections.nCopies(BATCH_SIZE, event)))
          .ok();
    }
    failed.awaitStatus(1, "failed");
    recovering.awaitStatus(EVENTS_TO_RECOVER, "failed");
  }

  /** Runs in the local mode, with the {@link JobDelayInterceptor}. */
  void leaveWorkUndone(Api release) {
    admin = release;
    customers.forEach(Customer::moveToPlainHttp);
    paused.act("pause", "");
    paused.tenant().publish();
    paused.awaitStatus(1, "pending");

    recovery = recovering.act("recover", "{\"since\":\"2020-01-01T00:00:00Z\"}").text("id");
    recovering.assertDelivered(poller.until(() -> job().number("processed"), count -> count > 0));

    waiting.receiver.answers(503);
    waiting.tenant().publish();
    poller.until(
        () -> waiting.tenant().deliveries(),
        all -> all.size() == 1 && all.get(0).optional("lastErrorCode") != null);

    assertThat(job().text("status")).isEqualTo("running");
    arrived = recovering.bodies();
    assertThat(Set.copyOf(arrived)).hasSizeLessThan(EVENTS_TO_RECOVER);
  }

  /** Returns the id of the recovery. */
  String assertFinishedBy(Api current) {
    admin = current;
    assertThat(waiting.tenant().delivery().text("status")).isEqualTo("pending");
    waiting.receiver.answers(204);

    assertThat(paused.tenant().delivery().text("status")).isEqualTo("pending");
    assertThat(paused.receiver.requests()).isEmpty();
    paused.act("resume", "");

    Answer refused = failed.tenant().delivery();
    assertThat(refused.text("status")).isEqualTo("failed");
    assertThat(refused.text("lastErrorCode")).isEqualTo("destination_not_public");
    failed.tenant().retry(refused).ok();
    failed.tenant().as(apiKey).publish();

    Answer job = poller.until(this::job, now -> now.text("status").equals("done"));
    assertThat(job.number("processed")).isEqualTo(EVENTS_TO_RECOVER);
    waiting.assertDelivered(1);
    recovering.assertDelivered(EVENTS_TO_RECOVER);
    paused.assertDelivered(1);
    failed.assertDelivered(2);
    assertThat(recovering.bodies().stream().skip(arrived.size()))
        .doesNotContainAnyElementsOf(arrived);
    return recovery;
  }

  private Answer job() {
    return recovering.tenant().get("/jobs/" + recovery).ok();
  }

  @Override
  public void close() throws IOException {
    for (Customer customer : customers) {
      customer.receiver.close();
    }
  }

  /** A project with one endpoint. */
  private final class Customer {
    final Receiver receiver = Receiver.plain();
    final String project;
    String endpoint;
    String secret;

    Customer(String project) {
      this.project = project;
    }

    void signUp() {
      admin.post("/projects", Json.object().put("id", project).put("name", project)).ok();
      Answer created = tenant().endpoint(receiver.url().replace("http:", "https:"));
      endpoint = created.text("id");
      secret = created.text("signingSecret");
    }

    /** The deployed rules want HTTPS, but hundreds of handshakes at once are slow. */
    void moveToPlainHttp() {
      byte[] change = Json.object().put("url", receiver.url()).toString().getBytes(UTF_8);
      admin.call("PATCH", tenant().path("/webhook-endpoints/" + endpoint), change).ok();
    }

    List<String> bodies() {
      return receiver.requests().stream().map(Receiver.Request::body).toList();
    }

    Tenant tenant() {
      return new Tenant(admin, project);
    }

    Answer act(String action, String body) {
      return tenant().post("/webhook-endpoints/" + endpoint + "/" + action, body).ok();
    }

    void awaitStatus(int count, String status) {
      poller
          .alias(project + " has " + count + " " + status)
          .until(
              () -> tenant().all("/webhook-deliveries?limit=100&status=" + status).size(),
              found -> found == count);
    }

    void assertDelivered(int events) {
      poller.until(() -> Set.copyOf(bodies()).size(), count -> count >= events);
      awaitStatus(events, "delivered");
      assertThat(Set.copyOf(bodies())).hasSize(events);
      assertThat(receiver.requests()).allMatch(request -> request.isSignedWith(secret));
    }
  }
}
