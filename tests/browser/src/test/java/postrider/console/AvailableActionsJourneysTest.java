package postrider.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import com.microsoft.playwright.Locator;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import postrider.core.json.Json;
import postrider.testing.Hook;
import postrider.testing.Tenant;

/** The console gives the API's reasons, and offers nothing that would be refused. */
class AvailableActionsJourneysTest extends BrowserTestBase {
  private Locator row(String text) {
    return rows().filter(new Locator.FilterOptions().setHasText(text));
  }

  @Test
  void anEventSaysWhyEachEndpointDidNotGetItAndOffersSendWhereThatWorks() {
    Hook muted =
        Hook.create(tenant, receiver, "name", "Europe", "channels", List.of("eu"), "muted", true);
    endpoint("America", Json.object().put("channels", List.of("us")));
    Hook moved = Hook.create(tenant, receiver, "name", "Moved");
    tenant.post("/events", Tenant.event("e1", "order.made").put("channels", List.of("eu"))).ok();
    rig.settle();
    muted.patch("{\"muted\":false}").ok();
    moved.patch("{\"channels\":[\"us\"]}").ok();
    enterAsMember();
    open("/events/e1");

    assertThat(row("Europe")).hasText("EuropeIt was muted at the time.Send now");
    assertThat(row("America")).hasText("AmericaThe event had none of its channels.");
    assertThat(button("Send again")).hasCount(0);
    button("Send now").click();
    confirm();
    rig.settle();
    assertThat(row("Europe")).containsText("Send again");

    link("Moved").click();
    assertShows("Delivered after");
    assertThat(button("Send again")).hasCount(0);
  }

  @Test
  void thePreviewGoesByTheTypesAndChannelsInTheFormAndByTheEndpointsState() {
    tenant.publish();
    Hook hook =
        Hook.create(
            tenant,
            receiver,
            "eventTypes",
            List.of("order.*"),
            "muted",
            true,
            "filter",
            new Json.Raw("{\"version\":[1]}"));
    enterAsMember();
    open("/endpoints/" + hook.id());
    button("Edit").click();
    Locator preview = dialog().locator(".preview");
    assertThat(field("Preview with")).containsText("invoice.paid");

    assertThat(preview).hasText("The event types leave it out");
    field("Event types").fill("invoice.*");
    assertThat(preview).hasText("It passes, but the endpoint is muted");
    dialog().getByText("More options").click();
    field("Channels").fill("eu");
    assertThat(preview).hasText("The channels leave it out");
  }

  @Test
  void noListOffersRetryForAnErasedEvent() {
    Hook hook = Hook.create(tenant, receiver);
    String event = tenant.publish().text("id");
    failForGood();
    tenant.call("DELETE", "/events/" + event).ok();
    enterAsMember();

    for (String visit : List.of("/deliveries", "/endpoints/" + hook.id(), "/events/" + event)) {
      page.navigate("about:blank");
      open(visit);
      assertShows("8 attempts");
      assertThat(button("Retry")).hasCount(0);
    }
  }

  @Test
  void skipIsNotOfferedWhileAPullerHasTheDelivery() {
    Hook hook = Hook.pulled(tenant, "ordering", "resource");
    Json resource = Json.object().put("type", "order").put("id", "7");
    tenant.post("/events", Tenant.event("e1", "order.made").put("resource", resource)).ok();
    rig.advance(Duration.ofSeconds(2));
    hook.act("pull");
    rig.advance(Duration.ofSeconds(62));
    enterAsMember();
    button("Skip…").waitFor();

    hook.act("pull");

    assertShows("Pulled, and not yet acknowledged");
    assertThat(button("Skip…")).hasCount(0);
  }

  @Test
  void aJobThatFinishesItsLastStepCannotBeCancelledAgain() {
    Hook hook = Hook.create(tenant, receiver);
    String job = hook.post("recover", Json.object().put("since", Instant.EPOCH)).ok().text("id");
    // Its first step is then due.
    rig.clock.advance(Duration.ofSeconds(5));
    enterAsMember();
    link("Jobs").click();

    button("Cancel job").click();

    assertThat(rows()).containsText("Stopping");
    assertThat(button("Cancel job")).hasCount(0);
    rig.finishJob(tenant.path("/jobs/" + job));
    assertThat(rows()).containsText("Cancelled");
  }
}
