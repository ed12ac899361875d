package postrider.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import postrider.core.json.Json;
import postrider.testing.Tenant;

/** Health, the catalog, jobs, deletion and erasure, and who is offered which of them. */
class OperatingJourneysTest extends BrowserTestBase {
  static final String INVOICE =
      """
      {"description": "An invoice was paid.", "example": {"total": 10.50, "lines": [{"sku": "a"}]},
       "schema": {"type": "object", "required": ["total"], "$defs": {"line": {"properties": {"sku": {"type": "string"}}}},
        "properties": {"total": {"type": "number", "description": "With tax."},
         "lines": {"type": "array", "items": {"$ref": "#/$defs/line"}}}}}
      """;

  @Test
  void aKeyThatReadsSeesWhoIsFailingAndCanChangeNothing() {
    tenant.call("PATCH", "", Json.object().put("name", "Troubled Ltd")).ok();
    endpoint("Billing", Json.object());
    failForMinutes();
    String key =
        rig.admin
            .post(
                "/api-keys",
                Json.object()
                    .put("name", "Support")
                    .put("allProjects", true)
                    .put("scopes", List.of("read")))
            .text("key");
    enter(origin + "console");
    field("Key or token").fill(key);
    button("Sign in").click();

    Locator failing = field("Failing now").locator("tr:has-text('Troubled Ltd')");
    assertThat(failing).containsText("FailingHTTP error, since");
    assertThat(screen.locator("main button:not(.id *)")).hasText("Refresh");
    assertThat(link("API keys")).hasCount(0);
    failing.locator("a").click();
    assertShows("Every attempt since then has failed.");
    link("Overview").click();
    assertShows("Endpoints: 1 of 1 needs attention");
    assertThat(screen.locator(".figures")).hasText("Delivered 0Pending 1Failed 0");
    assertThat(screen.locator(".chart canvas")).isVisible();

    receiver.answers(204);
    tenant.publish();
    rig.settle();
    assertShows("No endpoint is failing");
  }

  @Test
  void aViewerIsOfferedNothingThatWouldBeRefused() {
    String id = endpoint("Billing", Json.object()).text("id");
    String event = tenant.publish().text("id");
    failForGood();
    String delivery = tenant.delivery().text("id");
    endpoint("Latecomer", Json.object());
    String path = "/webhook-endpoints/" + id;
    tenant.withNewKey().post(path + "/rotate-secret", "").ok();
    tenant.call("PATCH", path, Json.object().put("muted", true)).ok();
    tenant.post(path + "/recover", Json.object().put("since", Instant.EPOCH)).ok();
    tenant.post("/members", Json.object().put("subject", "vera").put("role", "viewer")).ok();

    for (String url : List.of(portalLink("viewer"), consoleUrl("vera"))) {
      enter(url);
      header("Overview").waitFor();
      for (String[] visit :
          new String[][] {
            {"/overview", "Recovery running"},
            {"/deliveries", "8 attempts"},
            {"/deliveries/" + delivery, "Payload"},
            {"/events/" + event, "Where it did not go"},
            {"/endpoints", "Latecomer"},
            {"/endpoints/" + id, "8 failed"},
            {"/jobs", "so far"},
            {"/members", "No such page"}
          }) {
        open(visit[0]);
        assertShows(visit[1]);
        assertThat(screen.locator("main button:not(.switch *)").allTextContents())
            .as(visit[0])
            .isSubsetOf("Refresh", "Filter", "Copy", "Verifier code");
      }
    }
  }

  @Test
  void aTypeIsLookedUpTickedAndSentAsAnExample() {
    put("/event-types/invoice/paid", INVOICE);
    put(
        "/event-types/order.made",
        Json.object().put("description", HOSTILE).put("deprecated", true));
    enter(portalLink("editor"));
    link("Event types").click();
    assertShows("order.made Deprecated" + HOSTILE);
    field("Find an event type").fill("WAS PAID");
    page.keyboard().press("Enter");
    assertThat(rows()).hasCount(1);
    link("invoice/paid").click();
    assertThat(rows())
        .hasText(new String[] {"totalnumberRequiredWith tax.", "linesarray", "lines[].skustring"});
    assertThat(field("The example")).containsText("\"total\": 10.50");

    link("Endpoints").click();
    button("Add endpoint").click();
    field("Name").fill("Billing");
    field("URL").fill(receiver.url());
    field("Event types").fill("invoice.payed");
    assertShows("Nothing in the catalog matches invoice.payed.");
    field("Event types").fill("order.*");
    assertThat(screen.getByLabel("order.made")).isChecked();
    screen.getByLabel("invoice/paid").check();
    button("Create").click();
    header("Endpoint created").waitFor();
    confirm();
    assertShows("Event typesorder.*, invoice/paid");

    button("Send test").click();
    field("What to send").selectOption("invoice/paid");
    assertThat(field("Example data")).containsText("10.50");
    confirm();
    rig.settle();
    assertShows("Delivered");
    assertThat(receiver.requests())
        .singleElement()
        .matches(request -> request.body().contains("\"total\": 10.50"));
  }

