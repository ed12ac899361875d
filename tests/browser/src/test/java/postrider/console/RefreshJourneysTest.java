package postrider.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Route;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import postrider.core.json.Json;
import postrider.testing.Hook;
import postrider.testing.Tenant;

/** A page refreshes as a whole, with nobody pressing Refresh. */
class RefreshJourneysTest extends BrowserTestBase {
  @Test
  void theFiguresAndTheRowsFollowASuspension() {
    Hook hook = Hook.create(tenant, receiver, "circuitBreaker", true);
    enterAsMember();
    open(hook.path().replace("webhook-", ""));
    assertThat(screen.locator(".figures")).hasText("Delivered 0Pending 0Failed 0");
    assertShows("Nothing has been sent lately");

    failForMinutes();

    assertShows("Suspended after a long run of failures");
    assertThat(screen.locator(".figures")).hasText("Delivered 0Pending 1Failed 0");
    assertThat(rows()).containsText("Waiting: endpoint suspended");
  }

  @Test
  void backloggedRowsFollowAResumeAndStayWhereTheyAre() {
    Hook hook = Hook.create(tenant, receiver);
    hook.act("pause");
    tenant.publish();
    tenant.publish();
    rig.settle();
    enterAsMember();
    open("/deliveries?status=pending");
    assertThat(rows()).containsText(new String[] {"endpoint paused", "endpoint paused"});

    tenant.publish();
    hook.act("resume");
    rig.advance(Duration.ofSeconds(5));

    assertThat(rows()).containsText(new String[] {"Delivered", "Delivered"});
    assertThat(rows()).hasCount(2);
    assertThat(screen).not().containsText("paused");
  }

  @Test
  void aDeliverysPageFollowsItsEndpoint() {
    Hook hook = Hook.create(tenant, receiver);
    receiver.answers(500);
    tenant.publish();
    rig.settle();
    enterAsMember();
    link("invoice.paid").click();
    assertShows("It is still being tried.");

    hook.act("pause");

    assertShows("It is sent once the endpoint is resumed.");
  }

  @Test
  void aResourceStaysBlockedDuringARetry() {
    Hook hook = Hook.create(tenant, receiver, "ordering", "resource");
    tenant
        .post(
            "/events",
            Tenant.event("e1", "order.made")
                .put("resource", Json.object().put("type", "order").put("id", "7")))
        .ok();
    failForGood();
    enterAsMember();
    open("/endpoints/" + hook.id());
    Locator blocked = field("Blocked resources");

    blocked.getByText("Retry").click();
    assertThat(blocked).containsText("Pending");
    page.reload();
    assertThat(blocked).containsText("Pending");
    rig.settle();
    assertThat(blocked).containsText("9 attempts");

    // As if the indexes were behind.
    page.route(
        url -> url.contains("blocking=true"),
        route ->
            route.fulfill(
                new Route.FulfillOptions().setBody("{\"items\":[],\"nextCursor\":null}")));
    blocked.getByText("Retry").click();
    assertThat(blocked).containsText("Pending");
    receiver.answers(204);
    rig.settle();
    assertThat(blocked).hasCount(0);
  }

  @Test
  void failingNowCountsAllReachesAllAndDropsThoseThatHeal() {
    // The other tests' endpoints would count too.
    rig.admin
        .all("/projects")
        .map(project -> project.text("id"))
        .filter(id -> !id.equals(tenant.id()))
        .toList()
        .forEach(id -> rig.admin.call("DELETE", "/projects/" + id, new byte[0]).ok());
    List<Hook> hooks = IntStream.range(0, 23).mapToObj(i -> Hook.create(tenant, receiver)).toList();
    receiver.answers(500);
    tenant.publish();
    rig.settle();
    IntStream.range(0, 3).forEach(i -> rig.advance(Duration.ofMinutes(10)));
    enterAsAdmin();
    Locator failing = field("Failing now");
    assertThat(failing).containsText("23 endpoints");

    // A slow "Show more" is not lost to the refreshes that come meanwhile.
    var intercepted = new ArrayList<Route>();
    intercept("GET", "**/webhook-endpoints?*cursor=*", intercepted::add);
    button("Show more").click();
    page.waitForCondition(() -> !intercepted.isEmpty());
    page.waitForRequest("**/projects", () -> {});
    intercepted.get(0).fallback();
    assertThat(failing.locator("tbody tr")).hasCount(23);

    receiver.answers(204);
    hooks.get(0).act("test");
    rig.settle();
    assertThat(failing).containsText("22 endpoints");
    assertThat(failing.locator("tbody tr")).hasCount(22);
    assertThat(requests).containsOnlyOnce("GET " + tenant.path(""));
    hooks.forEach(hook -> hook.delete().ok());
  }

