package postrider.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import postrider.core.json.Json;

class StatisticsJourneysTest extends BrowserTestBase {
  @Test
  void aPeriodBeyondTheRetentionShowsWhatIsKeptAndSaysSo() {
    endpoint("Billing", Json.object());
    tenant.publish();
    rig.settle();
    enter(portalLink("viewer"));
    button("30 days").click();
    header("Deliveries of the last 30 days").waitFor();
    assertThat(screen.locator(".figures")).containsText("Delivered 1");

    // By this clock, 30 days reach as far beyond what is kept as under a retention of 25.
    expectedErrors.add("400");
    page.clock().setFixedTime(rig.clock.millis() - Duration.ofDays(5).toMillis());
    page.reload();

    header("Deliveries as far back as they are kept").waitFor();
    assertThat(screen.locator(".figures")).containsText("Delivered 1");
  }
}
