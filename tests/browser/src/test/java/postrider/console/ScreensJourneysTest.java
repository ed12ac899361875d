package postrider.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.ElementHandle;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.ColorScheme;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import postrider.core.json.Json;
import postrider.testing.CustomerAccount;
import postrider.testing.Hook;
import postrider.testing.Logo;
import postrider.testing.Tenant;

/**
 * Visits every screen and dialog at two widths, light and dark, with names as long as they come.
 * Each leaves a picture in target/screens.
 */
class ScreensJourneysTest extends BrowserTestBase {
  static final String LONG =
      "Customer-facing production receiver for the European billing cluster, number ";
  static final int PHONE = 360;

  static final String VIOLATIONS =
      """
      async () => (await axe.run({ resultTypes: ["violations"] })).violations
        .filter(({ impact }) => ["serious", "critical"].includes(impact))
        .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))
      """;

  /**
   * Text that is cut off, a page that scrolls sideways, and on a phone what is too small to hit.
   */
  static final String LAYOUT_PROBLEMS =
      """
      (phone) => [...document.querySelectorAll("html, body *")].filter((one) => {
        if (!one.checkVisibility() || one.matches(".unseen, pre, input, select, textarea, .uplot *")) return false;
        const cut = one.scrollWidth > one.clientWidth + 1 && one.matches("html, dialog, dialog .stack, .card, td, td *")
          && one.clientWidth > 0;
        const small = phone && one.matches("button, .button, nav a, summary, .tick") && one.offsetHeight < 44;
        return cut || small || (one.matches(".tick") && one.scrollHeight > one.clientHeight + 1);
      }).map((one) => one.outerHTML.slice(0, 120))
      """;

  final List<String> problems = new ArrayList<>();

  @Test
  void everyScreenIsAccessibleAndFits() throws IOException {
    try (var axe = getClass().getResourceAsStream("/axe.min.js")) {
      page.addInitScript(new String(axe.readAllBytes(), UTF_8));
    }
    var ids = new HashMap<>(fill());
    ids.putAll(otherKinds());
    expectedErrors.addAll(List.of("401", "404"));
    enter(origin + "console#token=damaged");
    assertAndCaptureScreen("refused-link", "This link does not work");
    page.evaluate("sessionStorage.clear()");
    page.reload();
    assertAndCaptureScreen("sign-in", "Key or token");
    enterAsAdmin();

    assertAndCaptureScreen("projects", "HTTP error");
    dialogs("New project", "Erase…");
    for (String[] visit :
        new String[][] {
          {"/keys", "Backend", "New API key", "Delete…"},
          {"/portal", "Origins"},
          {"/projects?q=none", "No project matches"},
          {"/nowhere", "No such page"},
          {"/projects/gone", "No access"},
          {"~/overview", "Events since", "Edit"},
          {"~/deliveries", "Earlier"},
          {"~/deliveries?status=failed&eventType=x", "No deliveries match"},
          {"~/deliveries/{delivered}", "Payload", "Send again"},
          {"~/deliveries/{pending}", "Payload"},
          {"~/events", "order.made"},
          {"~/events/{event}", "Where it did not go", "Send now", "Erase…"},
          {"~/endpoints", "Muted", "Add endpoint"},
          {
            "~/endpoints/{endpoint}",
            "at the median",
            "Recover…",
            "Replay…",
            "Send test",
            "Edit",
            "Verifier code",
            "Activate…",
            "Mute…",
            "Disable…",
            "Delete…",
            "Rotate secret"
          },
          {"~/endpoints/{pull}", "Blocked resources", "Skip…", "Replace token…", "Edit"},
          {"~/endpoints/{queue}", "Trust policy", "Verifier code"},
          {"~/deliveries/{blocked}", "First delivery for this resource"},
          {"~/jobs", "Recovery"},
          {"~/event-types", "invoice.paid"},
          {"~/event-types/invoice.paid", "JSON Schema"},
          {
            "~/members",
            "Viewer",
            "Add member",
            "Role…",
            "Remove…",
            "New link…",
            "Revoke all…",
            "Sign-in link"
          }
        }) {
      String path =
          Pattern.compile("\\{(\\w+)}")
              .matcher(visit[0])
              .replaceAll(name -> ids.get(name.group(1)));
      page.navigate(origin + "console#" + path.replace("~", tenant.path("")));
      assertAndCaptureScreen(visit[0], visit[1]);
      dialogs(Arrays.copyOfRange(visit, 2, visit.length));
    }
    open("/endpoints/" + ids.get("endpoint"));
    button("Rotate secret").click();
    button("Make the next secret").click();
    assertAndCaptureScreen("secret", "Copy the signing secret now");
    confirm();

    setPortal(
        Json.object()
            .put("name", "Shopwise")
            .put("color", "#e8590c")
            .put("logo", Logo.url(Logo.png(0xe8590c))));
    page.navigate(portalLink("editor"));
    page.reload();
    assertAndCaptureScreen("branded", "Events since");

    assertThat(problems).isEmpty();
  }

