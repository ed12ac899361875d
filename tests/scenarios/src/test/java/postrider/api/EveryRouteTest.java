package postrider.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static postrider.api.Calls.ENDPOINT;
import static postrider.api.Calls.EVENT;
import static postrider.api.Calls.apiKey;
import static postrider.api.Calls.assertProblem;
import static postrider.api.Calls.json;
import static postrider.api.Calls.member;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import postrider.client.Answer;
import postrider.client.Api;
import postrider.testing.Rig;
import postrider.testing.Tenant;
import software.amazon.awssdk.services.sqs.model.SqsRequest;

/** Walks the routes of the OpenAPI document. A new route needs a line in {@link #ROUTES}. */
class EveryRouteTest {
  /** Who may call a route, besides the admin key. */
  enum Open {
    TO_ANYONE,
    TO_NOBODY,
    TO_DEVELOPERS,
    TO_MEMBERS,
    TO_API_KEYS
  }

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
  static final String PROJECT = "/projects/{projectId}";
  static final String AN_ENDPOINT = PROJECT + "/webhook-endpoints/{endpointId}";
  static final String A_DELIVERY = PROJECT + "/webhook-deliveries/{deliveryId}";

  static final List<Route> ROUTES =
      List.of(
          new Route("GET /health", Open.TO_ANYONE, 200),
          new Route("GET /openapi.json", Open.TO_ANYONE, 200),
          new Route("POST /projects", Open.TO_NOBODY, 201, "{'name':'P'}"),
          new Route("GET /projects", Open.TO_DEVELOPERS, 200),
          new Route("GET " + PROJECT, Open.TO_MEMBERS, 200),
          new Route("DELETE " + PROJECT, Open.TO_NOBODY, 202),
          new Route("GET /webhook-endpoints?hold=paused", Open.TO_NOBODY, 200),
          new Route("POST " + PROJECT + "/events/batch", Open.TO_API_KEYS, 200, "{'events':[]}"),
          new Route("GET " + PROJECT + "/members", Open.TO_NOBODY, 200),
          new Route("POST " + PROJECT + "/members", Open.TO_NOBODY, 204, "{'subject':'s'}"),
          new Route("POST " + PROJECT + "/members/remove", Open.TO_NOBODY, 204, "{'subject':'s'}"),
          new Route("PUT " + PROJECT + "/members/{subject}", Open.TO_NOBODY, 204),
          new Route("DELETE " + PROJECT + "/members/{subject}", Open.TO_NOBODY, 204),
          new Route("POST /developer-tokens", Open.TO_NOBODY, 201, "{'subject':'s'}"),
          new Route("POST /api-keys", Open.TO_NOBODY, 201, "{'name':'K','allProjects':true}"),
          new Route("POST /repairs", Open.TO_NOBODY, 202, PERIOD),
          new Route("GET /repairs/{id}", Open.TO_NOBODY, 200),
          new Route("GET /api-keys", Open.TO_NOBODY, 200),
          new Route("DELETE /api-keys/{id}", Open.TO_NOBODY, 204),
          new Route("POST " + PROJECT + "/webhook-endpoints", Open.TO_MEMBERS, 201, ENDPOINT),
          new Route("GET " + PROJECT + "/webhook-endpoints", Open.TO_MEMBERS, 200),
          new Route("GET " + AN_ENDPOINT, Open.TO_MEMBERS, 200),
          new Route("POST " + AN_ENDPOINT + "/disable", Open.TO_MEMBERS, 200),
          new Route("PATCH " + AN_ENDPOINT, Open.TO_MEMBERS, 200, "{'name':'N'}"),
          new Route("POST " + AN_ENDPOINT + "/pause", Open.TO_MEMBERS, 200),
          new Route("POST " + AN_ENDPOINT + "/resume", Open.TO_MEMBERS, 200),
          new Route("POST " + AN_ENDPOINT + "/test", Open.TO_MEMBERS, 202),
          new Route("POST " + AN_ENDPOINT + "/rotate-secret", Open.TO_MEMBERS, 200),
          new Route("POST " + AN_ENDPOINT + "/activate-secret", Open.TO_MEMBERS, 200),
          new Route("POST " + AN_ENDPOINT + "/recover", Open.TO_MEMBERS, 202, PERIOD),
          new Route("POST " + AN_ENDPOINT + "/replay", Open.TO_MEMBERS, 202, PERIOD),
          new Route("GET " + PROJECT + "/jobs/{jobId}", Open.TO_MEMBERS, 200),
          new Route("POST " + PROJECT + "/events", Open.TO_API_KEYS, 202, EVENT),
          new Route("GET " + PROJECT + "/events", Open.TO_MEMBERS, 200),
          new Route("GET " + PROJECT + "/events/{eventId}", Open.TO_MEMBERS, 200),
          new Route("GET " + PROJECT + "/webhook-deliveries", Open.TO_MEMBERS, 200),
          new Route("GET " + A_DELIVERY, Open.TO_MEMBERS, 200),
          new Route("GET " + A_DELIVERY + "/attempts", Open.TO_MEMBERS, 200),
          new Route("POST " + A_DELIVERY + "/retry", Open.TO_MEMBERS, 204));

