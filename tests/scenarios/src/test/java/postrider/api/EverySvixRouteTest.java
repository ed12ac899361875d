package postrider.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.micronaut.web.router.Router;
import java.net.URL;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import postrider.api.Callers.Open;
import postrider.client.Answer;
import postrider.client.Api;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.SvixApi;
import postrider.testing.Tenant;
import software.amazon.awssdk.services.sqs.model.SqsRequest;

/** Calls every route below /api/v1. A new route needs an entry in {@link #ROUTES}. */
class EverySvixRouteTest {
  /** The status is what an allowed caller gets. */
  record Route(String line, Open open, int status, String body) {
    Route(String line, Open open, int status) {
      this(line, open, status, "");
    }

    int statusFor(String caller) {
      return open.statusFor(caller, line.contains("{appId}"), status);
    }

    @Override
    public String toString() {
      return line;
    }
  }

  static final String APP = "/app/{appId}";
  static final String ENDPOINT = APP + "/endpoint/{endpointId}";
  static final String MESSAGE = APP + "/msg/{msgId}";
  static final String URL = "{'url':'https://receiver.test/'}";
  static final String PERIOD = "{'since':'2020-01-01T00:00:00Z'}";
  static final String LOGOUT = "POST /auth/logout";

  static final List<Route> ROUTES =
      List.of(
          new Route("GET /health", Open.TO_ANYONE, 204),
          new Route("GET /health/ping", Open.TO_ANYONE, 204),
          new Route("GET /event-type", Open.TO_ANY_CREDENTIAL, 200),
          new Route("POST /event-type", Open.TO_PROVISIONERS_OF_ALL, 201, "{'name':'NEW'}"),
          new Route("GET /event-type/{name:.+}", Open.TO_ANY_CREDENTIAL, 200),
          new Route("PUT /event-type/{name:.+}", Open.TO_PROVISIONERS_OF_ALL, 200),
          new Route("PATCH /event-type/{name:.+}", Open.TO_PROVISIONERS_OF_ALL, 200),
          new Route("DELETE /event-type/{name:.+}", Open.TO_PROVISIONERS_OF_ALL, 204),
          new Route("GET /app", Open.TO_READERS_OF_ALL, 200),
          new Route("POST /app", Open.TO_PROVISIONERS_OF_ALL, 201, "{'name':'N'}"),
          new Route("GET " + APP, Open.TO_READERS, 200),
          new Route("PUT " + APP, Open.TO_PROVISIONERS, 200, "{'name':'N'}"),
          new Route("PATCH " + APP, Open.TO_PROVISIONERS, 200),
          new Route("DELETE " + APP, Open.TO_ERASERS, 204),
          new Route("POST /auth/app-portal-access/{appId}", Open.TO_PROVISIONERS, 200),
          new Route("POST /auth/dashboard-access/{appId}", Open.TO_PROVISIONERS, 200),
          new Route("GET " + APP + "/endpoint", Open.TO_READERS, 200),
          new Route("POST " + APP + "/endpoint", Open.TO_MANAGERS, 201, URL),
          new Route("GET " + ENDPOINT, Open.TO_READERS, 200),
          new Route("PUT " + ENDPOINT, Open.TO_MANAGERS, 200, URL),
          new Route("PATCH " + ENDPOINT, Open.TO_MANAGERS, 200),
          new Route("DELETE " + ENDPOINT, Open.TO_MANAGERS, 204),
          new Route("GET " + ENDPOINT + "/headers", Open.TO_MANAGERS, 200),
          new Route("PUT " + ENDPOINT + "/headers", Open.TO_MANAGERS, 204, "{'headers':{}}"),
          new Route("PATCH " + ENDPOINT + "/headers", Open.TO_MANAGERS, 204, "{'headers':{}}"),
          new Route("GET " + ENDPOINT + "/secret", Open.TO_MANAGERS, 200),
          new Route("POST " + ENDPOINT + "/secret/rotate", Open.TO_MANAGERS, 204),
          new Route("GET " + ENDPOINT + "/stats", Open.TO_READERS, 200),
          new Route("GET " + ENDPOINT + "/msg", Open.TO_READERS, 200),
          new Route("POST " + ENDPOINT + "/recover", Open.TO_MANAGERS, 202, PERIOD),
          new Route("POST " + ENDPOINT + "/replay-missing", Open.TO_MANAGERS, 202, PERIOD),
          new Route(
              "POST " + ENDPOINT + "/send-example",
              Open.TO_MANAGERS,
              200,
              "{'eventType':'svix.ping'}"),
          new Route("GET " + APP + "/msg", Open.TO_READERS, 200),
          new Route(
              "POST " + APP + "/msg", Open.TO_PUBLISHERS, 202, "{'eventType':'a','payload':{}}"),
          new Route("GET " + MESSAGE, Open.TO_READERS, 200),
          new Route("DELETE " + MESSAGE + "/content", Open.TO_ERASERS, 204),
          new Route("GET " + MESSAGE + "/endpoint", Open.TO_READERS, 200),
          new Route("POST " + MESSAGE + "/endpoint/{endpointId}/resend", Open.TO_MANAGERS, 202),
          new Route("GET " + MESSAGE + "/attempt/{attemptId}", Open.TO_READERS, 200),
          new Route("DELETE " + MESSAGE + "/attempt/{attemptId}/content", Open.TO_ERASERS, 204),
          new Route("GET " + APP + "/attempt/endpoint/{endpointId}", Open.TO_READERS, 200),
          new Route("GET " + APP + "/attempt/msg/{msgId}", Open.TO_READERS, 200));

