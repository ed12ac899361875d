package postrider.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.core.json.Json;

/** What the console shows stays accurate. */
class AccuracyJourneysTest extends BrowserTestBase {
  @Test
  void aPayloadIsFoundByThePlainWordHoweverItWasEscaped() {
    tenant.publishData(
        "{\"name\":\"M\\u00fcller\",\"firm\":\"AT\\u0026T\",\"ref\":\"RE\\/1\",\"o\":\"Zoe\\u0308\"}");
    tenant.publishData("{\"path\":\"M\\\\u00fcller\"}");
    enterAsMember();
    link("Events").click();
    field("Look for these words inside payloads").check();

    for (String word : List.of("MÜLLER", "AT&T", "re/1", "Zoë")) {
      search("Words in the payload", word);
      assertThat(rows()).hasCount(1);
      search("Words in the payload", "absent");
      assertShows("No events match");
    }
  }

  @Test
  void anEmptyListNamesItsFiltersAndATypeIsFoundInAnotherCase() {
    endpoint("Billing", Json.object());
    tenant.publishData("{\"n\":4711}");
    rig.settle();
    enterAsMember();

    open("/events?q=4711&inside=on&type=order.paid");
    assertShows("any one of them may be the cause");
    link("Without “order.paid”").click();
    assertThat(rows()).hasCount(1);

    search("Type", "Invoice.Paid");
    assertThat(field("Type")).hasValue("invoice.paid");
    assertThat(rows()).hasCount(1);
    open("/deliveries?eventType=INVOICE.PAID");
    assertThat(field("Event type")).hasValue("invoice.paid");
    assertThat(rows()).hasCount(1);
  }

  @Test
  void aDeliveryShowsTheUrlThatWasUsed() {
    String id = endpoint("Billing", Json.object()).text("id");
    String event = tenant.publish().text("id");
    rig.settle();
    tenant
        .call("PATCH", "/webhook-endpoints/" + id, Json.object().put("url", "https://new.test/"))
        .ok();
    enterAsMember();

    open("/events/" + event);
    assertShows("Billing" + receiver.url() + "Delivered");
    assertThat(screen).not().containsText("new.test");
    link("Billing").click();
    assertShows("Sent to" + receiver.url() + "Its URL nowhttps://new.test/");
  }

  @Test
  void aRemovedMemberLosesTheDataAlsoBehindTheBackButtonAndIsToldWhy() {
    endpoint("Billing", Json.object());
    tenant.publish();
    rig.settle();
    enterAsMember();
    link("invoice.paid").click();
    assertShows("Delivered after");

    expectedErrors.add("404");
    tenant.post("/members/remove", Json.object().put("subject", member())).ok();
    button("Refresh").click();

    assertShows("No access to this project");
    page.goBack();
    assertShows("You have been removed from it");
    assertThat(screen).not().containsText("invoice.paid");
  }

  @Test
  void aLinkThatDoesNotWorkSaysWhyAndAsksForNoToken() {
    expectedErrors.add("401");
    String link = portalLink("editor");
    enter(link.substring(0, link.length() - 9));
    assertLinkRefused("This link does not work");
    page.reload();
    assertLinkRefused("This link does not work");

    tenant.call("POST", "/portal-links/revoke").ok();
    page.navigate(link);
    assertLinkRefused("Your link has been withdrawn");

    rig.clock.advance(Duration.ofHours(2));
    page.navigate(link);
    assertLinkRefused("Your link has expired");
  }

  private void assertLinkRefused(String title) {
    header(title).waitFor();
    assertThat(field("Key or token")).isHidden();
    assertThat(screen.textContent()).doesNotContainIgnoringCase("admin");
  }

  @Test
  void anEndpointsPageFollowsItsSuspensionByItself() {
    String id = endpoint("Billing", Json.object().put("circuitBreaker", true)).text("id");
    enterAsMember();
    open("/endpoints/" + id);
    assertThat(screen.locator(".title")).hasText("BillingActive");

    failForMinutes();

    assertThat(screen.locator(".title")).hasText("BillingFailingSuspended");
    assertShows("Waiting: endpoint suspended");
  }

  @Test
  void theFiguresFollowARetryThroughAFailedPoll() {
    String id = endpoint("Billing", Json.object()).text("id");
    tenant.publish();
    failForGood();
    enterAsMember();
    open("/endpoints/" + id + "?days=7");
    assertThat(figures()).hasText("Delivered 0Pending 0Failed 1");

    button("Retry").click();
    assertThat(figures()).hasText("Delivered 0Pending 1Failed 0");
    expectedErrors.add("503");
    rig.aws.fail(request -> true);
    assertShows("This may be out of date");
    rig.aws.reset();
    receiver.answers(204);
    rig.settle();

    assertThat(figures()).hasText("Delivered 1Pending 0Failed 0");
    assertThat(rows()).containsText("Delivered");
    assertThat(screen.locator("[role=alert]")).hasCount(0);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRetryIsFollowedThroughFailedPolls(boolean onItsPage) {
    endpoint("Billing", Json.object());
    tenant.publish();
    failForGood();
    enterAsMember();
    if (onItsPage) {
      link("invoice.paid").click();
      assertShows("Failed after");
    }
    expectedErrors.add("ERR_FAILED");
    var polls = new AtomicInteger();
    // More than the reads that follow any change.
    page.route(
        url -> url.matches(".*/webhook-deliveries(\\?.*until.*|/dlv_\\w+)"),
        route -> {
          if (polls.incrementAndGet() <= 4) {
            route.abort();
          } else {
            route.fallback();
          }
        });

    page.waitForResponse("**/retry", () -> button("Retry").click());
    assertShows("ay be out of date");
    receiver.answers(204);
    rig.settle();

    assertShows("HTTP 204");
  }

  @Test
  void theFiguresCountAWholeBacklogHoweverOld() {
    String id = endpoint("Billing", Json.object()).text("id");
    tenant.call("POST", "/webhook-endpoints/" + id + "/pause").ok();
    tenant.publish();
    rig.settle();
    rig.clock.advance(Duration.ofDays(2));
    for (int i = 0; i < 30; i++) {
      tenant.publish();
    }
    rig.settle();
    enterAsMember();
    open("/endpoints/" + id);

    assertThat(figures()).hasText("Delivered 0Pending 30Failed 0");
    assertShows("Also pending: 1 delivery of earlier events.");
    link("See them").click();
    header("Deliveries").waitFor();
    assertThat(rows()).hasCount(1);
  }

  @Test
  void aJobThatDidNothingSaysWhyAndItsDialogNamesTheZone() {
    String id = endpoint("Billing", Json.object()).text("id");
    tenant.publish();
    rig.settle();
    enterAsMember();
    open("/endpoints/" + id);

    button("Recover…").click();
    assertThat(field("From")).hasAccessibleDescription("Europe/Berlin");
    finishJob();
    assertThat(screen.locator(".notice.warn"))
        .containsText(
            "Recovery found nothing to doNo failed delivery was under way in that period.");

    link("Dismiss").click();
    assertThat(screen.locator(".notice.warn")).hasCount(0);
    button("Replay…").click();
    finishJob();
    assertThat(screen.locator(".notice.warn"))
        .containsText("0 events queued. Left alone: 1 delivered already.");
  }

  private void finishJob() {
    confirm();
    page.waitForURL("**job=*");
    rig.finishJob(tenant.path("/jobs/" + page.url().split("job=", 2)[1]));
  }

  private Locator figures() {
    return screen.locator(".figures");
  }
}
