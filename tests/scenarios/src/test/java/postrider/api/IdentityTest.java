package postrider.api;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.api.Calls.json;

import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import postrider.client.Api;
import postrider.testing.Rig;
import postrider.testing.Tenant;

class IdentityTest {
  @AutoClose static final Rig rig = Rig.start();
  final Tenant tenant = rig.tenant();

  @Test
  void aKeyIsToldItsScopesAndThoseThatTheyImply() {
    String key =
        rig.admin
            .post(
                "/api-keys",
                json("{'name':'Tools','projectId':'" + tenant.id() + "','scopes':['manage']}"))
            .text("key");

    assertThat(rig.anyone.as(key).get("/me").body())
        .isEqualTo(
            json(
                "{'kind':'apiKey','name':'Tools','projectId':'"
                    + tenant.id()
                    + "','allProjects':false,'scopes':['read','manage']}"));
    assertThat(rig.admin.get("/me").body())
        .isEqualTo(
            json(
                "{'kind':'admin','name':null,'projectId':null,'allProjects':true,'scopes':['publish','read','manage','provision','erase']}"));
  }

  @Test
  void aDeveloperHasTheScopesOfTheirRoleInEachProject() {
    Tenant other = rig.tenant();
    tenant.post("/members", json("{'subject':'a:b','role':'viewer'}")).ok();
    other.post("/members", json("{'subject':'a:b'}")).ok();
    String token = Calls.token(rig.admin, "a:b");

    assertThat(tenant.as(token).get("/me").body())
        .isEqualTo(
            json(
                "{'kind':'developer','name':'a:b','projectId':null,'allProjects':false,'scopes':['read']}"));
    assertThat(other.as(token).get("/me").body()).contains(json("['read','manage']"));
  }

  @Test
  void aRefusalSaysWhetherTheCredentialHasEnded() {
    Api revoked = Calls.link(tenant, "viewer");
    assertThat(revoked.get("/me").text("kind")).isEqualTo("portal");
    tenant.call("POST", "/portal-links/revoke").ok();
    assertThat(revoked.get("/me").text("reason")).isEqualTo("revoked");

    rig.clock.advance(Duration.ofHours(2));
    assertThat(revoked.get("/me").text("reason")).isEqualTo("expired");
    assertThat(rig.anyone.as("wrong").get("/me").body()).contains(json("'reason':null"));
  }
}
