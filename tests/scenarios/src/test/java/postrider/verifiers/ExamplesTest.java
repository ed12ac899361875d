package postrider.verifiers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static postrider.verifiers.RawHttp.post;
import static postrider.verifiers.RawHttp.postTogether;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import postrider.client.Answer;
import postrider.core.id.EventId;
import postrider.core.json.Json;
import postrider.core.signing.Scheme;
import postrider.core.signing.SigningSecret;
import postrider.dev.Home;
import postrider.testing.Launched;
import postrider.testing.Program;
import postrider.testing.Soon;
import postrider.testing.Tenant;

/** Runs the guide's receivers, each as its own process, against {@code ./postrider dev}. */
class ExamplesTest {
  private static final SigningSecret SECRET = Scheme.TIMESTAMPED.generate(new Random(1));
  private static final Map<String, String> VARIABLES = Map.of("WEBHOOK_SECRET", SECRET.text());
  private static final String DATA = "{\"invoice\": 10.50, \"note\":\"Zoë 請求書 😀\"}";

  private static Launched dev;

  private final Tenant tenant = Tenant.create(dev.admin());
  @TempDir Path folder;

  @BeforeAll
  static void start(@TempDir Path data) {
    dev = Launched.dev(data, "POSTRIDER_RETRY_SCHEDULE", "2s,".repeat(60) + "2s");
  }

  @AfterAll
  static void stop() {
    dev.close();
  }

  @Test
  void theNodeExampleTakesOnlyWhatIsGenuine() throws Exception {
    Program.find("node");
    assertTakesOnlyWhatIsGenuine(example("node", VARIABLES, "node", "example.mjs"));
  }

  @Test
  void theGoExampleTakesOnlyWhatIsGenuine() throws Exception {
    Program.find("go");
    String binary = folder.resolve("example").toString();
    Program.outputOf(
        Home.file("receivers/go"), "go", "build", "-buildvcs=false", "-o", binary, "./example");
    assertTakesOnlyWhatIsGenuine(example("go", VARIABLES, binary));
  }

  @Test
  void theJavaExampleNeedsOnlyTheJdkAndTakesOnlyWhatIsGenuine() throws Exception {
    String jdk = System.getProperty("java.home") + "/bin/";
    Program.outputOf(
        Home.file("receivers/java"),
        jdk + "javac",
        "-d",
        folder.toString(),
        "src/main/java/postrider/verifier/Verifier.java",
        "src/test/java/postrider/verifier/Example.java");
    assertTakesOnlyWhatIsGenuine(
        example("java", VARIABLES, jdk + "java", "-cp", folder + "", "postrider.verifier.Example"));
  }

  @Test
  void theInboxTakesOnlyWhatIsGenuine() throws Exception {
    assertTakesOnlyWhatIsGenuine(inbox(0, Scheme.TIMESTAMPED, VARIABLES));
  }

  @Test
  void theInboxDoesEachEventsWorkOnceThroughDuplicatesAndARestart() throws Exception {
    int port;
    try (var inbox = inbox(0, Scheme.TIMESTAMPED, VARIABLES)) {
      port = port(inbox);
      // Four endpoints with one URL and one secret: each event is sent four times at once.
      IntStream.range(0, 4).forEach(i -> endpoint(port, Scheme.TIMESTAMPED, SECRET));
      publish("order.1", "invoice.paid", 1);
      publish("unknown-type", "invoice.shredded", 1);
      publish("unknown-version", "invoice.paid", 2);
      awaitDelivered(12);

      String body =
          "{\"id\":\"race\",\"type\":\"invoice.paid\",\"version\":1,\"data\":" + DATA + "}";
      assertThat(postTogether(port, signature(body, 0), body, 24)).hasSize(24).containsOnly(204);
    }

    publish("while-down", "invoice.paid", 1);
    Answer failing =
        Soon.get(
                () -> tenant.all("/webhook-deliveries?eventId=while-down"),
                all -> !all.isEmpty() && all.get(0).number("attemptCount") > 0)
            .get(0);
    assertThat(failing.text("lastErrorCode")).isEqualTo("connection_error");

    try (var inbox = inbox(port, Scheme.TIMESTAMPED, VARIABLES)) {
      assertThat(port(inbox)).isEqualTo(port);
      String replay = "/webhook-endpoints/" + failing.text("endpointId") + "/replay";
      tenant.post(replay, "{\"eventIds\":[\"order.1\"]}").ok();
      awaitDelivered(17);

      assertThat(processed("SELECT id, state FROM inbox"))
          .containsExactlyInAnyOrder(
              "order.1 done",
              "race done",
              "while-down done",
              "unknown-type ignored",
              "unknown-version ignored");
      assertThat(query("SELECT * FROM payments"))
          .containsExactlyInAnyOrder("order.1 10.50", "race 10.50", "while-down 10.50");
    }
  }

