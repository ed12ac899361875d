package postrider.api;

import static postrider.api.Calls.assertProblem;
import static postrider.api.Calls.json;

import java.time.Duration;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import postrider.client.Answer;
import postrider.client.Api;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.Tenant;

/** The routes on which an Idempotency-Key is optional, and for each test a project and a key. */
abstract class KeyedRoutes {
  static final String SINCE = "'since':'2020-01-01T00:00:00Z'";
  static final String EARLIER = "'since':'2019-01-01T00:00:00Z'";

  /** A path that does not start with a slash is an endpoint's action. */
  enum Route {
    PROJECT("/projects", 201, "{'name':'A'}", "{'name':'B'}"),
    API_KEY("/api-keys", 201, "{'name':'A','allProjects':true}", "{'name':'B','allProjects':true}"),
    REPAIR("/repairs", 202, "{" + SINCE + "}", "{" + EARLIER + "}"),
    RECOVER("recover", 202, "{" + SINCE + "}", "{" + SINCE + ",'until':'2021-01-01T00:00:00Z'}"),
    REPLAY("replay", 202, "{" + SINCE + "}", "{" + SINCE + ",'includeDelivered':true}"),
    TEST("test", 202, "", null);

    final String path;
    final int status;
    final String body;
    final String otherBody;

    Route(String path, int status, String body, String otherBody) {
      this.path = path;
      this.status = status;
      this.body = body;
      this.otherBody = otherBody;
    }
  }

  static Rig rig;
  @AutoClose final Receiver receiver = Receiver.tls();
  final Tenant tenant = rig.tenant();
  final String endpoint = endpointOf(tenant);
  final String key = "!" + UUID.randomUUID() + "/~";
  final Api keyed = rig.admin.with("Idempotency-Key", key);

  @BeforeAll
  static void startRig() {
    rig = Rig.start();
  }

  @AfterAll
  static void stopRig() {
    rig.close();
  }

  /** Keeps this test's jobs from running in the next test. */
  @AfterEach
  void letJobsEnd() {
    rig.aws.reset();
    tenant.call("DELETE", "");
    rig.advance(Duration.ofSeconds(2));
  }

  String endpointOf(Tenant owner) {
    return owner.path("/webhook-endpoints/" + owner.endpoint(receiver.url()).text("id") + "/");
  }

  Answer send(Api caller, Route route) {
    return send(caller, route, route.body);
  }

  Answer send(Api caller, Route route, String body) {
    return caller.post((route.path.startsWith("/") ? "" : endpoint) + route.path, json(body));
  }

  static void assertReused(Answer answer) {
    assertProblem(answer, 409, "idempotency_key_reused", "'Idempotency-Key'");
  }
}
