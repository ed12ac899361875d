package postrider.api;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.api.Calls.assertProblem;
import static postrider.api.Calls.assertStoresNothing;
import static postrider.api.Calls.json;
import static postrider.api.Calls.texts;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import postrider.client.Answer;
import postrider.client.Api;
import postrider.core.Times;
import postrider.core.json.Json;
import postrider.testing.Hook;
import postrider.testing.Logs;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.Tenant;

/** Scopes, roles and portal links over time. {@link EveryRouteTest} checks what each may call. */
class AccessTest {
  @AutoClose static final Rig rig = Rig.start();
  final Tenant tenant = rig.tenant();

  @Test
  void aBackendThatPublishesAndProvisionsOnboardsATenantAndHandsItAPortal() throws IOException {
    Api backend = Calls.keyWith(rig.admin, null, "publish provision");
    Tenant acme = Tenant.create(backend);
    Answer link = acme.post("/portal-links", json("{'subject':'ann@acme.test'}")).ok();
    Tenant customer = acme.as(link.text("token"));
    try (var receiver = Receiver.tls();
        var logs = new Logs()) {
      Hook hook = Hook.create(customer, receiver);
      acme.publish();
      rig.settle();
      assertThat(hook.states()).containsExactly("delivered 1");
      assertThat(logs.of("audit"))
          .map(line -> line.text("who"))
          .containsExactly("portal:ann@acme.test");
    }
    assertThat(link.text("consoleUrl")).endsWith("/console#token=" + link.text("token"));
    assertThat(texts(customer.api().get("/projects").items(), "id")).containsExactly(acme.id());
    assertThat(acme.all("/members")).isEmpty();
    assertProblem(
        customer.api().get("/webhook-endpoints?health=failing"),
        403,
        "forbidden",
        "needs the admin key, or an API key with the scope 'read' in all projects");
    assertProblem(acme.call("DELETE", ""), 403, "forbidden", "the scope 'erase'");
  }

  @Test
  void aKeyShowsItsRightsAndEndsWhenItExpires() {
    Instant end = rig.clock.instant().plusSeconds(100);
    Answer made =
        rig.admin
            .post(
                "/api-keys",
                Json.object()
                    .put("name", "K")
                    .put("projectId", tenant.id())
                    .put("scopes", List.of("ERASE", "read", "read"))
                    .put("expiresAt", end))
            .ok();
    Answer listed = rig.admin.get("/api-keys").items().get(0);
    assertThat(listed.object("scopes").body()).isEqualTo(json("['read','erase']"));
    assertThat(Instant.parse(listed.text("expiresAt"))).isEqualTo(end);
    assertThat(made.text("key")).startsWith(listed.text("keyPrefix") + "_");

    assertThat(tenant.as(made.text("key")).get("").status()).isEqualTo(200);
    rig.clock.advanceTo(end);
    assertProblem(tenant.as(made.text("key")).get(""), 401, "unauthorized", "expired");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "'scopes':[] | must not be empty",
        "'scopes':['admin'] | publish, read, manage, provision, erase",
        "'scopes':'read' | a list",
        "'expiresAt':'2020-01-01T00:00:00Z' | in the future"
      })
  void invalidScopeCombinationsAreRefused(String field, String cause) {
    assertProblem(
        assertStoresNothing(
            rig,
            () ->
                rig.admin.post("/api-keys", json("{'name':'K','allProjects':true," + field + "}"))),
        400,
        "invalid_request",
        cause);
  }

  @Test
  void anIdempotencyKeyDoesNotGiveBackAKeyWithOtherScopes() {
    Api keyed = rig.admin.with("Idempotency-Key", "k");
    keyed.post("/api-keys", json("{'name':'K','allProjects':true,'scopes':['erase']}")).ok();
    assertThat(keyed.post("/api-keys", json("{'name':'K','allProjects':true}")).status())
        .isEqualTo(409);
  }

  @Test
  void nothingThatAKeyMintsOutlastsIt() {
    Instant end = rig.clock.instant().plusSeconds(100);
    Api key =
        rig.admin.as(
            rig.admin
                .post(
                    "/api-keys",
                    Json.object()
                        .put("name", "K")
                        .put("allProjects", true)
                        .put("scopes", List.of("provision"))
                        .put("expiresAt", end))
                .text("key"));
    List<Answer> minted =
        Stream.of("/developer-tokens", tenant.path("/portal-links"))
            .map(path -> key.post(path, json("{'subject':'s','expiresInSeconds':86400}")).ok())
            .toList();
    assertThat(minted).allMatch(token -> !Instant.parse(token.text("expiresAt")).isAfter(end));
    assertThat(minted)
        .allMatch(token -> key.as(token.text("token")).get("/projects").status() == 200);
    rig.clock.advanceTo(end);
    assertThat(minted)
        .allMatch(token -> key.as(token.text("token")).get("/projects").status() == 401);
  }

  @Test
  void revokingEndsTheProjectsLinksSoFarAndNoOthers() {
    Api before = Calls.link(tenant, "editor");
    Api others = Calls.link(rig.tenant(), "editor");
    tenant.post("/portal-links/revoke", "").ok();
    assertProblem(before.get("/event-types"), 401, "unauthorized", "revoked");
    assertThat(List.of(others, Calls.link(tenant, "viewer")))
        .allMatch(link -> link.get("/projects").items().size() == 1);
  }

  @Test
  void aPortalLinkGivesNoAccessToARecreatedProjectOrItsSubjectsMemberships() {
    Api link = Calls.link(tenant, "editor");
    Tenant other = rig.tenant();
    other.post("/members", json("{'subject':'guest'}")).ok();
    assertThat(link.get(other.path("")).status()).isEqualTo(404);

    tenant.call("DELETE", "").ok();
    IntStream.range(0, 4).forEach(i -> rig.advance(Times.SETTLING));
    rig.admin.post("/projects", Json.object().put("id", tenant.id()).put("name", "New")).ok();
    assertThat(link.get(tenant.path("")).status()).isEqualTo(401);
  }

  @Test
  void aRoleChangesAtOnceAndOnlyWhenItIsGiven() {
    Tenant ann = tenant.as(Calls.member(tenant, "ann"));
    String added = tenant.all("/members").get(0).text("createdAt");
    tenant.post("/members", json("{'subject':'ann','role':'Viewer'}")).ok();
    tenant.post("/members", json("{'subject':'ann'}")).ok();
    assertThat(tenant.all("/members"))
        .map(member -> member.text("role") + member.text("createdAt"))
        .containsExactly("viewer" + added);
    assertProblem(
        ann.withNewKey().post("/webhook-endpoints", Calls.ENDPOINT), 403, "forbidden", "'editor'");

    tenant.post("/members", json("{'subject':'ann','role':'editor'}")).ok();
    assertThat(ann.withNewKey().post("/webhook-endpoints", Calls.ENDPOINT).status()).isEqualTo(201);
  }
}
