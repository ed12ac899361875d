package postrider.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import postrider.core.json.Json;
import postrider.testing.Authority;
import postrider.testing.Hook;

/**
 * A form loses nothing that was typed, undoes no colleague's change, and names fields by their
 * labels in errors.
 */
class FormsJourneysTest extends BrowserTestBase {
  @Test
  void aStatusButtonAppliesWhatIsTypedAndALinkLeavesItAlone() {
    enterAsMember();
    open("/deliveries?since=2020-01-01T00:00:30Z");
    assertThat(field("From")).hasValue("2020-01-01T01:00");
    field("Event type").fill("order.made");

    button("Failed").click();

    assertThat(page).hasURL(Pattern.compile("00%3A30Z&eventType=order.made&status=failed$"));
    assertThat(field("Event type")).hasValue("order.made");

    field("Event id").fill("half-typ");
    link("Without “order.made”").click();
    assertThat(field("Event type")).hasValue("");
    assertThat(field("Event id")).hasValue("half-typ");
  }

  @Test
  void aYearOfFiveDigitsIsRefusedAtItsField() {
    String id = endpoint("Billing", Json.object()).text("id");
    enterAsMember();
    for (String button : List.of("Filter", "Failed")) {
      field("From").fill("20266-01-01T00:00");
      button(button).click();
      assertThat(field("From")).isFocused();
    }

    open("/endpoints/" + id);
    button("Recover…").click();
    field("Until").fill("20266-01-01T00:00");
    page.keyboard().press("Escape");
    button("Recover").click();
    assertThat(field("Until")).isFocused();
  }

  @Test
  void aFilledDialogOutlastsEscapeAndBackButNotCancel() {
    enterAsMember();
    link("Endpoints").click();
    button("Add endpoint").click();
    page.keyboard().press("Escape");
    assertThat(dialog()).hasCount(0);

    button("Add endpoint").click();
    field("Name").fill("Billing");
    for (int presses = 0; presses < 3; presses++) {
      page.keyboard().press("Escape");
    }
    assertShows("What you have entered is not saved yet.");
    page.goBack();
    assertShows("Every event on its way");
    assertThat(field("Name")).hasValue("Billing");

    button("Cancel").click();
    assertThat(dialog()).hasCount(0);
  }

  @Test
  void fieldsThatAChoiceHidesComeBackAsTheyWereAndAreNotSentMeanwhile() {
    enterAsMember();
    link("Endpoints").click();
    button("Add endpoint").click();
    field("Name").fill("Billing");
    dialog().getByText("More options").click();
    field("Signature scheme").selectOption("body");
    field("Keep response bodies").selectOption("true");
    var typed =
        Map.of(
            "URL", receiver.url(),
            "Extra headers", "X-Key: k",
            "Signature header", "X-Signed",
            "Client id", "ann");
    dialog().getByText("OAuth2 and client certificate").click();
    typed.forEach((label, text) -> field(label).fill(text));

    field("Signature scheme").selectOption("hex");
    field("Kind").selectOption("pull");
    assertThat(field("URL")).hasCount(0);
    field("Kind").selectOption("http");
    field("Signature scheme").selectOption("body");

    typed.forEach((label, text) -> assertThat(field(label)).hasValue(text));
    assertThat(field("Keep response bodies")).hasValue("true");
    field("Kind").selectOption("pull");
    button("Create").click();
    header("Endpoint created").waitFor();
    assertThat(tenant.all("/webhook-endpoints").get(0).body())
        .contains("\"kind\":\"pull\"", "\"headers\":null", "X-Signed");
  }

  @Test
  void aTemplateThatFitsOnlyWithoutItsIndentsCanBeEdited() {
    Json template = Json.object().put("rows", Collections.nCopies(1000, "😀")).put("to", "before");
    Hook hook = Hook.create(tenant, receiver, "template", template);
    enterAsMember();
    open("/endpoints/" + hook.id());
    button("Edit").click();
    String shown = field("Template").inputValue();
    assertThat(shown).hasSizeGreaterThan(8192);

    field("Template").fill(shown.replace("before", "after"));

    assertThat(screen.getByLabel("The body")).containsText("after");
    confirm();
    assertThat(hook.read().object("template").text("to")).isEqualTo("after");
  }

