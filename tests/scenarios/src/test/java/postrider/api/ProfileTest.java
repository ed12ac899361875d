package postrider.api;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.api.Calls.assertProblem;
import static postrider.api.Calls.assertStoresNothing;
import static postrider.api.Calls.json;
import static postrider.api.Calls.send;
import static postrider.api.Calls.texts;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import postrider.client.Answer;
import postrider.client.Api;
import postrider.core.json.Json;
import postrider.testing.Rig;
import postrider.testing.Tenant;

/** Changing projects, and finding them. */
class ProfileTest {
  @AutoClose static final Rig rig = Rig.start();

  @BeforeAll
  static void someProjects() {
    Map.of(
            "mueller-1",
            "Müller & Söhne",
            "gross",
            "Großhandel İstanbul",
            "acme",
            "Old",
            "acme-2",
            "ACME Europe")
        .entrySet()
        .stream()
        .sorted(Map.Entry.comparingByKey())
        .forEach(
            one ->
                rig.admin
                    .post(
                        "/projects",
                        Json.object().put("id", one.getKey()).put("name", one.getValue()))
                    .ok());
  }

  @Test
  void aChangeTouchesOnlyWhatItNamesAndNullRemoves() {
    var tenant =
        new Tenant(
            rig.admin,
            rig.admin
                .post(
                    "/projects",
                    json("{'name':'T','metadata':{'plan':'pro'},'alertEmail':' Ops@t.test '}"))
                .ok()
                .text("id"));
    Answer changed = tenant.call("PATCH", "", json("{'name':'U'}")).ok();
    assertThat(tenant.get("").body())
        .isEqualTo(changed.body())
        .contains(json("'name':'U','metadata':{'plan':'pro'},'alertEmail':'Ops@t.test'"));
    tenant.call("PATCH", "", json("{'metadata':null,'alertEmail':null}")).ok();
    assertThat(tenant.get("").body()).contains(json("'name':'U','metadata':{},'alertEmail':null"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "{'name':null} | 'name'",
        "{'metadata':{'a':1}} | 'metadata.a'",
        "{'metadata':{'':'a'}} | 'metadata'",
        "{'alertEmail':'a@b.test, c@d.test'} | 'alertEmail'",
        "{'alertEmail':'a@b.test\\nBcc: c@d.test'} | 'alertEmail'",
        "{'alertEmail':'Ops <a@b.test>'} | 'alertEmail'"
      })
  void aBadChangeIsRefusedByItsField(String body, String field) {
    assertProblem(
        assertStoresNothing(rig, () -> send(rig.admin, "PATCH", "/projects/acme", json(body))),
        400,
        "invalid_request",
        field);
  }

  @Test
  void metadataHoldsFourKibibytes() {
    Tenant tenant = rig.tenant();
    assertThat(
            tenant
                .call("PATCH", "", json("{'metadata':{'ab':'" + "é".repeat(2047) + "'}}"))
                .status())
        .isEqualTo(200);
    assertProblem(
        tenant.call("PATCH", "", json("{'metadata':{'abc':'" + "é".repeat(2047) + "'}}")),
        400,
        "invalid_request",
        "4097");
  }

  @ParameterizedTest
  @CsvSource({
    "MÜLL, mueller-1",
    "mu\u0308ller, mueller-1",
    "' & ', mueller-1",
    "ler-1, mueller-1",
    "GROSSHANDEL, gross",
    "istanbul, gross",
    "acme, acme acme-2",
    "ACME, acme-2 acme",
    ".*, ''"
  })
  void aSearchMatchesAnyPartIgnoringCaseAndListsAnExactIdFirst(String text, String ids) {
    assertThat(
            String.join(
                " ",
                texts(rig.admin.all("/projects?limit=1&q=" + Calls.encoded(text)).toList(), "id")))
        .isEqualTo(ids);
  }

  @Test
  void aSearchFindsOnlyWhatItsCallerMaySee() {
    var own = new Tenant(rig.admin, "acme-2");
    for (Api caller :
        List.of(
            rig.anyone.as(Calls.member(own, "ann")),
            Calls.link(own, "viewer"),
            Calls.keyWith(rig.admin, own, "read"))) {
      assertThat(texts(caller.get("/projects?q=acme").items(), "id")).containsExactly("acme-2");
      assertThat(caller.get("/projects?q=gross").items()).isEmpty();
    }
  }
}