  @Test
  void anEndpointIsMutedUnmutedAndDeleted() {
    String id = endpoint("Billing", Json.object()).text("id");
    enterAsMember();
    open("/endpoints/" + id);

    button("Mute…").click();
    confirm();
    tenant.publish();
    button("Unmute").click();
    button("Mute…").waitFor();
    tenant.publish();

    expectedErrors.add("404");
    button("Delete…").click();
    confirm();
    assertShows("No endpoints yet");
    rig.settle();
    link("Deliveries").click();
    assertThat(rows()).containsText("Endpoint deleted");
    link("invoice.paid").click();
    assertShows("there is nowhere to send it");
    assertThat(button("Retry")).hasCount(0);
    assertThat(receiver.requests()).isEmpty();
  }

  @Test
  void aResourcesEventsAreErasedAndAJobIsCancelled() {
    String endpoint = "/webhook-endpoints/" + endpoint("Billing", Json.object()).text("id");
    for (String id : List.of("one", "two")) {
      tenant
          .post(
              "/events",
              Tenant.event(id, "user.made")
                  .put("resource", Json.object().put("type", "user").put("id", "ann@x.test")))
          .ok();
    }
    String job =
        "/jobs/"
            + tenant
                .post(endpoint + "/recover", Json.object().put("since", Instant.EPOCH))
                .text("id");
    enterAsAdmin();
    open("/events");
    rows().first().locator("a").click();

    button("Erase…").click();
    dialog().getByLabel("Also erase").check();
    confirm();
    assertThat(screen.locator(".title")).hasText("user.madeErased");
    page.goBack();
    link("Jobs").click();
    assertShows("ErasureRunning");
    button("Cancel job").click();
    assertShows("BillingCancelled");
    assertThat(tenant.get(job).text("cancelled")).isEqualTo("true");

    rig.advance(Duration.ofSeconds(5));
    link("Events").click();
    assertThat(rows()).containsText(new String[] {"Erased", "Erased"});
    assertThat(screen).not().containsText("ann@x.test");
  }

  @Test
  void theAdminGivesOutScopesRolesAndLinks() {
    tenant.post("/members", Json.object().put("subject", "bob")).ok();
    enterAsAdmin();
    link("API keys").click();
    button("New API key").click();
    field("Name").fill("Auditor");
    field("For all projects").check();
    dialog().locator("[name=publish]").uncheck();
    dialog().locator("[name=read]").check();
    field("Expires").fill("2099-01-01T01:00");
    button("Create").click();
    String key = copied("the key");
    confirm();
    assertThat(rows().first())
        .containsText("Auditor" + key.substring(0, 20) + "…All projectsreadExpires 1 Jan 2099");
    assertThat(rig.admin.get("/api-keys").items().get(0).text("expiresAt"))
        .isEqualTo("2099-01-01T00:00:00.000Z");

    open("/members");
    button("Role…").click();
    field("Role").selectOption("viewer");
    confirm();
    assertShows("bobViewer");

    button("New link…").click();
    field("For whom").fill("carol");
    field("Role").selectOption("viewer");
    button("Create").click();
    Tenant portalUser = tenant.as(copied("the link").split("#token=", 2)[1]);
    confirm();
    assertThat(portalUser.get("/me").body()).contains("[\"read\"]");
    button("Revoke all…").click();
    confirm();
    assertThat(portalUser.get("").status()).isEqualTo(401);

    link("Overview").click();
    button("Edit").click();
    field("Alert address").fill("ops@x.test");
    confirm();
    assertShows("Alert addressops@x.test");
  }
}
