package postrider.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import postrider.core.json.Json;
import postrider.runtime.json.Fields;
import postrider.runtime.settings.Variables;
import postrider.testing.Hook;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.Soon;
import postrider.testing.Tenant;
import software.amazon.awssdk.services.dynamodb.model.PutItemRequest;

class CommandLineTest {
  record Run(int exitCode, String out, String err) {}

  static final String EVENT = "{\"type\":\"a\",\"data\":{}}";

  @AutoClose static final Rig rig = Rig.start("RETRY_SCHEDULE", "1s");
  @AutoClose final Receiver receiver = Receiver.tls();
  final Tenant tenant = rig.tenant();
  final Map<String, String> environment =
      new HashMap<>(
          Map.of(
              "POSTRIDER_URL",
              rig.admin.url() + "/",
              "POSTRIDER_KEY",
              rig.storage.adminKey(),
              "POSTRIDER_PROJECT",
              tenant.id()));

  @AfterEach
  void finish() {
    rig.aws.reset();
    rig.settle();
  }

  @Test
  void aFileAsWindowsSavesItIsOneEventWithItsDataUnchanged(@TempDir Path folder)
      throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("event.json"),
            "\uFEFF\r\n{\r\n  \"type\": \"a\",\r\n  \"data\": {\"total\": 10.50, \"note\": \"請求書\"}\r\n}\r\n");

    Run run = run("", "publish", file.toString());

    assertThat(run.exitCode()).isZero();
    assertThat(tenant.get("/events/" + run.out().strip()).body())
        .endsWith("\"data\":{\"total\": 10.50, \"note\": \"請求書\"}}");
  }

  @Test
  void badLinesAreNamedAndTheRestArePublished() {
    String input =
        "{broken\n"
            + (EVENT + "\r\n").repeat(150)
            + "\n{\"type\":\"a b\",\"data\":{}}\n{\"type\":\"a\",\"data\":{\"x\":\""
            + "x".repeat(600_000)
            + "\"}}\n"
            + EVENT;

    Run run = run(input, "publish", "--json");

    assertThat(run.exitCode()).isEqualTo(1);
    assertThat(run.err())
        .contains(
            "Line 1: The body is not valid JSON",
            "Line 153: 'type' must be",
            "Line 154: The event is too large",
            "Published 151; refused 3.");
    assertThat(run.out().lines().map(line -> Fields.of(line).integer("line", 1, 999).orElseThrow()))
        .hasSize(154)
        .doesNotHaveDuplicates()
        .contains(155L);
    assertThat(tenant.all("/events?limit=100")).hasSize(151);
  }

  @Test
  void aBatchThatFailedInPartIsSentAgainWithNoEventTwice() {
    var puts = new AtomicInteger();
    rig.aws.fail(request -> request instanceof PutItemRequest && puts.incrementAndGet() == 2);

    Run run = run("{\"n\":1}\n{\"n\":2}\n{\"n\":3}\n", "publish", "--type", "invoice.paid", "-");

    assertThat(run.exitCode()).isZero();
    assertThat(tenant.all("/events?type=invoice.paid"))
        .extracting(event -> event.text("id"))
        .hasSize(3)
        .containsExactlyInAnyOrderElementsOf(run.out().lines().toList());
  }

  @Test
  void aFailedDeliveryIsFoundExplainedAndRetried() {
    receiver.answers(500, 500, 204);
    String name = "Bill\u001b[2J\u009bing\u202e";
    tenant
        .with("Idempotency-Key", "k")
        .post("/webhook-endpoints", Json.object().put("name", name).put("url", receiver.url()))
        .ok();
    tenant.publishData("{\"total\":\n10.50, \"note\":\"\u009b31m\"}");
    rig.settle();
    rig.advanceToNextAttempt(tenant.delivery());
    String id = tenant.delivery().text("id");

    assertThat(
            run("", "deliveries", "--status", "FAILED").out().lines().toList().get(1).split(" +"))
        .containsExactly(
            id, "invoice.paid", "Bill\\u001b[2J\\u009bing\\u202e", "failed", "2", "500");
    assertThat(run("", "deliveries", id).out())
        .contains("10.50", "\\u009b31m", "The receiver answered 500")
        .doesNotContain("\u009b");
    String json = run("", "deliveries", id, "--json").out();
    assertThat(json).hasLineCount(1).doesNotContain("\u009b");
    assertThat(
            Fields.of(json)
                .object("event")
                .flatMap(event -> event.object("data"))
                .orElseThrow()
                .text("note"))
        .isEqualTo("\u009b31m");

    assertThat(run("", "retry", id)).isEqualTo(new Run(0, id + " is due now.\n", ""));
    rig.settle();
    assertThat(Fields.of(run("", "deliveries", "--json").out()).text("status"))
        .isEqualTo("delivered");
    Run again = run("", "retry", id, "no/such", "--json");
    assertThat(again.exitCode()).isEqualTo(1);
    assertThat(again.out()).contains("already_delivered", "not_found");
  }

  @Test
  void aBlockedOrderingGroupIsExplainedAndSkipped() {
    receiver.answers(500, 500, 204);
    Hook hook = Hook.create(tenant, receiver, "ordering", "resource");
    for (String id : List.of("e1", "e2")) {
      tenant
          .post(
              "/events",
              Tenant.event(id, "a").put("resource", Json.object().put("type", "a").put("id", "7")))
          .ok();
      rig.advance(Duration.ofSeconds(2));
    }
    String first = hook.deliveryOf("e1").text("id");
    String second = hook.deliveryOf("e2").text("id");
    assertThat(run("", "retry", second).out()).contains("waits for " + first);
    assertThat(run("", "deliveries", second).out()).contains("in line behind " + first);
    assertThat(run("", "deliveries", first).out()).contains("failed; later events");
    assertThat(run("", "skip", first).exitCode()).isZero();
    rig.settle();
    assertThat(receiver.eventIds()).containsExactly("e1", "e1", "e2");
  }

  @Test
  void recoverWaitsForItsJob() throws Exception {
    receiver.answers(500);
    String endpoint = tenant.endpoint(receiver.url()).text("id");
    tenant.publish();
    tenant.publish();
    rig.settle();
    rig.advance(Duration.ofSeconds(2));
    receiver.answers(204);

    var run = CompletableFuture.supplyAsync(() -> run("", "recover", endpoint, "--since", "6h"));
    Soon.holds(
        () -> {
          rig.advance(Duration.ofSeconds(1));
          return run.isDone();
        });

    assertThat(run.get().out()).isEqualTo("Deliveries retried: 2.\n");
    assertThat(tenant.all("/webhook-deliveries?status=delivered")).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "deliveries | POSTRIDER_KEY | '' | 2 | Set POSTRIDER_KEY",
        "deliveries | POSTRIDER_KEY | wrong | 3 | 401",
        "deliveries | POSTRIDER_PROJECT | absent | 1 | No such project",
        "deliveries | POSTRIDER_PROJECT | '' | 2 | --project",
        "deliveries | POSTRIDER_URL | http://postrider.test | 2 | https://",
        "listen --port 9000 | POSTRIDER_URL | https://postrider.test | 2 | --public-url",
        "listen --forward http://other.test | X | x | 2 | --forward",
        "publish absent.json | X | x | 1 | Cannot read absent.json",
        "publish | X | x | 1 | holds no event",
        "recover ep_1 --since 01/02/2026 | X | x | 1 | RFC 3339",
        "deliveries --status lost | X | x | 1 | pending, delivered, failed"
      })
  void aMistakeGetsOneLineAndItsExitCode(
      String command, String variable, String value, int exitCode, String advice) {
    rig.tenant();
    environment.put(variable, value);

    Run run = run("", command.split(" ", -1));

    assertThat(run.exitCode()).as(run.err()).isEqualTo(exitCode);
    assertThat(run.err()).contains(advice).hasLineCount(1);
  }

  @Test
  void anApiThatFailsHasItsOwnExitCode() {
    rig.aws.fail(request -> true);

    assertThat(run("", "deliveries").exitCode()).isEqualTo(4);
  }

  private Run run(String input, String... arguments) {
    var out = new ByteArrayOutputStream();
    var err = new ByteArrayOutputStream();
    int exitCode =
        Main.run(
            new Terminal(
                new Variables(environment),
                new ByteArrayInputStream(input.getBytes(UTF_8)),
                out,
                err),
            arguments);
    return new Run(exitCode, out.toString(UTF_8), err.toString(UTF_8));
  }
}
