package postrider.store.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.store.Transactions;
import postrider.store.deployment.Checkpoints;
import postrider.testing.Hook;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.SvixApi;
import postrider.testing.Tenant;
import postrider.testing.TestEmulator;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;

/**
 * Tests the secrets that 0.2.0 left in its rows, using that release's export with a few changes.
 */
class LeftoversTest {
  /** This endpoint has captured a reply, and its header X-Name is "delivered". */
  private static final String CAPTURING = "7e6319cb05e2fd49";

  private static final String CHANGED = "b6e2db2e9eb85f92";

  @AutoClose final Receiver receiver = Receiver.tls();
  @AutoClose final Rig rig = Export.read(2, receiver.url("127.0.0.1", "")).open();
  final Tenant acme = new Tenant(rig.admin, "acme");

  LeftoversTest() throws IOException {}

  @Test
  void anHourAfterTheUpgradeNothingIsLeftOfADeletedEndpoint() {
    leaveDeletedEndpoints();

    rig.advance(Duration.ofSeconds(1));
    sweepFor(rig, 50);
    rig.advance(Duration.ofMinutes(9));
    assertThat(rig.rows("CONTROL").toString())
        .as("a rollback finds no job that it cannot run")
        .doesNotContain("\"upgrade\"");
    someMinutesPass(rig);

    assertClean(rig);
    assertThat(upgradeJobs(rig)).containsExactly("63");
    sweepFor(rig, 120);
    someMinutesPass(rig);
    assertThat(upgradeJobs(rig)).hasSize(1);
  }

  @Test
  void nothingIsLeftOfAnEndpointThatWasDeletedDuringARollback() {
    upgrade(rig);
    leaveDeletedEndpoints();
    change("CONTROL", "sweep", row -> row.remove("sweeperFormat"));

    upgrade(rig);

    assertClean(rig);
  }

  @Test
  void nothingIsLeftAfterARollbackInWhichNoSweepFinished() {
    upgrade(rig);
    leaveDeletedEndpoints();
    rig.clock.advance(Duration.ofMinutes(16));

    upgrade(rig);

    assertClean(rig);
  }

  @Test
  void nothingIsLeftAfterAReleaseThatRecordedNoSweep() {
    leaveDeletedEndpoints();
    Map<String, AttributeValue> row = rows("CONTROL", "sweep").get(0);
    rig.dynamo.deleteItem(
        delete ->
            delete
                .tableName(rig.storage.output("CONTROL_TABLE"))
                .key(Map.of("pk", row.get("pk"), "sk", row.get("sk"))));

    upgrade(rig);

    assertClean(rig);
  }

  @Test
  void nothingIsLeftOfADeletedEndpointRestoredFromTheHourAfterAnUpgrade() {
    leaveDeletedEndpoints();
    rig.sweep();
    try (var next = new Rig(TestEmulator.newStorage(), rig.clock, Rig.strict())) {
      next.sweep();
      // This imitates an earlier clean-up. No row is overwritten, so the source's marker is not
      // copied.
      Checkpoints checkpoints = next.bean(Checkpoints.class);
      checkpoints.recordPendingUpgrade();
      assertThat(
              next.bean(Transactions.class)
                  .commit(List.of(checkpoints.clearingPendingUpgrade(rig.clock.instant()))))
          .isEmpty();
      next.restore(rig.prefix(), () -> {});

      upgrade(next);

      assertClean(next);
    }
  }

  @Test
  void aNewStackHasNoUpgradeJob() {
    try (Rig fresh = Rig.start()) {
      fresh.sweep();
      fresh.tenant();
      upgrade(fresh);

      assertThat(upgradeJobs(fresh)).isEmpty();
    }
  }

  @Test
  void aReplyIsMaskedWhenItIsRead() {
    reply("Bad X-Name: delivered, see request 0f8fad5b-d9cb-469f-a165-70867728950e");

    assertThat(shown())
        .containsOnly("Bad X-Name: ********, see request 0f8fad5b-d9cb-469f-a165-70867728950e");
  }

  @Test
  void textThatCouldBeTheRequestsTokenOrSignatureIsMasked() {
    reply("Refused Bearer k4T9zq81 and eyJhbGciOiJub25lIn0.e30.c2ln today");
    var client =
        Json.object()
            .put("tokenUrl", "https://issuer.test/")
            .put("clientId", "a")
            .put("clientSecret", "open-sesame");
    patch(Json.object().put("oauth2", client));

    assertThat(shown()).containsOnly("Refused Bearer ******** and ******** today");
  }

