package postrider.deployed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import postrider.client.Answer;
import postrider.client.Api;
import postrider.testing.Receiver;

/** Calls each route of the API once. A new route needs a line here, or the rehearsal fails. */
final class RouteTour {
  private final Deployment stack;
  private final Api admin;
  private final Map<String, String> ids = new HashMap<>(Map.of("name", "tours/paid"));
  private final Set<String> called = new TreeSet<>();
  private Answer recovery;

  RouteTour(Deployment stack) {
    this.stack = stack;
    this.admin = stack.admin();
  }

  /**
   * The deployed rules refuse the loopback receiver, which gives the tour a failed delivery to
   * read.
   */
  void assertFirstRoutesWork(Receiver onLoopback) {
    call("GET /health");
    call("GET /openapi.json");
    ids.put("projectId", call("POST /projects", "{'name':'Tour'}").text("id"));
    call("GET /projects");
    call("GET /projects/{projectId}");
    call("PATCH /projects/{projectId}", "{'metadata':{'a':'b'}}");
    assertThat(call("GET /projects?q=tou").items()).hasSize(1);
    assertAccessRoutesWork();
    assertCatalogRoutesWork();
    assertDeliveryRoutesWork(onLoopback);
    assertEndpointOperationsWork();
    ids.put(
        "repairId",
        call("POST /repairs", "{'since':'" + Instant.now().minusSeconds(600) + "'}").text("id"));
  }

  /**
   * This is a later step, because a recovery and a repair finish only a minute after their start.
   */
  void assertRemainingRoutesWork() {
    assertThat(awaitDone(recovery).number("processed")).isEqualTo(3);
    stack.awaitValue(() -> call("GET /repairs/{repairId}").text("status"), "done"::equals);
    stack.awaitValue(
        () -> call("GET /status").optional("secondsSinceSweep") != null, swept -> swept);
    eraseAndDelete();
    assertPullsAreInOrder();
    call("DELETE /projects/{projectId}");
  }

  private void assertAccessRoutesWork() {
    call("POST /projects/{projectId}/members", "{'subject':'auth0|42'}");
    assertThat(call("GET /projects/{projectId}/members").items()).hasSize(1);
    String token = call("POST /developer-tokens", "{'subject':'auth0|42'}").text("token");
    assertThat(admin.as(token).all("/projects")).hasSize(1);
    called.add("POST /logout");
    admin.as(token).post("/logout", "").ok();
    assertThat(admin.as(token).get("/me").status()).isEqualTo(401);
    call("POST /projects/{projectId}/members/remove", "{'subject':'auth0|42'}");
    call("POST /projects/{projectId}/members", "{'subject':'alice?x'}");
    assertThat(call("GET /projects/{projectId}/members").items())
        .map(member -> member.text("subject"))
        .containsExactly("alice?x");
    call("POST /projects/{projectId}/members/remove", "{'subject':'alice?x'}");
    ids.put("id", call("POST /api-keys", "{'name':'Tour','allProjects':true}").text("id"));
    call("GET /api-keys");
    call("DELETE /api-keys/{id}");

    call("PUT /portal", "{'origins':['https://app.test']}");
    call("PATCH /portal", "{'name':'Shop'}");
    Api portalUser =
        admin.as(
            call("POST /projects/{projectId}/portal-links", "{'subject':'guest'}").text("token"));
    assertThat(portalUser.get("/portal").ok().body()).isEqualTo(call("GET /portal").body());
    assertThat(call("GET /me").text("kind")).isEqualTo("admin");
    call("GET /projects/{projectId}/me");
    call("POST /projects/{projectId}/portal-links/revoke");
    assertThat(portalUser.get("/portal").status()).isEqualTo(401);
  }

  /**
   * A later step makes the catalog strict, so it must list the types that the rehearsal publishes.
   */
  private void assertCatalogRoutesWork() {
    call(
        "POST /event-types/import",
        "{'openapi':'3.1.0','webhooks':{'invoice.paid':{'post':{}},'tour':{'post':{}}}}");
    call("PUT /event-types/{name}", "{}");
    assertThat(call("GET /event-types/{name}").text("name")).isEqualTo("tours/paid");
    call("DELETE /event-types/{name}");
    ids.put("name", "good");
    call("PUT /event-types/{name}", "{'schema':{'additionalProperties':{'pattern':'^a+$'}}}");
    assertThat(call("GET /event-types").items()).hasSize(3);
    call("GET /event-catalog.json");
  }

