package postrider.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static postrider.api.Calls.ENDPOINT;
import static postrider.api.Calls.EVENT;
import static postrider.api.Calls.apiKey;
import static postrider.api.Calls.assertProblem;
import static postrider.api.Calls.json;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import postrider.api.Callers.Open;
import postrider.client.Answer;
import postrider.client.Api;
import postrider.core.json.Json;
import postrider.testing.Hook;
import postrider.testing.Rig;
import postrider.testing.Tenant;
import software.amazon.awssdk.services.sqs.model.SqsRequest;

/** Calls every route of the OpenAPI document. A new route needs an entry in {@link #ROUTES}. */
class EveryRouteTest {
  /** The status is what an allowed caller gets. */
  record Route(String line, Open open, int status, String body) {
    Route(String line, Open open, int status) {
      this(line, open, status, "");
    }

    @Override
    public String toString() {
      return line;
    }
  }

  static final String PERIOD = "{'since':'2020-01-01T00:00:00Z'}";
  static final String IMPORT = "POST /event-types/import";
  static final String PROJECT = "/projects/{projectId}";
  static final String AN_ENDPOINT = PROJECT + "/webhook-endpoints/{endpointId}";
  static final String A_DELIVERY = PROJECT + "/webhook-deliveries/{deliveryId}";