  @ParameterizedTest
  @EnumSource
  void theInboxMissesNothingWhileItsSecretIsRotated(Scheme scheme) throws Exception {
    SigningSecret old = scheme.generate(new Random(2));
    int port;
    String path;
    String next;
    try (var inbox = inbox(0, scheme, Map.of("WEBHOOK_SECRET", old.text()))) {
      port = port(inbox);
      path = "/webhook-endpoints/" + endpoint(port, scheme, old).text("id");
      next = tenant.withNewKey().call("POST", path + "/rotate-secret").ok().text("signingSecret");
      publish("staged", "invoice.paid", 1);
      awaitDelivered(1);
    }

    var both = Map.of("WEBHOOK_SECRET", old.text(), "WEBHOOK_NEXT_SECRET", next);
    try (var inbox = inbox(port, scheme, both)) {
      assertThat(port(inbox)).isEqualTo(port);
      publish("both", "invoice.paid", 1);
      awaitDelivered(2);
      tenant.call("POST", path + "/activate-secret").ok();
      publish("activated", "invoice.paid", 1);
      awaitDelivered(3);

      assertThat(tenant.deliveries()).allMatch(delivery -> delivery.number("attemptCount") == 1);
      assertThat(processed("SELECT event_id FROM payments"))
          .containsExactlyInAnyOrder("staged", "both", "activated");
    }
  }

  private void assertTakesOnlyWhatIsGenuine(Program receiver) throws IOException {
    try (receiver) {
      int port = port(receiver);
      endpoint(port, Scheme.TIMESTAMPED, SECRET);
      tenant.publishData(DATA);
      awaitDelivered(1);

      String body = "{\"id\":\"by-hand\",\"type\":\"other\",\"version\":1}";
      String genuine = signature(body, 0);
      assertThat(post(port, genuine.replace("Signature", "SIGNATURE"), body)).isEqualTo(204);
      assertThat(post(port, "", body)).isEqualTo(401);
      assertThat(post(port, genuine + genuine, body)).isEqualTo(401);
      assertThat(post(port, genuine, body + " ")).isEqualTo(401);
      assertThat(post(port, signature(body, -3600), body)).isEqualTo(401);
      assertThat(post(port, signature(body, 3600), body)).isEqualTo(401);
      assertThat(receiver.output())
          .containsSubsequence("missing", "repeated", "mismatch", "stale", "future")
          .doesNotContain(SECRET.text(), "Zoë");

      String largest = body + " ".repeat(262_144 - body.length());
      assertThat(post(port, signature(largest, 0), largest)).isEqualTo(204);
      assertThat(post(port, signature(largest + " ", 0), largest + " ")).isEqualTo(413);
    }
  }

  private Program inbox(int port, Scheme scheme, Map<String, String> secrets) throws IOException {
    return example(
        "python", secrets, "python3", "inbox.py", "" + port, database(), "--scheme", code(scheme));
  }

  private static Program example(String language, Map<String, String> variables, String... command)
      throws IOException {
    return Program.start(Home.file("receivers/" + language), variables, List.of(command));
  }

  /** Waits until the receiver listens. */
  private static int port(Program receiver) {
    return Integer.parseInt(receiver.awaitOutput("listening on 127.0.0.1:(\\d+)\n"));
  }

  private Answer endpoint(int port, Scheme scheme, SigningSecret secret) {
    return tenant
        .withNewKey()
        .post(
            "/webhook-endpoints",
            Json.object()
                .put("name", "Example")
                .put("url", "http://127.0.0.1:" + port + "/webhooks")
                .put("signatureScheme", code(scheme))
                .put("signingSecret", secret.text()))
        .ok();
  }

  private void publish(String id, String type, int version) {
    Json event = Json.object().put("id", id).put("type", type).put("version", version);
    tenant.post("/events", Json.append(event.toString(), "data", DATA)).ok();
  }

  private void awaitDelivered(int count) {
    Soon.get(() -> tenant.all("/webhook-deliveries?status=delivered"), all -> all.size() == count);
  }

  private List<String> processed(String sql) throws Exception {
    Soon.get(() -> query("SELECT id FROM inbox WHERE state = 'waiting'"), List::isEmpty);
    return query(sql);
  }

  private List<String> query(String sql) throws Exception {
    String script =
        "import sqlite3, sys\n"
            + "for row in sqlite3.connect(sys.argv[1], 60).execute(sys.argv[2]): print(*row)";
    return Program.outputOf(Home.file("receivers/python"), "python3", "-c", script, database(), sql)
        .lines()
        .toList();
  }

  private String database() {
    return folder.resolve("inbox.db").toString();
  }

  private static String code(Scheme scheme) {
    return scheme.name().toLowerCase(Locale.ROOT);
  }

  private static String signature(String body, long secondsAhead) {
    Instant at = Instant.now().plusSeconds(secondsAhead);
    Map<String, String> signed =
        Scheme.TIMESTAMPED
            .signer()
            .sign(
                List.of(SECRET), "BusinessMode", new EventId("unsigned"), at, body.getBytes(UTF_8));
    return "BusinessMode-Signature: " + signed.get("BusinessMode-Signature") + "\r\n";
  }
}