  private long reads(String rest) {
    return requests.stream().filter(("GET " + tenant.path(rest))::equals).count();
  }

  /** Waits until the cheap part has been read twice since the expensive one was. */
  private void awaitRefreshWithout(String expensive, String cheap) {
    String wanted = "GET " + tenant.path(cheap);
    page.waitForCondition(
        () ->
            requests.stream()
                    .skip(requests.lastIndexOf("GET " + tenant.path(expensive)) + 1)
                    .filter(wanted::equals)
                    .count()
                >= 2);
  }

  @Test
  void theFiguresAreCountedAgainOnlyAfterAChangeOrSomeMinutes() {
    Hook.create(tenant, receiver);
    enterAsMember();
    open("/overview");
    assertThat(screen.locator(".figures")).hasText("Delivered 0Pending 0Failed 0");
    awaitRefreshWithout("/stats", "/webhook-endpoints");

    long counted = reads("/stats");
    page.clock().setFixedTime(rig.clock.millis() + Duration.ofMinutes(6).toMillis());
    page.waitForCondition(() -> reads("/stats") > counted);

    tenant.publish();
    rig.settle();
    assertThat(screen.locator(".figures")).hasText("Delivered 1Pending 0Failed 0");
  }

  @Test
  void anEventsRoutingIsReadAgainOnlyAfterAChange() {
    Hook hook = Hook.create(tenant, receiver);
    hook.act("pause");
    String event = "/events/" + tenant.publish().text("id");
    rig.settle();
    enterAsMember();
    open(event);
    assertShows("Where it went");
    awaitRefreshWithout(event + "/routing", event);
    assertThat(button("Send again")).hasCount(0);

    hook.act("resume");
    rig.advance(Duration.ofSeconds(5));

    assertShows("Send again");
  }

  private void publishFor(String resource, String id) {
    tenant
        .post(
            "/events",
            Tenant.event(id, "order.made")
                .put("resource", Json.object().put("type", "order").put("id", resource)))
        .ok();
    rig.clock.advance(Duration.ofMillis(1));
  }

  @Test
  void aBlockedResourceIsFoundBehindTheManyWaitingDeliveriesOfAnother() {
    Hook hook = Hook.create(tenant, receiver, "ordering", "resource");
    receiver.answers(500);
    IntStream.range(0, 110).forEach(i -> publishFor("long", "a" + i));
    publishFor("short", "behind-them");
    rig.settle();
    enterAsMember();
    open("/endpoints/" + hook.id());

    assertThat(field("Blocked resources")).containsText("behind-them");
    assertThat(button("Look further")).hasCount(0);
  }

  @Test
  void aSearchForBlockedResourcesThatStopsEarlySaysSoAndGoesOn() {
    Hook hook = Hook.create(tenant, receiver, "ordering", "resource");
    receiver.answers(500);
    publishFor("7", "far-behind");
    rig.settle();
    // As if twelve pages of other deliveries came first.
    page.route(
        url -> url.contains("blocking=true"),
        route -> {
          String[] url = route.request().url().split("&cursor=", -1);
          int read = url.length > 1 ? Integer.parseInt(url[1]) : 0;
          route.fulfill(
              new Route.FulfillOptions()
                  .setBody(
                      read < 12
                          ? "{\"items\":[],\"nextCursor\":\"" + (read + 1) + "\"}"
                          : tenant.get("/webhook-deliveries?blocking=true").body()));
        });
    enterAsMember();
    open("/endpoints/" + hook.id());
    assertShows("Only the oldest deliveries have been searched");
    assertThat(field("Blocked resources")).hasCount(0);

    button("Look further").click();

    assertThat(field("Blocked resources")).containsText("far-behind");
    assertThat(button("Look further")).hasCount(0);
  }
}