  static final List<Route> ROUTES =
      List.of(
          new Route("GET /health", Open.TO_ANYONE, 200),
          new Route("GET /openapi.json", Open.TO_ANYONE, 200),
          new Route("GET /me", Open.TO_ANY_CREDENTIAL, 200),
          new Route("GET " + PROJECT + "/me", Open.TO_READERS, 200),
          new Route("POST " + AN_ENDPOINT + "/events/{eventId}/send", Open.TO_MANAGERS, 201),
          new Route("POST " + AN_ENDPOINT + "/pull", Open.TO_MANAGERS, 200),
          new Route("POST " + AN_ENDPOINT + "/ack", Open.TO_MANAGERS, 204, "{'deliveryIds':[]}"),
          new Route("POST " + AN_ENDPOINT + "/replace-pull-token", Open.TO_MANAGERS, 200),
          new Route("POST " + AN_ENDPOINT + "/preview", Open.TO_READERS, 200, EVENT),
          new Route("POST " + PROJECT + "/preview", Open.TO_READERS, 200, EVENT),
          new Route("POST " + A_DELIVERY + "/skip", Open.TO_MANAGERS, 204),
          new Route("GET /portal", Open.TO_ANY_CREDENTIAL, 200),
          new Route("PATCH /portal", Open.TO_NOBODY, 200, "{'name':'N'}"),
          new Route("PUT /portal", Open.TO_NOBODY, 200, "{'name':'N'}"),
          new Route("GET /event-types", Open.TO_ANY_CREDENTIAL, 200),
          new Route("GET /event-types/{name}", Open.TO_ANY_CREDENTIAL, 200),
          new Route("GET /event-catalog.json", Open.TO_ANY_CREDENTIAL, 200),
          new Route(
              "PUT /event-types/{name}", Open.TO_PROVISIONERS_OF_ALL, 200, "{'description':'D'}"),
          new Route("DELETE /event-types/{name}", Open.TO_PROVISIONERS_OF_ALL, 204),
          new Route(
              IMPORT,
              Open.TO_PROVISIONERS_OF_ALL,
              200,
              "{'openapi':'3.1.0','webhooks':{'a':{'post':{}}}}"),
          new Route("POST /projects", Open.TO_PROVISIONERS_OF_ALL, 201, "{'name':'P'}"),
          new Route("GET /projects", Open.TO_ANY_READER, 200),
          new Route("GET " + PROJECT, Open.TO_READERS, 200),
          new Route("PATCH " + PROJECT, Open.TO_PROVISIONERS, 200, "{'name':'N'}"),
          new Route("DELETE " + PROJECT, Open.TO_ERASERS, 202),
          new Route("GET /webhook-endpoints?health=failing", Open.TO_READERS_OF_ALL, 200),
          new Route("POST " + PROJECT + "/events/batch", Open.TO_PUBLISHERS, 200, "{'events':[]}"),
          new Route("GET " + PROJECT + "/members", Open.TO_PROVISIONERS, 200),
          new Route("POST " + PROJECT + "/members", Open.TO_PROVISIONERS, 204, "{'subject':'s'}"),
          new Route(
              "POST " + PROJECT + "/members/remove", Open.TO_PROVISIONERS, 204, "{'subject':'s'}"),
          new Route(
              "POST " + PROJECT + "/portal-links", Open.TO_PROVISIONERS, 201, "{'subject':'s'}"),
          new Route("POST " + PROJECT + "/portal-links/revoke", Open.TO_PROVISIONERS, 204),
          new Route("POST /developer-tokens", Open.TO_PROVISIONERS_OF_ALL, 201, "{'subject':'s'}"),
          new Route("POST /api-keys", Open.TO_NOBODY, 201, "{'name':'K','allProjects':true}"),
          new Route("POST /repairs", Open.TO_NOBODY, 202, PERIOD),
          new Route("GET /repairs/{id}", Open.TO_NOBODY, 200),
          new Route("GET /status", Open.TO_READERS_OF_ALL, 200),
          new Route("GET /api-keys", Open.TO_NOBODY, 200),
          new Route("DELETE /api-keys/{id}", Open.TO_NOBODY, 204),
          new Route("POST " + PROJECT + "/webhook-endpoints", Open.TO_MANAGERS, 201, ENDPOINT),
          new Route("GET " + PROJECT + "/webhook-endpoints", Open.TO_READERS, 200),
          new Route("GET " + AN_ENDPOINT, Open.TO_READERS, 200),
          new Route("GET " + AN_ENDPOINT + "/stats", Open.TO_READERS, 200),
          new Route("GET " + PROJECT + "/stats", Open.TO_READERS, 200),
          new Route("DELETE " + AN_ENDPOINT, Open.TO_MANAGERS, 204),
          new Route("POST " + AN_ENDPOINT + "/disable", Open.TO_MANAGERS, 200),
          new Route("PATCH " + AN_ENDPOINT, Open.TO_MANAGERS, 200, "{'name':'N'}"),
          new Route("POST " + AN_ENDPOINT + "/pause", Open.TO_MANAGERS, 200),
          new Route("POST " + AN_ENDPOINT + "/resume", Open.TO_MANAGERS, 200),
          new Route("POST " + AN_ENDPOINT + "/test", Open.TO_MANAGERS, 202),
          new Route("POST " + AN_ENDPOINT + "/rotate-secret", Open.TO_MANAGERS, 200),
          new Route("POST " + AN_ENDPOINT + "/activate-secret", Open.TO_MANAGERS, 200),
          new Route("POST " + AN_ENDPOINT + "/recover", Open.TO_MANAGERS, 202, PERIOD),
          new Route("POST " + AN_ENDPOINT + "/replay", Open.TO_MANAGERS, 202, PERIOD),
          new Route("GET " + PROJECT + "/jobs", Open.TO_READERS, 200),
          new Route("GET " + PROJECT + "/jobs/{jobId}", Open.TO_READERS, 200),
          new Route("POST " + PROJECT + "/jobs/{jobId}/cancel", Open.TO_MANAGERS, 200),
          new Route("POST " + PROJECT + "/events", Open.TO_PUBLISHERS, 202, EVENT),
          new Route("GET " + PROJECT + "/events", Open.TO_READERS, 200),
          new Route("GET " + PROJECT + "/events/{eventId}", Open.TO_READERS, 200),
          new Route("GET " + PROJECT + "/events/{eventId}/routing", Open.TO_READERS, 200),
          new Route("DELETE " + PROJECT + "/events/{eventId}", Open.TO_ERASERS, 204),
          new Route("POST " + PROJECT + "/erasures", Open.TO_ERASERS, 202, "{'resourceId':'r'}"),
          new Route("GET " + PROJECT + "/webhook-deliveries", Open.TO_READERS, 200),
          new Route("GET " + A_DELIVERY, Open.TO_READERS, 200),
          new Route("GET " + A_DELIVERY + "/attempts", Open.TO_READERS, 200),
          new Route("POST " + A_DELIVERY + "/retry", Open.TO_MANAGERS, 204));