  @AutoClose static final Rig rig = Rig.start();
  @AutoClose static final Receiver receiver = Receiver.tls();
  static final SvixApi svix = new SvixApi(rig.admin);
  static final Tenant other = rig.tenant();
  static final Map<String, Api> strangers = Callers.strangers(other);

  static List<Route> routes() {
    return ROUTES;
  }

  static Stream<Route> routesOfAnApplication() {
    return ROUTES.stream().filter(route -> route.line().contains("{appId}"));
  }

  @Test
  void everyRouteHasAnExpectation() {
    assertThat(
            rig.bean(Router.class)
                .uriRoutes()
                .map(route -> route.getHttpMethodName() + " " + route.getUriMatchTemplate())
                .filter(line -> line.matches("(?!HEAD|OPTIONS)\\w+ /api/.*"))
                .distinct()
                .map(line -> line.replace(SvixApi.ROOT, "")))
        .containsExactlyInAnyOrderElementsOf(
            Stream.concat(ROUTES.stream().map(Route::line), Stream.of(LOGOUT)).toList());
  }

  @ParameterizedTest
  @MethodSource("routes")
  void eachCredentialGetsWhatItsKindAllows(Route route) {
    Tenant tenant = rig.tenant();
    Map<String, Api> callers = Callers.of(tenant, "own");
    callers.putAll(strangers);
    callers.put("admin", rig.admin);
    String line = fill(route, tenant);
    callers.forEach(
        (name, caller) -> {
          if (route.statusFor(name) != route.status()) {
            rig.aws.reset();
            Answer answer = call(caller, line, route);
            assertThat(answer.status())
                .as("%s got %s", name, answer)
                .isEqualTo(route.statusFor(name));
            assertThat(answer.text("code"))
                .isIn("authentication_failed", "insufficient access", "not_found");
            Calls.assertOnlyReads(rig);
          }
        });
    callers.forEach(
        (name, caller) -> {
          if (route.statusFor(name) == route.status()) {
            Tenant own =
                route.line().equals("DELETE " + APP) && !name.startsWith("own")
                    ? rig.tenant()
                    : tenant;
            Answer answer =
                call(caller, route.line().startsWith("GET") ? line : fill(route, own), route);
            assertThat(answer.status()).as("%s got %s", name, answer).isEqualTo(route.status());
          }
        });
  }

