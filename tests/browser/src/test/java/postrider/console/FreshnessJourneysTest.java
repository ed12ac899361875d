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
class FreshnessJourneysTest extends InBrowser {
  @Test
  void theFiguresAndTheRowsFollowASuspension() {
    Hook hook = Hook.create(tenant, receiver, "circuitBreaker", true);
    enterAsMember();
    open(hook.path().replace("webhook-", ""));
    assertThat(screen.locator(".figures")).hasText("Delivered 0Pending 0Failed 0");
    sees("Nothing has been sent lately");

    failForMinutes();

    sees("Suspended after a long run of failures");
    assertThat(screen.locator(".figures")).hasText("Delivered 0Pending 1Failed 0");
    assertThat(rows()).containsText("Held: endpoint suspended");
  }

  @Test
  void heldRowsFollowAResumeAndStayWhereTheyAre() {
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
    sees("It is still being tried.");

    hook.act("pause");

    sees("It is sent once the endpoint is resumed.");
  }

  @Test
  void aLineStaysBlockedDuringARetry() {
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
    Locator lines = field("Blocked lines");

    lines.getByText("Retry").click();
    assertThat(lines).containsText("Pending");
    page.reload();
    assertThat(lines).containsText("Pending");
    rig.settle();
    assertThat(lines).containsText("9 attempts");

    // As if the indexes were behind.
    page.route(
        url -> url.contains("blocking=true"),
        route ->
            route.fulfill(
                new Route.FulfillOptions().setBody("{\"items\":[],\"nextCursor\":null}")));
    lines.getByText("Retry").click();
    assertThat(lines).containsText("Pending");
    receiver.answers(204);
    rig.settle();
    assertThat(lines).hasCount(0);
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

    // A slow portion is not lost to the refreshes that come meanwhile.
    var held = new ArrayList<Route>();
    intercept("GET", "**/webhook-endpoints?*cursor=*", held::add);
    button("Show more").click();
    page.waitForCondition(() -> !held.isEmpty());
    page.waitForRequest("**/projects", () -> {});
    held.get(0).fallback();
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

  /** Waits until the cheap part has been read twice since the costly one was. */
  private void leavesOut(String costly, String cheap) {
    String wanted = "GET " + tenant.path(cheap);
    page.waitForCondition(
        () ->
            requests.stream()
                    .skip(requests.lastIndexOf("GET " + tenant.path(costly)) + 1)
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
    leavesOut("/stats", "/webhook-endpoints");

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
    sees("Where it went");
    leavesOut(event + "/routing", event);
    assertThat(button("Send again")).hasCount(0);

    hook.act("resume");
    rig.advance(Duration.ofSeconds(5));

    sees("Send again");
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
  void aLineIsFoundBehindAllThatWaitInAnother() {
    Hook hook = Hook.create(tenant, receiver, "ordering", "resource");
    receiver.answers(500);
    IntStream.range(0, 110).forEach(i -> publishFor("long", "a" + i));
    publishFor("short", "behind-them");
    rig.settle();
    enterAsMember();
    open("/endpoints/" + hook.id());

    assertThat(field("Blocked lines")).containsText("behind-them");
    assertThat(button("Look further")).hasCount(0);
  }

  @Test
  void aSearchForBlockedLinesThatStopsEarlySaysSoAndGoesOn() {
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
    sees("Only the oldest deliveries have been searched");
    assertThat(field("Blocked lines")).hasCount(0);

    button("Look further").click();

    assertThat(field("Blocked lines")).containsText("far-behind");
    assertThat(button("Look further")).hasCount(0);
  }
}