  /** Creates an item of a path's collection, and returns its id. A new collection needs a case. */
  static String make(String collection, Tenant tenant) {
    return switch (collection) {
      case "projects" -> tenant.id();
      case "event-types" ->
          Calls.send(rig.admin, "PUT", "/event-types/a.b", "{}").ok().text("name");
      case "repairs" -> rig.admin.post("/repairs", json(PERIOD)).ok().text("id");
      case "api-keys" -> apiKey(tenant).text("id");
      case "webhook-endpoints" -> rotating(tenant);
      case "jobs" ->
          tenant
              .post("/webhook-endpoints/" + rotating(tenant) + "/recover", json(PERIOD))
              .ok()
              .text("id");
      case "events" -> tenant.publish().text("id");
      case "webhook-deliveries" -> delivery(tenant);
      default -> throw new AssertionError("Say how to make one of the " + collection);
    };
  }

  static final Pattern VARIABLE = Pattern.compile("([\\w-]+)/\\{\\w+}");

  @AutoClose static final Rig rig = Rig.start();
  static final Tenant other = rig.tenant();
  static final Map<String, Api> strangers = Callers.strangers(other);
  static final Api outsider = strangers.get("other editor");

  static int statusFor(String caller, Route route) {
    return route.open().statusFor(caller, route.line().contains(PROJECT), route.status());
  }

  static List<Route> routes() {
    return ROUTES;
  }

  static Stream<Route> routesOfAProject() {
    return ROUTES.stream().filter(route -> route.line().contains(PROJECT));
  }

  @Test
  void everyRouteOfTheDocumentHasAnExpectationAndOnlyTheOpenOnesAskForNoCredential() {
    var open = new HashMap<String, Boolean>();
    for (var path : rig.anyone.get("/openapi.json").object("paths").json().entries()) {
      for (var method : path.getValue().entries()) {
        var security = method.getValue().get("security");
        open.put(
            method.getKey().toUpperCase(Locale.ROOT) + " " + path.getKey(),
            security != null && security.size() == 0);
      }
    }

    // Logging out ends the caller's token, so TokenEndingTest tests this route.
    assertThat(open.remove("POST /logout")).isFalse();
    assertThat(open)
        .containsExactlyInAnyOrderEntriesOf(
            ROUTES.stream()
                .collect(
                    Collectors.toMap(
                        route -> route.line().replaceFirst("\\?.*", ""),
                        route -> route.open() == Open.TO_ANYONE)));
  }

  @ParameterizedTest
  @MethodSource("routes")
  void eachCredentialGetsWhatItsKindAllows(Route route) {
    Tenant tenant = rig.tenant();
    var callers = new LinkedHashMap<>(Callers.of(tenant, "own"));
    callers.putAll(strangers);
    callers.put("admin", rig.admin);
    boolean changes = !route.line().startsWith("GET");
    String line = fill(route, collection -> make(collection, tenant));
    // Refused callers go first, since a successful change can use up the item in the path.
    for (String caller : callers.keySet()) {
      if (!changes || statusFor(caller, route) != route.status()) {
        rig.aws.reset();
        Answer answer = call(callers.get(caller), line, route.body());
        assertThat(answer.status())
            .as("%s got %s", caller, answer)
            .isEqualTo(statusFor(caller, route));
        Calls.assertOnlyReads(rig);
      }
    }
    for (String caller : callers.keySet()) {
      if (changes && statusFor(caller, route) == route.status()) {
        Tenant own =
            route.line().equals("DELETE " + PROJECT) && !caller.startsWith("own")
                ? rig.tenant()
                : tenant;
        Answer answer =
            call(
                callers.get(caller),
                fill(route, collection -> make(collection, own)),
                route.body());
        assertThat(answer.status()).as("%s got %s", caller, answer).isEqualTo(route.status());
      }
    }
  }

