package postrider.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Route;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.testing.Tenant;

/** An action takes effect once, despite double clicks, second tabs and lost replies. */
class IdempotencyJourneysTest extends BrowserTestBase {
  @Test
  void twoPeopleWhoSendTheSameEventCauseOneRequest() {
    String event = tenant.publish().text("id");
    endpoint("Billing", Json.object());
    rig.settle();
    enterAsMember();
    open("/events/" + event);
    Page first = page;
    Page second = page.context().newPage();
    use(second);
    enter(portalLink("editor"));
    header("Overview").waitFor();
    open("/events/" + event);
    expectedErrors.add("409");

    int expected = 0;
    for (String label : List.of("Send now", "Send again")) {
      for (Page tab : List.of(first, second)) {
        use(tab);
        button(label).dblclick();
        dialog().waitFor();
      }
      for (Page tab : List.of(first, second)) {
        use(tab);
        confirm();
        rig.advance(Duration.ofSeconds(1));
      }
      assertShows("is sent only once");
      assertThat(receiver.requests()).hasSize(++expected);
    }
  }

  @Test
  void aDeliveredDeliveryIsSentAgainFromItsOwnPage() {
    endpoint("Billing", Json.object());
    tenant.publish();
    rig.settle();
    enterAsMember();
    link("invoice.paid").click();

    button("Send again").click();
    confirm();
    assertShows("It is still being tried.");
    rig.settle();
    assertShows("Delivered after 1 attempt");
    page.goBack();

    assertShows("It was sent again on");
    assertThat(button("Send again")).hasCount(0);
    assertThat(receiver.requests()).hasSize(2);
  }

  @Test
  void creatingAgainAfterALostReplyMakesNothingTwiceAndShowsTheSecret() {
    enterAsAdmin();
    button("New project").click();
    field("Name").fill("Lost and found");
    createAndAssertRetryAfterLostReply("**/projects");
    header("Overview").waitFor();
    List<Answer> created = rig.admin.all("/projects?q=lost").toList();
    assertThat(created).hasSize(1);
    tenant = new Tenant(rig.admin, created.get(0).text("id"));

    button("Add endpoint").click();
    field("Name").fill("Billing");
    field("URL").fill(receiver.url());
    createAndAssertRetryAfterLostReply("**/webhook-endpoints");
    String secret = copied("the signing secret");
    confirm();
    assertThat(tenant.all("/webhook-endpoints"))
        .singleElement()
        .matches(one -> secret.startsWith(one.text("secretPrefix")));

    link("API keys").click();
    button("New API key").click();
    field("Name").fill("Lost key");
    field("Project").fill("lost AND found");
    createAndAssertRetryAfterLostReply("**/api-keys");
    Tenant publisher = tenant.as(copied("the key"));
    assertThat(publisher.publish().status()).isEqualTo(202);
    assertThat(rig.admin.all("/api-keys"))
        .filteredOn(key -> key.text("name").equals("Lost key"))
        .hasSize(1);
  }

  private void createAndAssertRetryAfterLostReply(String glob) {
    loseNextReply("POST", glob);
    button("Create").click();
    assertShows("may or may not have taken effect");
    assertThat(field("Name")).isDisabled();
    assertThat(button("Create")).isFocused();
    page.keyboard().press("Escape");
    assertShows("Close gives that up.");
    button("Create").click();
  }

  @Test
  void aCallThatWasGivenUpIsNotTakenForALaterOne() {
    String id = endpoint("Billing", Json.object()).text("id");
    enterAsMember();
    open("/endpoints/" + id);
    loseNextReply("POST", "**/rotate-secret");
    button("Rotate secret").click();
    button("Make the next secret").click();
    button("Close").click();
    button("Activate…").click();
    confirm();

    button("Rotate secret").click();
    button("Make the next secret").click();

    assertThat(copied("the signing secret"))
        .startsWith(tenant.get("/webhook-endpoints/" + id).text("stagedSecretPrefix"));
  }

  @Test
  void afterALostReplyThePageIsReadAgain() {
    String id = endpoint("Billing", Json.object()).text("id");
    enterAsMember();
    open("/endpoints/" + id);
    loseNextReply("POST", "**/pause");

    button("Pause").click();

    assertShows("Paused: nothing is being sent");
  }

  @Test
  void aDialogStaysUntilItsCallIsAnsweredAndTellsOfAFailure() {
    rig.admin.post("/api-keys", Json.object().put("name", "Doomed").put("allProjects", true)).ok();
    enterAsAdmin();
    link("API keys").click();
    var intercepted = new AtomicReference<Route>();
    intercept("DELETE", "**/api-keys/*", intercepted::set);
    screen.locator("tr:has-text('Doomed') button").click();
    button("Delete").click();
    page.waitForCondition(() -> intercepted.get() != null);

    button("Cancel").click(new Locator.ClickOptions().setForce(true));
    assertDialogSurvivesEscapeAndBack();
    assertShows("cannot be taken back");

    expectedErrors.add("ERR_FAILED");
    intercepted.get().abort();
    assertThat(dialog()).containsText("No answer came.");
    confirm();
    assertThat(rig.admin.get("/api-keys").body()).doesNotContain("Doomed");
  }

  @Test
  void aSecretStaysUntilDoneIsPressed() {
    String id = endpoint("Billing", Json.object()).text("id");
    enterAsMember();
    open("/endpoints/" + id);
    button("Rotate secret").click();
    field("It takes over").selectOption("3600");
    button("Make the next secret").click();
    header("The next secret").waitFor();

    assertDialogSurvivesEscapeAndBack();
    page.evaluate("document.querySelector('dialog').close()");
    assertShows("This is not shown again. Copy it, and then press Done.");
    var asked = new AtomicReference<String>();
    page.onceDialog(
        question -> {
          asked.set(question.type());
          question.dismiss();
        });
    page.evaluate("setTimeout(() => location.reload())");
    page.waitForCondition(() -> asked.get() != null);
    assertThat(asked).hasValue("beforeunload");

    Answer staged = tenant.get("/webhook-endpoints/" + id);
    assertThat(copied("the signing secret")).startsWith(staged.text("stagedSecretPrefix"));
    assertThat(Instant.parse(staged.text("stagedSecretActivatesAt"))).isAfter(rig.clock.instant());
    confirm();
  }

  private void assertDialogSurvivesEscapeAndBack() {
    for (int presses = 0; presses < 3; presses++) {
      page.keyboard().press("Escape");
    }
    page.goBack();
    assertThat(dialog()).isVisible();
  }
}