  @Test
  void aColleaguesChangeOfAnotherFieldStandsAndOneOfTheSameFieldIsShownFirst() {
    Hook hook = Hook.create(tenant, receiver);
    tenant.post("/members", Json.object().put("subject", member())).ok();
    enterAsAdmin();
    open("/overview");
    button("Edit").click();
    field("Name").fill("Mine");
    tenant.call("PATCH", "", Json.object().put("alertEmail", "ops@example.com")).ok();
    confirm();
    assertThat(tenant.get("").body()).contains("Mine", "ops@example.com");

    open("/endpoints/" + hook.id());
    assertShows("Circuit breaker");
    button("Edit").click();
    field("Event types").fill("order.*");
    hook.patch(Json.object().put("name", "Theirs").put("eventTypes", List.of("refund.*"))).ok();
    button("Save").click();
    assertShows("somebody has changed “Event types” to “refund.*” meanwhile");
    assertThat(hook.read().body()).contains("refund.*");
    confirm();
    assertThat(hook.read().body()).contains("Theirs", "order.*");

    link("Members").click();
    button("Role…").click();
    tenant.post("/members", Json.object().put("subject", member()).put("role", "viewer")).ok();
    confirm();
    assertThat(tenant.all("/members").get(0).text("role")).isEqualTo("viewer");
  }

  @Test
  void anErrorNamesGroupsAbsentFieldsAndTimesAsTheFormDoes() {
    expectedErrors.add("400");
    Hook hook =
        Hook.create(
            tenant,
            receiver,
            "tls",
            Json.object().put("trustedCa", Authority.ROOT.pem()),
            "signatureScheme",
            "body",
            "signatureHeader",
            "Authorization");
    enterAsAdmin();
    link("API keys").click();
    button("New API key").click();
    field("Name").fill("Late");
    field("For all projects").check();
    field("Expires").fill("2001-01-01T00:00");
    button("Create").click();
    assertThat(dialog().locator("[role=alert]"))
        .containsText(Pattern.compile("“Expires” must be in the future; it is now \\d+ \\w+"));
    button("Cancel").click();

    open("/endpoints/" + hook.id());
    button("Edit").click();
    dialog().getByText("OAuth2 and client certificate").click();
    Map.of("Token URL", "https://issuer.test/", "Client id", "ann", "Client secret", "hush")
        .forEach((label, text) -> field(label).fill(text));
    button("Save").click();
    assertShows(
        "The values in “Certificates” never follow to another server. The new “Token URL” has"
            + " another host or port, so give “Certificates” again, or clear it.");
    assertThat(field("Client certificate")).isFocused();

    field("Your own CA").fill("");
    button("Save").click();
    assertShows(
        "“OAuth2” sets the header Authorization, so “Extra headers” and “signature header” must");
  }

  @Test
  void credentialsThatAColleagueHasRemovedComeBackOnlyAfterAWarning() {
    Json client =
        Json.object().put("tokenUrl", receiver.url()).put("clientId", "a").put("clientSecret", "b");
    Hook hook = Hook.create(tenant, receiver, "oauth2", client);
    enterAsMember();
    open("/endpoints/" + hook.id());
    assertShows("Client credentials");
    button("Edit").click();
    dialog().getByText("OAuth2 and client certificate").click();
    field("Token URL").fill(receiver.url());
    field("Client id").fill("c");
    field("Client secret").fill("d");
    hook.patch("{\"oauth2\":null}").ok();

    button("Save").click();

    assertShows("somebody has removed “OAuth2” meanwhile");
    assertThat(hook.read().body()).contains("\"oauth2\":null");
    confirm();
    assertThat(hook.read().body()).contains("clientSecret");
  }
}
