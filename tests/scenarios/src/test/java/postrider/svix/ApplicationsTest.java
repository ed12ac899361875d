package postrider.svix;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import postrider.api.Calls;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.testing.SvixApi;

class ApplicationsTest extends WithApplication {
  @Test
  void aUidIsTheProjectsIdAndALaterOneASecondName() {
    String uid = "org.with.dots-" + "x".repeat(242);
    assertThat(svix.post("/app", "{'name':'N','uid':'" + uid + "'}").ok().text("id"))
        .isEqualTo(uid);
    assertThat(rig.admin.get("/projects/" + uid).text("name")).isEqualTo("N");
    assertThat(svix.get(app).optional("uid")).isNull();
    assertThat(svix.send("PATCH", app, "{'uid':'" + uid + "'}").status()).isEqualTo(409);

    svix.send("PATCH", app, "{'uid':'one'}").ok();
    assertThat(rig.admin.post("/projects", Calls.json("{'id':'one','name':'N'}")).status())
        .isEqualTo(409);
    svix.send("PUT", "/app/one", "{'name':'N','uid':'two'}").ok();
    assertThat(svix.get("/app/one").status()).isEqualTo(404);
    assertThat(svix.post("/app?get_if_exists=true", "{'name':'Other','uid':'two'}").toString())
        .startsWith("200")
        .contains(tenant.id());
    assertThat(svix.all("/app?limit=1", "id")).containsOnlyOnce(tenant.id()).doesNotContain("two");

    svix.send("DELETE", "/app/two", "").ok();
    assertThat(svix.get("/app/two").status()).isEqualTo(404);
    IntStream.range(0, 5).forEach(i -> rig.advance(Duration.ofMinutes(1)));
    assertThat(svix.post("/app", "{'name':'N','uid':'two'}").ok().text("id")).isEqualTo("two");
  }

  @Test
  void ofCallsThatRaceToGetOrCreateOneCreates() {
    assertThat(
            Calls.race(
                    i ->
                        svix.withKey("auto_" + i)
                            .post("/app?get_if_exists=true", "{'name':'N','uid':'raced'}"))
                .stream()
                .map(Answer::status))
        .containsOnly(200, 201)
        .containsOnlyOnce(201);
  }

  @Test
  void aKeyOfOneProjectCannotTakeANameFromTheOthers() {
    SvixApi own =
        svix.as(
            rig.admin
                .post(
                    "/api-keys",
                    Json.object()
                        .put("name", "K")
                        .put("projectId", tenant.id())
                        .put("scopes", List.of("provision")))
                .text("key"));
    own.send("PATCH", app, "{'name':'New'}").ok();
    assertThat(own.send("PATCH", app, "{'uid':'wanted'}").status()).isEqualTo(403);
  }

  @Test
  void anEmptyEndpointIdDeletesNoApplication() {
    for (String path : List.of("/", "/endpoint/")) {
      assertThat(Calls.assertStoresNothing(rig, () -> svix.send("DELETE", app + path, "")).status())
          .isBetween(404, 422);
    }
  }

  @Test
  void aServersUrlMayEndWithASlash() {
    assertThat(rig.admin.get("/" + SvixApi.ROOT + app).ok().text("id")).isEqualTo(tenant.id());
    assertThat(rig.admin.get("/" + SvixApi.ROOT + "/app/none").text("detail"))
        .contains("No such project");
  }

  @Test
  void anUnsupportedOperationSaysSo() {
    assertThat(svix.get(app + "/integration").toString())
        .startsWith("404")
        .contains("does not have this operation");
  }

  @Test
  void anEventTypeIsInTheCatalogUntilItIsArchived() {
    String schemas = "{'1':{'type':'string'},'2':{'type':'object','examples':[{'n':1}]}}";
    String body = "{'name':'orders/paid','description':'D','schemas':" + schemas + "}";
    assertThat(svix.post("/event-type", body).ok().object("schemas").body())
        .isEqualTo(Calls.json(schemas));
    assertThat(svix.post("/event-type", body).text("code")).isEqualTo("event_type_exists");
    assertThat(rig.admin.get("/event-types/orders/paid").object("example").number("n"))
        .isEqualTo(1);
    svix.post(endpoint("") + "/send-example", "{'eventType':'orders/paid'}").ok();
    rig.settle();
    assertThat(receiver.requests().get(0).body()).isEqualTo("{\"n\":1}");

    svix.send("DELETE", "/event-type/orders/paid", "").ok();
    assertThat(rig.admin.get("/event-types").items()).isEmpty();
    assertThat(svix.all("/event-type?limit=1", "name")).isEmpty();
    assertThat(svix.all("/event-type?include_archived=true", "archived")).containsExactly("true");
    var customer = new SvixApi(Calls.link(tenant, "editor"));
    assertThat(customer.all("/event-type?include_archived=true", "name")).isEmpty();
    assertThat(customer.get("/event-type/orders/paid").status()).isEqualTo(404);
    assertThat(svix.post("/event-type", body).ok().text("archived")).isEqualTo("false");
    assertInvalid(
        svix.send("PATCH", "/event-type/orders/paid", "{'featureFlags':['beta']}"),
        "featureFlags",
        "whole catalog");
  }

  @Test
  void aUidThatWasGivenUpIsNotHandedToANewTenant() {
    svix.post("/app", "{'name':'Old','uid':'slug'}").ok();
    svix.send("PATCH", "/app/slug", "{'uid':'renamed'}").ok();
    String fresh = "{'name':'New','uid':'slug'}";
    Map.of(
            "/app?get_if_exists=true",
            fresh,
            "/app/slug/msg",
            "{'eventType':'a','payload':{},'application':" + fresh + "}",
            "/auth/app-portal-access/slug",
            "{'application':" + fresh + "}")
        .forEach(
            (path, body) ->
                assertThat(Calls.assertStoresNothing(rig, () -> svix.post(path, body)).toString())
                    .startsWith("409")
                    .contains("another uid now"));
  }
}