  @Test
  void onceTheHeaderIsReplacedOnlyRepliesThatWereStoredMaskedAreShown() {
    reply("Bad key: delivered");
    patch(
        Json.object()
            .put("headers", Json.object().put("X-Name", "delivered").put("X-More", "more")));
    assertThat(shown()).containsOnly("Bad key: ********");
    Hook recent =
        Hook.create(
            rig.tenant(),
            receiver,
            "captureResponseBody",
            true,
            "headers",
            Json.object().put("X-Key", "first"));
    receiver.does(Receiver.Behaviour.raw("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nGot first"));
    recent.tenant().publish();
    rig.settle();

    patch(Json.object().put("headers", Json.object().put("X-Name", "other")));
    recent.patch(Json.object().put("headers", Json.object().put("X-Key", "second"))).ok();

    assertThat(shown()).containsOnly("");
    assertThat(recent.tenant().attempts(recent.tenant().delivery()).get(0).text("responseBody"))
        .isEqualTo("Got ********");
  }

  private void reply(String text) {
    change(
        "DELIVERIES", ".*" + CAPTURING + "#.*", row -> row.put("body", AttributeValue.fromS(text)));
  }

  private void patch(Json change) {
    acme.call("PATCH", "/webhook-endpoints/ep_" + CAPTURING, change).ok();
  }

  /** Returns the captured reply as each of the two APIs shows it. */
  private List<String> shown() {
    Answer attempt = acme.attempts(acme.all("/webhook-deliveries?eventId=delivered").get(0)).get(0);
    var both =
        new ArrayList<>(
            new SvixApi(rig.admin).all("/app/acme/attempt/msg/delivered?limit=9", "response"));
    both.add(attempt.optional("responseBody") == null ? "" : attempt.text("responseBody"));
    assertThat(both).hasSize(2);
    return both;
  }

  /**
   * Leaves endpoints as 0.2.0 deleted them: one with a reply, one with history rows, and more than
   * one step can handle.
   */
  private void leaveDeletedEndpoints() {
    reply("key-in-a-reply");
    change(
        "CONTROL",
        "endpoint#" + CHANGED + "|past#" + CHANGED + "#options#.*",
        row ->
            row.put(
                "options",
                AttributeValue.fromS(
                    row.get("options")
                        .s()
                        .replaceFirst(
                            "}$",
                            ",\"filter\":{\"type\":[\"key-in-a-filter\"]},\"template\":\"key-in-a-template\"}"))));
    change(
        "CONTROL",
        "endpoint#(" + CAPTURING + "|" + CHANGED + ")",
        row -> {
          row.keySet()
              .retainAll(
                  List.of("pk", "sk", "v", "id", "at", "pos", "rev", "options", "optionsSince"));
          row.put("name", AttributeValue.fromS("deleted"));
          Stream.of("url", "secretPrefix").forEach(name -> row.put(name, AttributeValue.fromS("")));
          Stream.of("deletedAt", "disabledAt")
              .forEach(name -> row.put(name, AttributeValue.fromN("" + rig.clock.millis())));
        });
    Map<String, AttributeValue> one = rows("CONTROL", "endpoint#" + CHANGED).get(0);
    for (int i = 0; i < 60; i++) {
      var copy = new HashMap<>(one);
      copy.put("id", AttributeValue.fromS("%016x".formatted(i)));
      copy.put("sk", AttributeValue.fromS("endpoint#%016x".formatted(i)));
      put("CONTROL", copy);
    }
  }

  /** A live endpoint keeps its template, and its replies. */
  private static void assertClean(Rig rig) {
    assertThat(rig.everything()).doesNotContain("key-in-a-").contains("{{id}}", "thanks");
  }

  private static void upgrade(Rig rig) {
    rig.advance(Duration.ofSeconds(1));
    sweepFor(rig, 60);
    someMinutesPass(rig);
  }

  /** Sweeps often enough that no gap looks like a rollback. */
  private static void sweepFor(Rig rig, int minutes) {
    IntStream.range(0, minutes / 10).forEach(i -> rig.advance(Duration.ofMinutes(10)));
  }

  private static void someMinutesPass(Rig rig) {
    IntStream.range(0, 9).forEach(i -> rig.advance(Duration.ofMinutes(2)));
  }

  /** Returns how many endpoints each upgrade job has processed. */
  private static List<String> upgradeJobs(Rig rig) {
    return rig.rows("CONTROL").stream()
        .filter(row -> row.containsKey("task") && row.get("task").s().contains("upgrade"))
        .map(row -> row.get("processed").n())
        .toList();
  }

  private void change(String table, String keys, Consumer<Map<String, AttributeValue>> change) {
    for (Map<String, AttributeValue> row : rows(table, keys)) {
      var next = new HashMap<>(row);
      change.accept(next);
      put(table, next);
    }
  }

  private List<Map<String, AttributeValue>> rows(String table, String keys) {
    var found = rig.rows(table).stream().filter(row -> row.get("sk").s().matches(keys)).toList();
    assertThat(found).isNotEmpty();
    return found;
  }

  private void put(String table, Map<String, AttributeValue> row) {
    rig.dynamo.putItem(put -> put.tableName(rig.storage.output(table + "_TABLE")).item(row));
  }
}
