package postrider.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Route;
import com.nimbusds.jwt.JWTClaimsSet;
import java.util.Date;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.core.json.Json;
import postrider.testing.Issuer;

/** Access that ends stays ended, and nobody gains any by accident. */
class AccessJourneysTest extends BrowserTestBase {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLinkDoesNotWorkAfterItsSignOut(boolean portal) {
    tenant.post("/members", Json.object().put("subject", member())).ok();
    String link = portal ? portalLink("editor") : consoleUrl(member());
    enter(link);
    header("Overview").waitFor();
    expectedErrors.add("401");

    button("Sign out").click();
    header("You have signed out").waitFor();

    use(page.context().newPage());
    enter(link);
    header("Your link has been withdrawn").waitFor();
  }

  @Test
  void aSignOutThatFailsSaysSoAndCanBeRepeated() {
    String link = portalLink("editor");
    enter(link);
    expectedErrors.addAll(List.of("ERR_FAILED", "401"));
    intercept("POST", "**/logout", Route::abort);

    button("Sign out").click();
    assertShows("Your link may still work, so sign out again.");
    button("Sign out").click();

    header("You have signed out").waitFor();
    assertThat(rig.anyone.as(link.split("#token=", 2)[1]).get("/me").status()).isEqualTo(401);
  }

  @Test
  void anIssuersTokenIsForgotten() {
    var claims =
        new JWTClaimsSet.Builder()
            .issuer(issuer.url)
            .audience("hooks")
            .subject(member())
            .expirationTime(Date.from(rig.clock.instant().plusSeconds(600)));
    enter(origin + "console#token=" + Issuer.signed(Issuer.RSA, claims));

    button("Sign out").click();

    header("You have signed out").waitFor();
    assertThat(requests).doesNotContain("POST /logout");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRevokedLinksTabDoesNotComeBackAsTheAdministratorBesideIt(boolean hasStorage) {
    enterAsAdmin();
    use(page.context().newPage());
    if (!hasStorage) {
      page.addInitScript(
          "Object.defineProperty(window, 'sessionStorage', { get() { throw new DOMException('', 'SecurityError'); } })");
    }
    enter(portalLink("viewer"));
    header("Overview").waitFor();
    expectedErrors.add("401");
    tenant.call("POST", "/portal-links/revoke").ok();
    // As when its user returns to the tab, which then reads again.
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))");
    header("Your link has been withdrawn").waitFor();

    page.reload();

    header(hasStorage ? "Your link has been withdrawn" : "You are not signed in here").waitFor();
    use(page.context().newPage());
    open("/endpoints");
    assertThat(screen.locator(".who")).containsText("Administrator");
  }

  @Test
  void addingAMemberChangesNoRoleAndChangingARoleAddsNoMember() {
    tenant.post("/members", Json.object().put("subject", "vera").put("role", "viewer")).ok();
    enterAsAdmin();
    open("/members");
    expectedErrors.add("409");

    button("Add member").click();
    field("Subject").fill("vera");
    button("Add").click();
    assertShows("A member with this “Subject” exists already, with the role viewer.");
    assertThat(tenant.all("/members").get(0).text("role")).isEqualTo("viewer");
    page.reload();

    button("Role…").click();
    tenant.post("/members/remove", Json.object().put("subject", "vera")).ok();
    button("Save").click();
    assertShows("not a member, so nothing was changed");
    assertThat(tenant.all("/members")).isEmpty();
  }
}