  private void eraseAndDelete() {
    call(
        "POST /projects/{projectId}/events",
        "{'id':'own','type':'tour','resource':{'type':'user','id':'ann'},'data':{}}");
    sendToANewEndpoint();
    call("POST /projects/{projectId}/erasures", "{'resourceId':'ann'}");
    call("DELETE /projects/{projectId}/events/{eventId}");
    stack.awaitValue(
        () ->
            call("GET /projects/{projectId}/events").items().stream()
                .filter(event -> event.text("erased").equals("true"))
                .count(),
        count -> count == 2);
    call("DELETE /projects/{projectId}/webhook-endpoints/{endpointId}");
    String job = "job#" + ids.get("endpointId").replace("ep_", "retire_");
    stack.awaitValue(
        () ->
            stack
                .dynamo
                .scan(scan -> scan.tableName(stack.storage("ControlTable")))
                .items()
                .stream()
                .anyMatch(
                    row ->
                        row.containsKey("endpoint")
                            ? ids.get("endpointId").endsWith(row.get("endpoint").s())
                            : row.get("sk").s().equals(job)
                                && !row.get("checkpoint").s().startsWith("2 ")),
        left -> !left);
  }

  private void sendToANewEndpoint() {
    String endpoints = "/projects/{projectId}/webhook-endpoints";
    ids.put(
        "late",
        call("POST " + endpoints, "{'name':'Late','url':'" + ids.get("url") + "'}").text("id"));
    ids.put("sent", call("POST " + endpoints + "/{late}/events/{eventId}/send").text("id"));
    stack.awaitValue(
        () -> call("GET /projects/{projectId}/webhook-deliveries/{sent}").number("attemptCount"),
        count -> count == 1);
  }

  /**
   * Of five events in an ordering group, one is erased, one is skipped, and the next two are
   * pulled.
   */
  private void assertPullsAreInOrder() {
    String endpoints = "/projects/{projectId}/webhook-endpoints";
    ids.put(
        "puller",
        call(
                "POST " + endpoints,
                "{'name':'Pull','kind':'pull','ordering':'resource','filter':{'id':[{'prefix':'p'}]},'template':['{{id}}']}")
            .text("id"));
    IntStream.range(0, 5)
        .forEach(
            i ->
                call(
                    "POST /projects/{projectId}/events",
                    "{'id':'p"
                        + i
                        + "','type':'tour','resource':{'type':'a','id':'b'},'data':{}}"));
    Function<String, Answer> deliveryOf =
        event ->
            call("GET /projects/{projectId}/webhook-deliveries?endpointId={puller}&eventId="
                    + event)
                .items()
                .get(0);
    for (String event : List.of("p1", "p2")) {
      stack.awaitValue(
          () -> deliveryOf.apply(event).optional("nextAttemptAt") == null, waits -> waits);
    }
    // While the delivery is blocked, no sender or pull can abort it before the erasure's job does.
    ids.put("second", "p1");
    call("DELETE /projects/{projectId}/events/{second}");
    stack.awaitValue(() -> deliveryOf.apply("p1").text("status"), "failed"::equals);
    ids.put("first", deliveryOf.apply("p0").text("id"));
    call("POST /projects/{projectId}/webhook-deliveries/{first}/skip");
    for (String event : List.of("p2", "p3")) {
      Answer item =
          stack
              .awaitValue(
                  () -> call("POST " + endpoints + "/{puller}/pull").items(),
                  items -> !items.isEmpty())
              .get(0);
      assertThat(item.text("body"))
          .isEqualTo("[\"" + event + "\"]")
          .isEqualTo(
              call("POST " + endpoints + "/{puller}/preview", "{'eventId':'" + event + "'}")
                  .text("body"));
      call(
          "POST " + endpoints + "/{puller}/ack",
          "{'deliveryIds':['" + item.text("deliveryId") + "']}");
    }
    call("POST /projects/{projectId}/preview", "{'eventId':'p2'}");
    call("POST " + endpoints + "/{puller}/replace-pull-token");
  }