  /** Makes an item of a collection in a path, and gives its id. A new collection needs a line. */
  static String make(String collection, Tenant tenant) {
    return switch (collection) {
      case "projects" -> tenant.id();
      case "members" -> "someone";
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
  static final Api outsider = rig.anyone.as(member(other, "outsider"));
  static final Api othersKey = rig.anyone.as(apiKey(other).text("key"));
  static final Api keyForAll =
      rig.anyone.as(
          rig.admin.post("/api-keys", json("{'name':'K','allProjects':true}")).text("key"));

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
    Api member = rig.anyone.as(member(tenant, "member"));
    Api key = rig.anyone.as(apiKey(tenant).text("key"));
    int ok = route.status();
    var callers =
        List.of(
            rig.anyone,
            rig.anyone.as("wrong"),
            outsider,
            othersKey,
            member,
            key,
            keyForAll,
            rig.admin);
    List<Integer> expected =
        switch (route.open()) {
          case TO_ANYONE -> List.of(ok, ok, ok, ok, ok, ok, ok, ok);
          case TO_NOBODY -> List.of(401, 401, 403, 403, 403, 403, 403, ok);
          case TO_DEVELOPERS -> List.of(401, 401, ok, 403, ok, 403, 403, ok);
          case TO_MEMBERS -> List.of(401, 401, 404, 403, ok, 403, 403, ok);
          case TO_API_KEYS -> List.of(401, 401, 403, 404, 403, ok, ok, ok);
        };

    String line = fill(route, collection -> make(collection, tenant));
    for (int i = 0; i < callers.size(); i++) {
      Answer answer = call(callers.get(i), line, route.body());
      assertThat(answer.status()).as("caller %d got %s", i, answer).isEqualTo(expected.get(i));
      if (answer.status() == ok && i + 1 < callers.size()) {
        // The call may have used up the thing in its path.
        line = fill(route, collection -> make(collection, tenant));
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
    for (Api caller : List.of(outsider, othersKey)) {
      assertThat(call(caller, theirs, route.body()).body())
          .isEqualTo(call(caller, nowhere, route.body()).body());
    }
    if (route.line().replace(PROJECT, "").contains("Id}")) {
      String madeUp =
          fill(route, collection -> collection.equals("projects") ? other.id() : "none");
      for (Api caller : List.of(outsider, rig.admin)) {
        Answer answer = call(caller, theirs.replace(tenant.id(), other.id()), route.body());
        assertThat(answer.status()).isEqualTo(404);
        assertThat(answer.body()).isEqualTo(call(caller, madeUp, route.body()).body());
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
    assertProblem(call(rig.admin, line, body), 400, "unknown_field", "'typo'");
    assertThat(rig.aws.seen())
        .allMatch(request -> request.getClass().getSimpleName().startsWith("Get"));
  }

  @ParameterizedTest
  @MethodSource("routes")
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

  /** An endpoint with a staged secret, on which every action can succeed. */
  private static String rotating(Tenant tenant) {
    String id = tenant.endpoint("https://receiver.test/").text("id");
    tenant.with("Idempotency-Key", id).post("/webhook-endpoints/" + id + "/rotate-secret", "").ok();
    return id;
  }

  private static String delivery(Tenant tenant) {
    tenant.endpoint("https://receiver.test/");
    tenant.publish();
    rig.fanOutAndAudit();
    return tenant.deliveries().get(0).text("id");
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
