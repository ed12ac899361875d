package postrider.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.FilePayload;
import com.nimbusds.jwt.JWTClaimsSet;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import postrider.core.json.Json;
import postrider.testing.Issuer;
import postrider.testing.Logo;
import postrider.testing.Program;
import postrider.testing.Tenant;

/** The console as part of somebody else's product. */
class EmbeddingJourneysTest extends BrowserTestBase {
  static final Path EXAMPLE = Path.of(System.getProperty("postrider.home"), "examples/portal");

  @AfterEach
  void resetPortal() {
    if (page != null) {
      setPortal(Json.object());
    }
  }

  @Test
  void theAdminSetsTheBrandingWhichEvenARefusedLinkShows() {
    enterAsAdmin();
    link("Portal").click();
    field("Name").fill(HOSTILE);
    field("Colour").fill("#FF0");
    field("Logo").setInputFiles(new FilePayload("logo.png", "image/png", new byte[9]));
    button("Save").click();
    assertShows("“Logo” must be a PNG file");
    field("Logo").setInputFiles(new FilePayload("logo.png", "image/png", Logo.png(0xe8590c)));
    button("Save").click();
    assertThat(screen.locator(".brand")).hasText(HOSTILE);
    assertThat(button("Save")).hasCSS("background-color", "rgb(255, 255, 0)");
    assertThat(button("Save")).hasCSS("color", "oklch(0 0 0)");

    rig.clock.advance(Duration.ofSeconds(11));
    expectedErrors.add("401");
    use(page.context().newPage());
    page.navigate(origin + "console#token=damaged");
    assertThat(page).hasTitle("This link does not work · " + HOSTILE);
    assertThat(screen.locator(".brand img")).hasJSProperty("naturalWidth", 32);
    assertThat(screen).not().containsText("Postrider");
  }

  @Test
  void theExamplePageFramesThePortalOnceItsOriginIsAllowedAndRenewsItsLink() throws IOException {
    String key =
        rig.admin
            .post(
                "/api-keys",
                Json.object()
                    .put("name", "App")
                    .put("projectId", tenant.id())
                    .put("scopes", List.of("provision")))
            .text("key");
    var variables =
        Map.of(
            "POSTRIDER_URL",
            origin.replaceFirst("/$", ""),
            "POSTRIDER_PROJECT",
            tenant.id(),
            "POSTRIDER_KEY",
            key,
            "PORT",
            "0");
    try (Program app =
        Program.start(EXAMPLE, variables, List.of(Program.find("node").toString(), "server.mjs"))) {
      String site = app.awaitOutput("Open (\\S+)\\n");
      hosts.add(site + "/");
      expectedErrors.add("frame-ancestors");
      page.waitForConsoleMessage(
          new Page.WaitForConsoleMessageOptions()
              .setPredicate(message -> message.text().contains("frame-ancestors")),
          () -> enter(site));

      setPortal(Json.object().put("name", "Shop").put("origins", List.of(site)));
      page.reload();
      screen = page.frameLocator("iframe").locator("html");
      button("Add endpoint").click();
      field("Name").fill("Billing");
      field("URL").fill(receiver.url());
      button("Create").click();
      String secret = copied("the signing secret");
      confirm();
      button("Send test").click();
      confirm();
      rig.settle();
      assertShows("Delivered");
      assertThat(secret).startsWith(tenant.all("/webhook-endpoints").get(0).text("secretPrefix"));
      assertThat(screen.locator("aside"))
          .hasText(Pattern.compile("^Shop.*JobsEvent typesuser-42$"));

      expectedErrors.add("401");
      link("Endpoints").click();
      link("Billing").click();
      button("Edit").click();
      field("Name").fill("Books");
      page.waitForResponse("**/portal-link", () -> rig.clock.advance(Duration.ofHours(2)));
      page.waitForCondition(() -> requests.stream().filter("GET /me"::equals).count() == 2);
      confirm();
      header("Books").waitFor();
    }
  }

  @Test
  void itWorksWhereItIsDeniedStorageAsAFrameCanBe() {
    page.addInitScript(
        "Object.defineProperty(window, 'sessionStorage', { get() { throw new DOMException('', 'SecurityError'); } })");
    enter(portalLink("editor"));

    link("Endpoints").click();

    assertShows("No endpoints yet");
  }

  @Test
  void anIssuersTokenOpensTheProjectsOfItsSubjectWithTheirRoles() {
    Tenant watched = rig.tenant();
    watched.call("PATCH", "", Json.object().put("name", "Watched")).ok();
    watched.post("/members", Json.object().put("subject", "auth0|zoë").put("role", "viewer")).ok();
    tenant.post("/members", Json.object().put("subject", "auth0|zoë")).ok();
    var claims =
        new JWTClaimsSet.Builder()
            .issuer(issuer.url)
            .audience("hooks")
            .subject("auth0|zoë")
            .expirationTime(Date.from(rig.clock.instant().plusSeconds(600)));

    enter(origin + "console#token=" + Issuer.signed(Issuer.RSA, claims));
    assertThat(rows()).hasCount(2);
    assertThat(screen.locator(".who")).containsText("auth0|zoë");
    link("Watched").click();
    assertShows("No endpoints yet");
    assertThat(button("Add endpoint")).hasCount(0);

    link("Projects").click();
    link("Tenant").click();
    button("Add endpoint").click();
    field("Name").fill("Billing");
    field("URL").fill(receiver.url());
    expectedErrors.add("403");
    tenant.post("/members", Json.object().put("subject", "auth0|zoë").put("role", "viewer")).ok();
    button("Create").click();
    assertShows("You are not allowed to do this.");
    assertThat(screen.textContent()).doesNotContainIgnoringCase("admin");
    button("Cancel").click();
    assertThat(button("Add endpoint")).hasCount(0);
  }
}