  private void assertDeliveryRoutesWork(Receiver onLoopback) {
    String endpoints = "/projects/{projectId}/webhook-endpoints";
    ids.put("url", onLoopback.url());
    // The endpoint captures replies, so that the purge after its deletion looks for them too.
    ids.put(
        "endpointId",
        call(
                "POST " + endpoints,
                "{'name':'Tour','captureResponseBody':true,'url':'" + onLoopback.url() + "'}")
            .text("id"));
    call("GET " + endpoints);
    call("GET " + endpoints + "/{endpointId}");
    ids.put(
        "eventId",
        call("POST /projects/{projectId}/events", "{'type':'tour','data':{}}").text("id"));
    call("GET /projects/{projectId}/events");
    call("GET /projects/{projectId}/events/{eventId}");
    call("GET /projects/{projectId}/events/{eventId}/routing");

    String deliveries = "/projects/{projectId}/webhook-deliveries";
    Answer failed =
        stack
            .awaitValue(
                () -> call("GET " + deliveries + "?status=failed").items(),
                items -> !items.isEmpty())
            .get(0);
    assertThat(failed.text("lastErrorCode")).isEqualTo("destination_not_public");
    ids.put("deliveryId", failed.text("id"));
    assertThat(call("GET " + deliveries + "?endpointId={endpointId}").items()).hasSize(1);
    assertThat(call("GET " + deliveries + "/{deliveryId}/attempts").items()).hasSize(1);
    call("POST " + deliveries + "/{deliveryId}/retry");
    stack.awaitValue(
        () -> call("GET " + deliveries + "/{deliveryId}").number("attemptCount"),
        count -> count == 2);
  }

  private void assertEndpointOperationsWork() {
    String endpoint = "/projects/{projectId}/webhook-endpoints/{endpointId}";
    call("PATCH " + endpoint, "{'headers':{'X-Tour':'yes'}}");
    call("POST " + endpoint + "/rotate-secret");
    call("POST " + endpoint + "/activate-secret");
    call("POST " + endpoint + "/pause");
    assertThat(call("GET /webhook-endpoints?hold=paused").items()).hasSize(1);
    call("POST " + endpoint + "/test");
    call("POST /projects/{projectId}/events/batch", "{'events':[{'type':'tour','data':{}}]}");
    call("POST " + endpoint + "/resume");
    awaitThreeFailed();

    recovery = call("POST " + endpoint + "/recover", "{'since':'2020-01-01T00:00:00Z'}");
    stack.awaitValue(() -> job(recovery).number("processed"), count -> count >= 3);
    awaitThreeFailed();
    awaitDone(call("POST " + endpoint + "/replay", "{'eventIds':['" + ids.get("eventId") + "']}"));
    assertThat(call("GET /projects/{projectId}/jobs").items()).hasSize(2);
    call("POST /projects/{projectId}/jobs/{jobId}/cancel");
    assertThat(call("GET " + endpoint + "/stats").number("failed")).isEqualTo(3);
    call("GET /projects/{projectId}/stats");
    call("POST " + endpoint + "/disable");
  }

  private void awaitThreeFailed() {
    stack.awaitValue(
        () -> call("GET /projects/{projectId}/webhook-deliveries?status=failed").items().size(),
        count -> count == 3);
  }

  private Answer awaitDone(Answer job) {
    return stack.awaitValue(() -> job(job), now -> now.text("status").equals("done"));
  }

  private Answer job(Answer started) {
    ids.put("jobId", started.text("id"));
    return call("GET /projects/{projectId}/jobs/{jobId}");
  }

  /** The routes of the deployed OpenAPI document that the tour has not called. */
  Set<String> missed() {
    var routes = new TreeSet<String>();
    for (var path : call("GET /openapi.json").object("paths").json().entries()) {
      path.getValue()
          .entries()
          .forEach(
              method ->
                  routes.add(
                      shape(method.getKey().toUpperCase(Locale.ROOT) + " " + path.getKey())));
    }
    assertThat(routes).containsAll(called);
    routes.removeAll(called);
    return routes;
  }

  private Answer call(String route) {
    return call(route, "");
  }

  private Answer call(String route, String body) {
    called.add(shape(route));
    String[] parts =
        Pattern.compile("\\{(\\w+)}")
            .matcher(route)
            .replaceAll(name -> ids.get(name.group(1)))
            .split(" ", 2);
    return admin
        .with("Idempotency-Key", UUID.randomUUID().toString())
        .call(parts[0], parts[1], body.replace('\'', '"').getBytes(UTF_8))
        .ok();
  }

  private static String shape(String route) {
    return route.replaceAll("\\{\\w+}", "{}").replaceFirst("\\?.*", "");
  }
}
