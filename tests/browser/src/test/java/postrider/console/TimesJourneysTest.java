package postrider.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.core.json.Json;
import postrider.testing.Hook;
import postrider.testing.Tenant;

/** The times on a page are those that it filters and counts by. */
class TimesJourneysTest extends BrowserTestBase {
  private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

  @Test
  void rowsShowTheTimeThatFromAndUntilGoByAndAJobShowsItsPeriod() {
    tenant
        .post(
            "/events", Tenant.event("old", "order.made").put("occurredAt", "2020-05-05T10:00:00Z"))
        .ok();
    rig.settle();
    String accepted = tenant.all("/events").get(0).text("acceptedAt");
    rig.clock.advance(Duration.ofHours(3));
    Hook.create(tenant, receiver, "eventTypes", List.of("other")).act("test");
    Hook hook = Hook.create(tenant, receiver);
    String job = hook.post("replay", Json.object().put("since", accepted)).text("id");
    rig.finishJob(tenant.path("/jobs/" + job));
    enterAsMember();

    for (String list : List.of("Deliveries Queued ", "Events Occurred 5 May 2020")) {
      String[] words = list.split(" ", 2);
      link(words[0]).click();
      header(words[0]).waitFor();
      field("Until").fill(toField(Instant.parse(accepted).plusSeconds(60)));
      page.keyboard().press("Enter");
      page.waitForURL("**until=*");
      assertThat(rows()).hasCount(1);
      assertThat(rows().locator("time")).hasAttribute("datetime", accepted);
      assertThat(rows()).containsText(words[1]);
    }

    String period = "From " + rows().locator("time").textContent() + " until ";
    link("Jobs").click();
    assertShows("1 event queued." + period);
    open("/endpoints/" + hook.id() + "?job=" + job);
    assertShows("Replay finished1 event queued." + period);

    String old = "{\"since\":\"2020-01-01T00:00:00Z\",\"until\":\"2020-02-01T00:00:00Z\"}";
    rig.finishJob(tenant.path("/jobs/" + hook.post("replay", old).text("id")));
    link("Jobs").click();
    assertShows("That period is no longer kept.");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theChartsDaysAreThoseOfTheBrowser(boolean apiKnowsTheZone) {
    LocalDate day = LocalDate.ofInstant(rig.clock.instant(), BERLIN).plusDays(1);
    // It is still the day before in UTC.
    rig.clock.advanceTo(day.atTime(0, 30).atZone(BERLIN).toInstant());
    endpoint("Billing", Json.object());
    tenant.publish();
    rig.settle();
    if (!apiKnowsTheZone) {
      expectedErrors.add("400");
      page.addInitScript(
          "Intl.DateTimeFormat.prototype.resolvedOptions = () => ({ timeZone: 'Europe/New' })");
    }
    enter(portalLink("viewer"));
    button("30 days").click();
    header("Deliveries of the last 30 days").waitFor();

    Locator bars = screen.locator(".chart .u-over");
    bars.hover(new Locator.HoverOptions().setPosition(bars.boundingBox().width - 5, 50));

    String date = day.format(DateTimeFormatter.ofPattern("d MMM", Locale.UK));
    assertThat(screen.locator("figcaption"))
        .containsText(Pattern.compile("From " + date + "\\w?, 00:00:00: 1 delivered"));
  }

  private static String toField(Instant time) {
    return time.atZone(BERLIN).format(DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm"));
  }
}