  private Map<String, String> fill() {
    tenant
        .call(
            "PATCH",
            "",
            Json.object()
                .put("name", "Acme Industries (Europe)")
                .put("metadata", Json.object().put("plan", "gold")))
        .ok();
    put("/event-types/invoice.paid", OperatingJourneysTest.INVOICE);
    for (String type :
        List.of(
            "invoice.voided",
            "order.made",
            "order.shipped",
            "user.made",
            "user.deleted",
            "W".repeat(128))) {
      put(
          "/event-types/" + type,
          Json.object()
              .put("description", "What it says.")
              .put("deprecated", type.endsWith("voided")));
    }
    rig.admin
        .post(
            "/api-keys",
            Json.object()
                .put("name", "Backend")
                .put("projectId", tenant.id())
                .put("scopes", List.of("publish", "provision")))
        .ok();
    tenant
        .post("/members", Json.object().put("subject", "vera@acme.test").put("role", "viewer"))
        .ok();
    String endpoint = endpoint(LONG + 1, Json.object().put("captureResponseBody", true)).text("id");
    endpoint(LONG + 2, Json.object().put("muted", true));
    endpoint("W".repeat(256), Json.object().put("eventTypes", List.of("user.*")));
    for (int hour = 0; hour < 8; hour++) {
      for (int i = 0; i <= hour % 3; i++) {
        tenant.publishData("{\"total\":10.50}");
      }
      rig.settle();
      rig.clock.advance(Duration.ofHours(2));
    }
    tenant.post("/events", Tenant.event("W".repeat(256), "W".repeat(128))).ok();
    String event =
        tenant
            .post(
                "/events",
                Tenant.event("order-1001", "order.made")
                    .put("resource", Json.object().put("type", "order").put("id", "1001")))
            .text("id");
    rig.settle();
    String delivered = tenant.deliveries().get(0).text("id");
    failForMinutes();
    tenant.withNewKey().post("/webhook-endpoints/" + endpoint + "/rotate-secret", "").ok();
    tenant
        .post(
            "/webhook-endpoints/" + endpoint + "/recover",
            Json.object().put("since", Instant.EPOCH))
        .ok();
    return Map.of(
        "endpoint",
        endpoint,
        "event",
        event,
        "delivered",
        delivered,
        "pending",
        tenant.deliveries().get(0).text("id"));
  }

  /** A template whose result is too large makes the head of an ordering group fail at once. */
  private Map<String, String> otherKinds() {
    Hook pulled =
        Hook.pulled(
            tenant,
            "ordering",
            "resource",
            "eventTypes",
            List.of("ordered"),
            "filter",
            new Json.Raw("{\"data\":{\"a\":[{\"exists\":true}]}}"),
            "template",
            List.of("{{data.a}}", "{{data.a}}"));
    Stream.of(200_000, 1, 2)
        .forEach(
            length ->
                tenant
                    .post(
                        "/events",
                        Tenant.event("ordered-" + length, "ordered")
                            .put("resource", Json.object().put("type", "order").put("id", "7"))
                            .put("data", Json.object().put("a", "x".repeat(length))))
                    .ok());
    rig.settle();
    pulled.act("pull");
    denyRoles();
    String queue =
        tenant
            .withNewKey()
            .post(
                "/webhook-endpoints",
                Json.object()
                    .put("name", "Queue")
                    .put("kind", "sqs")
                    .put("signatureScheme", "body")
                    .put(
                        "target",
                        Json.object()
                            .put("arn", "arn:aws:sqs:eu-west-1:222233334444:orders")
                            .put("roleArn", CustomerAccount.roleArn("webhooks"))))
            .ok()
            .text("id");
    return Map.of(
        "pull", pulled.id(), "queue", queue, "blocked", pulled.deliveryOf("ordered-2").text("id"));
  }

  private void dialogs(String... openers) {
    for (String opener : openers) {
      button(opener).first().click();
      dialog().waitFor();
      dialog()
          .locator("details:not([open]) > summary")
          .elementHandles()
          .forEach(ElementHandle::click);
      assertAndCaptureScreen("dialog " + dialog().locator("h2").first().textContent(), "");
      dialog().locator("footer button").first().click();
    }
  }

  private void assertAndCaptureScreen(String title, String sign) {
    assertShows(sign);
    assertThat(screen.locator(".loading")).hasCount(0);
    for (int width : List.of(PHONE, 1280)) {
      page.setViewportSize(width, 800);
      for (ColorScheme scheme : List.of(ColorScheme.DARK, ColorScheme.LIGHT)) {
        page.emulateMedia(new Page.EmulateMediaOptions().setColorScheme(scheme));
        String name =
            (title + " " + width + " " + scheme).replaceAll("\\W+", " ").strip().replace(' ', '-');
        page.screenshot(
            new Page.ScreenshotOptions()
                .setFullPage(dialog().count() == 0)
                .setPath(Path.of("target/screens", name + ".png")));
        ((List<?>) page.evaluate(VIOLATIONS)).forEach(found -> problems.add(name + " " + found));
      }
      ((List<?>) page.evaluate(LAYOUT_PROBLEMS, width == PHONE))
          .forEach(found -> problems.add(title + " at " + width + ": " + found));
    }
  }
}
