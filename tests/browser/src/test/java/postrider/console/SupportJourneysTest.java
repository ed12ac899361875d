package postrider.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Route;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import postrider.core.json.Json;
import postrider.testing.Receiver;

/** Finding out what became of an event, and putting it right. */
class SupportJourneysTest extends BrowserTestBase {
  static final String DATA =
      "{\"invoice\": 4711,\n \"total\":10.50,\"big\":7615917337495251231,\"e\":1e400,\"none\":[ ],"
          + "\"event\":\"Zoë 請求書 😀 \\u00e9 \\\",{ <img src=x onerror=alert(1)>\"}";

  @Test
  void weNeverGotInvoice4711() {
    endpoint(HOSTILE, Json.object().put("captureResponseBody", true));
    String event = tenant.publishData(DATA).text("id");
    failForGood();
    receiver.does(
        Receiver.Behaviour.raw(
            "HTTP/1.1 404 No\r\nContent-Length: " + HOSTILE.length() + "\r\n\r\n" + HOSTILE));
    enterAsMember();

    field("Find an event").fill(" invoice 4711 ");
    page.keyboard().press("Enter");
    link("Search inside payloads").click();
    link("invoice.paid").click();
    header("Where it went").waitFor();
    assertThat(rows()).containsText("FailedHTTP 5008 attempts");
    link(HOSTILE).click();
    assertShows("Failed after 8 attempts");

    retry();
    assertShows("Failed after 9 attempts");
    assertShows("Check that the URL is right and takes a POST.");
    assertThat(field("Response body")).hasText(HOSTILE);

    receiver.answers(204);
    retry();
    assertShows("Delivered after 10 attempts");
    assertThat(button("Retry")).hasCount(0);

    String published = tenant.get("/events/" + event).body();
    assertThat(published).contains(DATA);
    assertThat(page.locator(".payload").textContent()).isEqualTo(published);
    button("Indented").click();
    assertShows("\"total\": 10.50, \"big\": 7615917337495251231, \"e\": 1e400, \"none\": [ ],");
    assertThat(copied("the payload as published")).isEqualTo(published);
  }

  @Test
  void filtersLiveInTheUrlAndAPendingErrorIsAPastOne() {
    String id = endpoint("Billing", Json.object()).text("id");
    receiver.answers(204, 503);
    tenant.publish();
    rig.settle();
    tenant.publish();
    rig.settle();
    enterAsMember();
    assertThat(rows()).hasCount(2);
    assertThat(button("Retry")).hasCount(1);

    button("Pending").click();
    assertThat(rows()).hasCount(1);
    field("Endpoint").selectOption(id);
    page.waitForURL("**/deliveries?status=pending&endpointId=" + id);
    page.reload();

    assertThat(rows()).hasCount(1);
    assertThat(field("Endpoint")).hasValue(id);
    assertShows("Earlier: HTTP 503");
    assertShows("Next attempt");
    button("Failed").click();
    assertShows("No deliveries match");
    page.goBack();
    assertThat(rows()).hasCount(1);

    tenant.call("POST", "/webhook-endpoints/" + id + "/pause").ok();
    button("Refresh").click();
    assertShows("Waiting: endpoint paused");
    assertThat(button("Retry")).hasCount(0);
  }

  @Test
  void aRetryWhoseReplyIsLostIsNotRepeatedAndTheStateIsReadAgain() {
    endpoint("Billing", Json.object());
    tenant.publish();
    failForGood();
    enterAsMember();
    loseNextReply("POST", "**/retry");

    button("Retry").dblclick();

    assertShows("may or may not have taken effect");
    assertThat(rows()).containsText("Pending");
    receiver.answers(204);
    rig.settle();
    assertThat(rows()).containsText("DeliveredHTTP 2049 attempts");
    assertThat(requests).filteredOn(request -> request.startsWith("POST")).hasSize(1);
  }

  @Test
  void anEventIsFoundByIdOrResourceAndSentWhereItDidNotGo() {
    endpoint("Orders", Json.object().put("eventTypes", List.of("order.*")));
    String resource = Json.object().put("type", "invoice").put("id", HOSTILE).toString();
    tenant
        .post(
            "/events",
            "{\"id\":\"e:1\",\"type\":\"a.b\",\"data\":{},\"resource\":" + resource + "}")
        .ok();
    tenant.publish();
    endpoint("Latecomer", Json.object());
    rig.settle();
    enterAsMember();
    link("Events").click();
    assertThat(rows()).hasCount(2);

    for (String id : List.of("e:1", HOSTILE)) {
      search("Event id or resource id", id);
      assertThat(rows()).containsText("a.binvoice " + HOSTILE);
      search("Event id or resource id", "no such id");
      assertShows("No event or resource has exactly this id");
    }
    expectedErrors.add("404");
    link("Try “id” alone").click();
    assertThat(field("Event id or resource id")).hasValue("id");
    search("Event id or resource id", "");
    search("Until", "2001-01-01T00:00");
    link("Without “until 1 Jan 2001, 00:00:00”").click();
    assertThat(rows()).hasCount(2);
    search("Type", "a.b");
    assertThat(rows()).hasCount(1);
    link("a.b").click();

    assertShows("OrdersIts event types left this one out.");
    assertShows("LatecomerIt was created after the event occurred.");
    button("Send now").click();
    confirm();
    rig.advance(Duration.ofSeconds(1));
    assertShows("Latecomer" + receiver.url() + "Delivered");
    assertThat(receiver.requests()).hasSize(1);
  }

  @Test
  void emptyPagesDoNotEndAList() {
    for (int i = 0; i < 10; i++) {
      tenant.post("/events", "{\"type\":\"t" + i + "\",\"data\":{}}").ok();
    }
    enterAsMember();
    page.route(
        url -> url.contains("limit=25"),
        route ->
            route.resume(
                new Route.ResumeOptions()
                    .setUrl(route.request().url().replace("limit=25", "limit=1"))));

    page.navigate(origin + "console#" + tenant.path("/events?q=%22t0%22&inside=on"));
    assertShows("Nothing so far");
    button("Search older").click();

    assertThat(rows()).containsText("t0");
  }

  @Test
  void aFailureOfTheApiIsShownAndCanBeTriedAgain() {
    enterAsMember();
    assertShows("No deliveries yet");
    expectedErrors.add("503");
    rig.aws.fail(request -> true);
    button("Refresh").click();
    assertShows("The service is out of order just now.");
    assertThat(page.locator("[role=alert]")).hasCount(1);

    rig.aws.reset();
    endpoint("Billing", Json.object());
    tenant.publish();
    rig.settle();
    button("Try again").click();

    assertThat(rows()).hasCount(1);
    assertThat(page.locator("[role=alert]")).hasCount(0);
  }

  private void retry() {
    page.waitForResponse("**/retry", () -> button("Retry").click());
    rig.settle();
  }
}
