package postrider.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Route;
import com.microsoft.playwright.options.KeyboardModifier;
import java.time.Duration;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import postrider.core.json.Json;
import postrider.testing.Tenant;

/** Searching, going back, scrolling and the keyboard's focus. */
class NavigationJourneysTest extends BrowserTestBase {
  @Test
  void aProjectIsFoundByItsNameAndItsIdCanBeCopied() {
    String id = rig.admin.post("/projects", Json.object().put("name", "Needle & Söhne")).text("id");
    for (int i = 0; i < 55; i++) {
      rig.tenant();
    }
    enterAsAdmin();

    field("Find a project").fill(" needle & sö ");
    page.keyboard().press("Enter");

    assertThat(rows()).hasCount(1);
    assertThat(copied(id)).isEqualTo(id);
    link("Needle & Söhne").click();
    header("Overview").waitFor();
    page.goBack();
    assertThat(field("Find a project")).hasValue("needle & sö");
  }

  @Test
  void deliveriesAreFoundByPeriodAndByIdAndServiceEventsAreHiddenByDefault() {
    String endpoint = endpoint("Billing", Json.object()).text("id");
    tenant.publish();
    rig.settle();
    String early = tenant.delivery().text("id");
    rig.clock.advance(Duration.ofHours(3));
    tenant.call("POST", "/webhook-endpoints/" + endpoint + "/test").ok();
    rig.settle();
    enterAsMember();
    assertThat(rows()).hasCount(2);

    field("Until")
        .fill(
            rig.clock
                .instant()
                .minusSeconds(5400)
                .atZone(ZoneId.of("Europe/Berlin"))
                .toLocalDateTime()
                .truncatedTo(ChronoUnit.MINUTES)
                .toString());
    button("Filter").click();
    assertThat(rows()).hasText(Pattern.compile("^invoice.paid"));

    field("Find an event").fill(" " + early + " ");
    page.keyboard().press("Enter");
    assertShows("Delivery id" + early);
    page.goBack();
    header("Deliveries").waitFor();

    link("Events").click();
    header("Events").waitFor();
    assertThat(rows()).hasText(Pattern.compile("^invoice.paid"));
    field("Include service events, such as tests and failures").check();
    assertThat(rows()).hasCount(2);
  }

  @Test
  void aLongListKeepsItsRowsAndItsScrollPosition() {
    for (int batch = 0; batch < 2; batch++) {
      tenant
          .post(
              "/events/batch",
              Json.object()
                  .put(
                      "events",
                      IntStream.range(batch * 80, batch * 80 + 80)
                          .mapToObj(i -> Tenant.event("e" + i, "t" + i))
                          .toList()))
          .ok();
    }
    enterAsMember();
    link("Events").click();
    button("Show older").press("Enter");
    assertThat(rows().nth(50).locator("a")).isFocused();

    expectedErrors.add("ERR_FAILED");
    intercept("GET", "**/events?*", Route::abort);
    button("Show older").click();
    assertThat(screen.locator("[role=alert]")).isInViewport();
    assertThat(rows()).hasCount(100);
    button("Try again").click();
    assertThat(rows()).hasCount(150);

    Locator row141 = rows().nth(140).locator("a");
    for (Runnable back : List.<Runnable>of(page::goBack, () -> screen.locator(".back").click())) {
      row141.click();
      header("Where it went").waitFor();
      back.run();
      assertThat(row141).isFocused();
      assertThat(row141).isInViewport();
    }
    page.waitForResponse(reply -> reply.url().contains("cursor="), () -> button("Refresh").click());
    assertThat(button("Refresh")).isEnabled();
    assertThat(rows()).hasCount(150);
  }

  @Test
  void backFindsASearchsResultWithoutSearchingAgain() {
    tenant.publishData("{\"n\":4711}");
    enterAsMember();
    open("/events?q=4711&inside=on");
    link("invoice.paid").click();
    header("Where it went").waitFor();
    requests.clear();

    screen.locator(".back").click();

    assertThat(link("invoice.paid")).isFocused();
    assertThat(field("Words in the payload")).hasValue("4711");
    assertThat(requests).noneMatch(request -> request.endsWith("/events"));
  }

  @Test
  void aRowThatWasRetriedOnItsOwnPageIsNotShownAsFailedAfterBack() {
    endpoint("Billing", Json.object());
    tenant.publish();
    failForGood();
    enterAsMember();
    link("invoice.paid").click();
    assertShows("Failed after");
    button("Retry").click();
    assertShows("It is still being tried.");

    page.goBack();

    assertThat(rows()).containsText("Pending");
  }

  @Test
  void aNewTabIsSignedInUntilEitherSignsOut() {
    enter(portalLink("editor"));
    Page first = page;
    use(
        page.context()
            .waitForPage(
                () ->
                    link("Endpoints")
                        .click(
                            new Locator.ClickOptions()
                                .setModifiers(List.of(KeyboardModifier.CONTROLORMETA)))));
    assertShows("No endpoints yet");

    button("Sign out").click();
    use(first);
    assertShows("You have signed out");

    use(page.context().newPage());
    open("/endpoints");
    assertShows("Open this page again from the application");
    assertThat(field("Key or token")).isHidden();
  }

  @Test
  void anErrorIsInTheFormsWordsAndLeadsToItsField() {
    String id =
        endpoint("Billing", Json.object().put("headers", Json.object().put("X-Key", "k")))
            .text("id");
    expectedErrors.add("400");
    enterAsMember();
    open("/endpoints/" + id);

    button("Recover…").click();
    field("Until").fill("2001-01-01T00:00");
    button("Recover").click();
    assertShows("“From” must not be after “Until”");
    assertThat(field("From")).isFocused();
    button("Cancel").click();
    assertThat(button("Recover…")).isFocused();

    button("Edit").click();
    field("URL").fill("https://elsewhere.test/");
    button("Save").click();
    assertShows("The values in “Extra headers” never follow to another server.");
    assertThat(field("Extra headers")).isFocused();

    field("Requests a second, at most").fill("0");
    screen.getByText("More options").click();
    button("Save").click();
    assertThat(field("Requests a second, at most")).isFocused();
    button("Cancel").click();

    open("/deliveries?since=2030-01-01T00:00:00Z&until=2020-01-01T00:00:00Z");
    assertShows("“From” is after “Until”");
  }

  @Test
  void theFocusStaysInSightAndNearWhereItWas() {
    String id = endpoint("Billing", Json.object()).text("id");
    page.setViewportSize(390, 600);
    enterAsMember();
    open("/endpoints/" + id);

    button("Edit").click();
    screen.getByText("More options").click();
    for (int presses = 0; presses < 7; presses++) {
      page.keyboard().press("Tab");
      assertThat(
              page.evaluate(
                  """
          const { x, y, width, height } = document.activeElement.getBoundingClientRect();
          document.elementFromPoint(x + width / 2, y + height / 2) === document.activeElement
          """))
          .isEqualTo(true);
    }
    confirm();
    assertThat(button("Edit")).isFocused();

    button("Disable…").click();
    confirm();
    assertShows("Disabled on");
    assertThat(screen.locator(".ways")).isFocused();
  }
}