  @ParameterizedTest
  @MethodSource("routesOfAProject")
  void anotherProjectAndItsIdsLookLikeOnesThatDoNotExist(Route route) {
    Tenant tenant = rig.tenant();
    String theirs = fill(route, collection -> make(collection, tenant));
    String nowhere = theirs.replace(tenant.id(), "no-such-project");

    assertProblem(call(rig.admin, nowhere, route.body()), 404, "not_found", "project");
    for (Api caller :
        strangers.keySet().stream()
            .filter(name -> name.startsWith("other"))
            .map(strangers::get)
            .toList()) {
      assertThat(call(caller, theirs, route.body()).body())
          .isEqualTo(call(caller, nowhere, route.body()).body());
    }
    if (route.line().replace(PROJECT, "").contains("Id}")) {
      String unknown =
          fill(route, collection -> collection.equals("projects") ? other.id() : "none");
      for (Api caller :
          List.of(
              route.open() == Open.TO_ERASERS ? strangers.get("other erase") : outsider,
              rig.admin)) {
        Answer answer = call(caller, theirs.replace(tenant.id(), other.id()), route.body());
        assertThat(answer.status()).isEqualTo(404);
        assertThat(answer.body()).isEqualTo(call(caller, unknown, route.body()).body());
      }
    }
  }

  @ParameterizedTest
  @MethodSource("routes")
  void anUnknownParameterOrFieldIsNamed(Route route) {
    Tenant tenant = rig.tenant();
    String line = fill(route, collection -> make(collection, tenant));
    String body =
        route.body().isEmpty() ? "{'typo':1}" : route.body().replaceFirst("\\{", "{'typo':1,");
    rig.aws.reset();

    assertProblem(
        call(rig.admin, line + (line.contains("?") ? "&" : "?") + "typo=1", route.body()),
        400,
        "unknown_parameter",
        "'typo'");
    // An OpenAPI document has fields that mean nothing here.
    if (!route.line().equals(IMPORT)) {
      assertProblem(call(rig.admin, line, body), 400, "unknown_field", "'typo'");
    }
    Calls.assertOnlyReads(rig);
  }

  @ParameterizedTest
  @MethodSource("routes")
  @Tag("slow")
  void aFailureOfStorageAtAnyStepIsA503WithRetryAfter(Route route) {
    for (int step = 1; ; step++) {
      Tenant tenant = rig.tenant();
      String line = fill(route, collection -> make(collection, tenant));
      var left = new AtomicInteger(step);
      // A message is only a reminder, so a route may succeed without SQS.
      rig.aws.fail(request -> !(request instanceof SqsRequest) && left.decrementAndGet() <= 0);
      Answer answer = call(rig.admin, line, route.body());
      rig.aws.reset();

      if (left.get() > 0) {
        assertThat(answer.status()).isEqualTo(route.status());
        return;
      }
      assertProblem(answer, 503, "unavailable", "send it again");
      assertThat(answer.headers().firstValue("Retry-After")).hasValue("1");
    }
  }

  /** A pull endpoint with a staged secret, on which every action can succeed. */
  private static String rotating(Tenant tenant) {
    String id = Hook.pulled(tenant).id();
    tenant.with("Idempotency-Key", id).post("/webhook-endpoints/" + id + "/rotate-secret", "").ok();
    return id;
  }

  private static String delivery(Tenant tenant) {
    String type = UUID.randomUUID().toString();
    Hook hook = Hook.pulled(tenant, "ordering", "resource", "eventTypes", List.of(type));
    tenant
        .post(
            "/events",
            Tenant.event(type, type).put("resource", Json.object().put("type", "a").put("id", "b")))
        .ok();
    rig.fanOutAndReconcile();
    return hook.deliveryOf(type).text("id");
  }

  @ParameterizedTest
  @MethodSource("routes")
  void aPullTokenWorksOnlyOnTwoRoutesOfItsOwnEndpoint(Route route) {
    Tenant tenant = rig.tenant();
    Hook own = Hook.pulled(tenant);
    Answer answer =
        call(
            rig.anyone.as(own.created().text("pullToken")),
            fill(
                route,
                collection ->
                    collection.equals("webhook-endpoints") ? own.id() : make(collection, tenant)),
            route.body());
    assertThat(answer.status())
        .isEqualTo(
            route.open() == Open.TO_ANYONE || route.line().matches(".*/(pull|ack)")
                ? route.status()
                : 403);
  }

  private static String fill(Route route, UnaryOperator<String> value) {
    return VARIABLE.matcher(route.line()).replaceAll(match -> "$1/" + value.apply(match.group(1)));
  }

  private static Answer call(Api caller, String line, String body) {
    String[] parts = line.split(" ", 2);
    return caller
        .with("Idempotency-Key", UUID.randomUUID().toString())
        .call(parts[0], parts[1], json(body).getBytes(UTF_8));
  }
}