  @Test
  void onlyALinkOrADeveloperTokenLogsOutAndOnlyItself() {
    Tenant tenant = rig.tenant();
    Api twin = Calls.link(tenant, "editor");
    Callers.of(tenant, "own")
        .forEach(
            (name, caller) -> {
              boolean isToken = name.matches("own (editor|viewer).*");
              assertThat(new SvixApi(caller).post("/auth/logout", "").status())
                  .as(name)
                  .isEqualTo(isToken ? 204 : 403);
              assertThat(caller.get("/me").status()).as(name).isEqualTo(isToken ? 401 : 200);
            });
    assertThat(twin.get("/me").status()).isEqualTo(200);
    assertThat(new SvixApi(rig.anyone).post("/auth/logout", "").status()).isEqualTo(401);
  }

  @ParameterizedTest
  @MethodSource("routesOfAnApplication")
  void anotherApplicationAndItsIdsLookLikeOnesThatDoNotExist(Route route) {
    Tenant tenant = rig.tenant();
    svix.send("PATCH", "/app/" + tenant.id(), "{'uid':'uid.%s'}".formatted(tenant.id())).ok();
    String theirs = fill(route, tenant);
    strangers.forEach(
        (name, caller) -> {
          if (name.startsWith("other")) {
            assertThat(
                    Stream.of(tenant.id(), "uid." + tenant.id(), "nowhere")
                        .map(
                            app -> call(caller, theirs.replace(tenant.id(), app), route).toString())
                        .distinct())
                .as(name)
                .hasSize(1);
          }
        });
    // A PUT creates the item if it does not exist.
    if (route.line().replace("{appId}", "").contains("Id}")
        && !route.line().equals("PUT " + ENDPOINT)) {
      Answer answer = call(rig.admin, theirs.replace(tenant.id(), other.id()), route);
      assertThat(answer.status()).isEqualTo(404);
      assertThat(answer.body())
          .isEqualTo(
              call(
                      rig.admin,
                      route.line().replace("{appId}", other.id()).replaceAll("\\{\\w+}", "none"),
                      route)
                  .body());
    }
  }

  @ParameterizedTest
  @MethodSource("routes")
  void aFailureOfStorageAtAnyStepIsA503(Route route) {
    for (int step = 1; ; step++) {
      String line = fill(route, rig.tenant());
      var left = new AtomicInteger(step);
      rig.aws.fail(request -> !(request instanceof SqsRequest) && left.decrementAndGet() <= 0);
      Answer answer = call(rig.admin, line, route);
      rig.aws.reset();
      if (left.get() > 0) {
        assertThat(answer.status()).isEqualTo(route.status());
        return;
      }
      assertThat(answer.status()).as("%s", answer).isEqualTo(503);
    }
  }

  /** Creates what the path names: an endpoint, a message that it received, and that attempt. */
  private static String fill(Route route, Tenant tenant) {
    String app = "/app/" + tenant.id();
    String line = route.line().replace("{appId}", tenant.id());
    if (line.contains("{name")) {
      svix.send("PUT", "/event-type/a/b", "").ok();
      return line.replace("{name:.+}", "a/b");
    }
    if (!line.contains("{")) {
      return line;
    }
    String type = UUID.randomUUID().toString();
    String endpoint =
        svix.post(
                app + "/endpoint",
                "{'url':'%s','eventTypes':['%s']}".formatted(receiver.url(), type))
            .ok()
            .text("id");
    String message =
        svix.post(app + "/msg", "{'eventType':'%s','payload':{}}".formatted(type)).ok().text("id");
    rig.settle();
    return line.replace("{endpointId}", endpoint)
        .replace("{msgId}", message)
        .replace(
            "{attemptId}", svix.all(app + "/attempt/msg/" + message + "?limit=1", "id").get(0));
  }

  private static Answer call(Api caller, String line, Route route) {
    String[] parts = line.split(" ", 2);
    String fresh = UUID.randomUUID().toString();
    return new SvixApi(caller)
        .withKey(fresh)
        .send(parts[0], parts[1], route.body().replace("NEW", fresh));
  }
}
