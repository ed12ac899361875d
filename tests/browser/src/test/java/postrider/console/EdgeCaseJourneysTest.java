package postrider.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.fromS;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import postrider.core.json.Json;
import postrider.testing.Tenant;

/** Ids, filters and states that few users meet. */
class EdgeCaseJourneysTest extends BrowserTestBase {
  @Test
  void idsWithDotsHavePagesAndAnyPrefixIsAFilter() {
    tenant = new Tenant(rig.admin, "shop.example.json");
    rig.admin.post("/projects", Json.object().put("id", tenant.id()).put("name", "Shop")).ok();
    tenant.post("/events", "{\"id\":\"order.1001\",\"type\":\"order/paid\",\"data\":{}}").ok();
    endpoint("Orders", Json.object().put("eventTypes", List.of("order/*")));
    rig.settle();
    enterAsMember();

    link("Events").click();
    field("Event id or resource id").fill("order.1001");
    page.keyboard().press("Enter");
    page.waitForURL("**q=order.1001*");
    link("order/paid").click();

    assertShows("OrdersIt was created after the event occurred.");
    assertThat(button("Send now")).isVisible();
  }

  @Test
  void activatingSwitchesToNoOtherSecretThanTheOneThatItNames() {
    String path = "/webhook-endpoints/" + endpoint("Billing", Json.object()).text("id");
    tenant.with("Idempotency-Key", "first").post(path + "/rotate-secret", "").ok();
    enterAsMember();
    link("Endpoints").click();
    link("Billing").click();
    button("Activate…").click();

    tenant.with("Idempotency-Key", "second").post(path + "/rotate-secret", "").ok();
    expectedErrors.add("409");
    button("Activate").click();

    assertShows("somebody has made another next secret since");
  }

  @Test
  void aDeliveryWhoseEventIsGoneSaysSoAndOffersNoRetry() {
    endpoint("Billing", Json.object());
    String row = tenant.id() + "#" + tenant.publish().text("id");
    rig.fanOutAndReconcile();
    rig.dynamo.deleteItem(
        delete ->
            delete.tableName(rig.storage.output("EVENTS_TABLE")).key(Map.of("pk", fromS(row))));
    rig.settle();
    enterAsMember();

    assertShows("Event expired");
    link("invoice.paid").click();

    assertShows("there is nothing to send");
    assertThat(button("Retry")).hasCount(0);
  }

  @Test
  void aFailedDeliveryHasNoRetryOnceItsEventIsErasedOrItsEndpointDeleted() {
    String endpoint = endpoint("Billing", Json.object()).text("id");
    String event = tenant.publish().text("id");
    failForGood();
    tenant.call("DELETE", "/events/" + event).ok();
    enterAsMember();
    open("/events/" + event);
    assertShows("Where it went");
    assertThat(button("Retry")).hasCount(0);

    tenant.call("DELETE", "/webhook-endpoints/" + endpoint).ok();
    link("Deliveries").click();
    assertShows(endpoint + "Failed");
    assertThat(button("Retry")).hasCount(0);
  }

  @Test
  void channelsAreSetInTheFormAndExplainWhereAnEventDidNotGo() {
    String id = endpoint("Billing", Json.object()).text("id");
    enterAsMember();
    open("/endpoints/" + id);
    button("Edit").click();
    screen.getByText("More options").click();
    field("Channels").fill("us, eu");
    confirm();

    open("/events/" + tenant.publish().text("id"));

    assertShows("The event had none of its channels.");
  }
}
