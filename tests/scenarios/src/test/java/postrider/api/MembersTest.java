package postrider.api;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.api.Calls.assertProblem;
import static postrider.api.Calls.assertStoresNothing;
import static postrider.api.Calls.json;
import static postrider.api.Calls.texts;
import static postrider.api.Calls.token;

import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.core.json.Json;
import postrider.testing.Rig;
import postrider.testing.Tenant;

/** A member is named in a body, where a subject arrives whole. */
class MembersTest {
  @AutoClose static final Rig rig = Rig.start();
  final Tenant tenant = rig.tenant();

  @ParameterizedTest
  @ValueSource(strings = {"alice?x", "?", "..", "a+b %41#|", "Ren\uFFFD", "remove"})
  void theSubjectInTheBodyAndNobodyElseIsAddedAndRemoved(String subject) {
    Json body = Json.object().put("subject", subject);
    Tenant developer = tenant.as(token(rig.admin, subject));

    assertThat(tenant.post("/members", body).status()).isEqualTo(204);
    String members = tenant.get("/members").body();
    assertThat(tenant.post("/members", body).status()).isEqualTo(204);

    assertThat(tenant.get("/members").body()).isEqualTo(members);
    assertThat(subjects()).containsExactly(subject);
    assertThat(developer.get("").status()).isEqualTo(200);

    tenant.post("/members", Json.object().put("subject", "alice")).ok();
    for (int times = 0; times < 2; times++) {
      assertThat(tenant.post("/members/remove", body).status()).isEqualTo(204);
    }

    assertThat(subjects()).containsExactly("alice");
    assertThat(developer.get("").status()).isEqualTo(404);
  }

  @Test
  void aCallThatExpectsANewMemberChangesNoRole() {
    for (int times = 0; times < 2; times++) {
      tenant.post("/members", json("{'subject':'ann','role':'viewer','expect':'new'}")).ok();
    }

    for (String role : List.of("'editor'", "null")) {
      String body = json("{'subject':'ann','role':" + role + ",'expect':'new'}");
      assertProblem(
          assertStoresNothing(rig, () -> tenant.post("/members", body)),
          409,
          "already_a_member",
          "viewer");
    }
  }

  @Test
  void aCallThatExpectsAnExistingMemberAddsNobody() {
    String body = json("{'subject':'ann','role':'viewer','expect':'existing'}");
    assertProblem(
        assertStoresNothing(rig, () -> tenant.post("/members", body)),
        409,
        "not_a_member",
        "Add it");

    tenant.post("/members", json("{'subject':'ann'}")).ok();
    tenant.post("/members", body).ok();
    tenant.post("/members", json("{'subject':'ann','expect':'existing'}")).ok();
    assertThat(texts(tenant.all("/members"), "role")).containsExactly("viewer");
  }

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '`',
      value = {
        "{}",
        "{'subject':''}",
        "{'subject':7}",
        "{'subject':'a/b'}",
        "{'subject':'\\ud800'}"
      })
  void aBadSubjectIsNamed(String body) {
    for (String path : List.of("/members", "/members/remove")) {
      assertProblem(
          assertStoresNothing(rig, () -> tenant.post(path, json(body))),
          400,
          "invalid_request",
          "'subject'");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"PUT", "DELETE"})
  void aPathNamesNoMember(String method) {
    tenant.post("/members", json("{'subject':'bob'}")).ok();

    for (String subject : List.of("alice", "alice%3Fx", "bob", "bob%3Fx")) {
      assertThat(
              assertStoresNothing(rig, () -> tenant.call(method, "/members/" + subject)).status())
          .isEqualTo(404);
    }
  }

  @Test
  void theLocalGatewayCutsAPathAsApiGatewayDoes() {
    assertThat(tenant.get("/members%3Fx/more").body())
        .isEqualTo(tenant.get("/members").ok().body());
  }

  private List<String> subjects() {
    return texts(tenant.all("/members"), "subject");
  }
}
