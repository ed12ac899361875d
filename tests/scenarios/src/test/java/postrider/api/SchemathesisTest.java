package postrider.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import postrider.dev.emulator.PythonPackages;
import postrider.dev.run.Gateway;
import postrider.dev.run.Invocation;
import postrider.testing.Program;
import postrider.testing.Rig;
import postrider.testing.Tenant;

/**
 * Schemathesis against the served OpenAPI document. The rig is never settled, so nothing is sent to
 * the URLs that it makes up. For a longer run: {@code -Dfuzz.examples=200 -Dfuzz.seed=2}.
 */
class SchemathesisTest {
  static final String CHECKS =
      "not_a_server_error,status_code_conformance,content_type_conformance,response_headers_conformance,response_schema_conformance";

  /** Real ids, with separate ones for the routes that use up the item they are called on. */
  static final String CONFIG =
      """
      [parameters]
      "path.projectId" = "%s"
      "path.endpointId" = "%s"
      "path.eventId" = "%s"
      "path.deliveryId" = "%s"
      "path.jobId" = "%s"
      "path.id" = "%s"
      "path.name" = "kept"

      [[operations]]
      include-operation-id = "eraseProject"
      parameters = { "path.projectId" = "%s" }

      [[operations]]
      include-operation-id = "disableEndpoint"
      parameters = { "path.endpointId" = "%s" }

      [[operations]]
      include-name = "DELETE /api-keys/{id}"
      parameters = { "path.id" = "%s" }

      [[operations]]
      include-operation-id = "deleteEndpoint"
      parameters = { "path.endpointId" = "%s" }

      [[operations]]
      include-operation-id = "deleteEventType"
      parameters = { "path.name" = "spare" }

      [phases.coverage]
      unexpected-methods = []
      """;

  @AutoClose final Rig rig = Rig.start();
  @TempDir Path folder;

  @Test
  void noCallGetsA5xxOrAReplyThatBreaksTheSchema() throws Exception {
    Files.writeString(folder.resolve("schemathesis.toml"), config());
    Queue<String> calls = new ConcurrentLinkedQueue<>();
    Program run;
    try (var gateway =
        new Gateway(
            event -> {
              var reply = rig.handlers.api().handleRequest(event, Invocation.start());
              calls.add(
                  reply.getStatusCode()
                      + " "
                      + event.getRequestContext().getHttp().getMethod()
                      + " "
                      + event.getRawPath());
              return reply;
            })) {
      run =
          Program.run(
              folder,
              Map.of(),
              List.of(
                  PythonPackages.install("schemathesis", "schemathesis==4.32.5")
                      .resolve("schemathesis")
                      .toString(),
                  "run",
                  gateway.url() + "/openapi.json",
                  "--header=Authorization: Bearer " + rig.storage.adminKey(),
                  "--checks=" + CHECKS,
                  "--phases="
                      + (System.getProperty("fuzz.examples") == null
                          ? "examples,fuzzing"
                          : "examples,coverage,fuzzing"),
                  "--max-examples=" + Integer.getInteger("fuzz.examples", 10),
                  "--seed=" + Integer.getInteger("fuzz.seed", 1),
                  "--generation-database=none",
                  "--suppress-health-check=all",
                  "--max-redirects=0",
                  "--request-timeout=120",
                  "--no-color"));
    }

    System.out.println(run.output());
    assertThat(run.exitCode()).as(run.output()).isZero();
    for (String route : routes()) {
      // A few random bodies may all be refused, but a read shows that the ids are real.
      String reached = route.startsWith("GET") ? "200 " : "(20.|400|409) ";
      // The admin key cannot be logged out.
      String status = route.equals("POST /logout") ? "403 " : reached;
      assertThat(calls)
          .as(route)
          .anyMatch(call -> call.matches(status + route.replaceAll("\\{\\w+}", "[^/]+")));
    }
  }

  private List<String> routes() {
    var routes = new ArrayList<String>();
    for (var path : rig.anyone.get("/openapi.json").object("paths").json().entries()) {
      path.getValue()
          .entries()
          .forEach(
              method -> routes.add(method.getKey().toUpperCase(Locale.ROOT) + " " + path.getKey()));
    }
    return routes;
  }

  private String config() {
    String period = "{\"since\":\"2020-01-01T00:00:00Z\"}";
    Tenant tenant = rig.tenant();
    String endpoint = tenant.endpoint("https://receiver.test/").text("id");
    String event = tenant.publish().text("id");
    rig.fanOutAndReconcile();
    tenant
        .with("Idempotency-Key", "staged")
        .post("/webhook-endpoints/" + endpoint + "/rotate-secret", "")
        .ok();
    List.of("kept", "spare")
        .forEach(type -> Calls.send(rig.admin, "PUT", "/event-types/" + type, "{}").ok());
    return CONFIG.formatted(
        tenant.id(),
        endpoint,
        event,
        tenant.delivery().text("id"),
        tenant.post("/webhook-endpoints/" + endpoint + "/recover", period).ok().text("id"),
        rig.admin.post("/repairs", period).ok().text("id"),
        rig.tenant().id(),
        tenant.endpoint("https://receiver.test/").text("id"),
        Calls.apiKey(tenant).text("id"),
        tenant.endpoint("https://receiver.test/").text("id"));
  }
}
