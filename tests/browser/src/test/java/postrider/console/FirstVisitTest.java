package postrider.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.microsoft.playwright.CDPSession;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import postrider.core.json.Json;

/** Each of the console's files is a call to the API function. */
class FirstVisitTest extends BrowserTestBase {
  @Test
  void aFirstVisitFetchesFiveFilesAtMostThoughItGoesOnToTheChart() {
    endpoint("Billing", Json.object());
    tenant.publish();
    rig.settle();
    List<String> fetched = watchTheNetwork();

    enterAsMember();
    link("Endpoints").click();
    link("Billing").click();
    page.locator(".chart canvas").first().waitFor();

    assertThat(fetched)
        .filteredOn(url -> url.startsWith(origin + "console"))
        .hasSizeLessThanOrEqualTo(5)
        .extracting(url -> url.substring(url.lastIndexOf('/') + 1))
        .containsOnly("console", "main.css", "main.js", "icon.svg");
  }

  /** Playwright's own list of requests includes those that the browser's cache answers. */
  private List<String> watchTheNetwork() {
    List<String> fetched = new ArrayList<>();
    CDPSession devTools = page.context().newCDPSession(page);
    devTools.on(
        "Network.responseReceived",
        event -> {
          JsonObject response = event.getAsJsonObject("response");
          if (response.get("encodedDataLength").getAsLong() > 0) {
            fetched.add(response.get("url").getAsString());
          }
        });
    devTools.send("Network.enable");
    return fetched;
  }
}
