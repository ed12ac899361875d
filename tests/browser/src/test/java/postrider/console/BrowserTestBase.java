package postrider.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.Route;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.AriaRole;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.dev.Cleanup;
import postrider.testing.Authority;
import postrider.testing.Issuer;
import postrider.testing.Program;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.Tenant;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.services.sts.model.AssumeRoleRequest;
import software.amazon.awssdk.services.sts.model.StsException;

/**
 * One browser and rig for a class, and a fresh tab, project and receiver for each test. A test
 * fails on any error in the browser's console, which is where breaches of the
 * Content-Security-Policy show, and on any request to another host.
 */
abstract class BrowserTestBase {
  static final String HOSTILE = "<img src=x onerror=alert(1)><b>\"'&amp;${1}";
  private static final int TIMEOUT_MS = 60_000;

  static Rig rig;
  static Issuer issuer;
  static String origin;
  private static Cleanup cleanup;
  private static Browser browser;

  Page page;

  /** Where the console is: the page, or a frame in it. */
  Locator screen;

  Tenant tenant;
  Receiver receiver;

  /** Each as "POST /path". */
  final List<String> requests = new ArrayList<>();

  /** Statuses or network errors that the test provokes, and that the browser therefore logs. */
  final Set<String> expectedErrors = new HashSet<>();

  /** The origins that the test has started. */
  final Set<String> hosts = new HashSet<>();

  private final List<String> faults = new ArrayList<>();

  @BeforeAll
  static void prepare() {
    cleanup = new Cleanup();
    origin = null;
  }

  private static void start() {
    String chosen = System.getenv("POSTRIDER_CHROMIUM");
    Path chromium =
        chosen == null
            ? Program.find("chromium", "chromium-browser", "google-chrome")
            : Path.of(chosen);
    Playwright playwright =
        cleanup.add(
            Playwright.create(
                new Playwright.CreateOptions()
                    .setEnv(
                        Map.of(
                            "PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD",
                            "1",
                            "PLAYWRIGHT_NODEJS_PATH",
                            Program.find("node").toString()))));
    browser =
        playwright
            .chromium()
            .launch(
                new BrowserType.LaunchOptions()
                    .setExecutablePath(chromium)
                    .setArgs(
                        List.of(
                            "--disable-gpu",
                            "--disable-quic",
                            "--no-first-run",
                            "--disable-background-networking",
                            "--disable-component-update",
                            "--disable-sync",
                            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost")));
    PlaywrightAssertions.setDefaultAssertionTimeout(TIMEOUT_MS);
    issuer = cleanup.add(new Issuer(Authority.ROOT));
    rig =
        cleanup.add(
            Rig.start(
                "HEADER_PREFIX",
                "Acme-Hooks",
                "OIDC_ISSUER",
                issuer.url,
                "OIDC_AUDIENCE",
                "hooks",
                "SUSPEND_AFTER_FAILURES",
                "4",
                "SUSPEND_AFTER",
                "5m",
                "AWS_DESTINATIONS",
                "true"));
    origin = URI.create(consoleUrl("anyone")).resolve("/").toString();
  }

  @AfterAll
  static void stop() {
    cleanup.close();
  }

  @BeforeEach
  void openTab() {
    // Not before all: Maven reports a skip from there as no tests at all.
    if (origin == null) {
      start();
    }
    tenant = rig.tenant();
    receiver = Receiver.tls();
    hosts.add(origin);
    BrowserContext context =
        browser.newContext(
            new Browser.NewContextOptions().setTimezoneId("Europe/Berlin").setLocale("en-GB"));
    context.setDefaultTimeout(TIMEOUT_MS);
    context.grantPermissions(List.of("clipboard-read", "clipboard-write"));
    use(context.newPage());
    context.onWebError(error -> faults.add(error.error()));
    context.onConsoleMessage(
        message -> {
          String text = message.text();
          boolean expected =
              text.matches("(?s)(Failed to load|Framing|Refused to frame).*")
                  && expectedErrors.stream().anyMatch(text::contains);
          if (message.type().equals("error") && !expected) {
            faults.add(text + " at " + message.location());
          }
        });
    context.onRequest(
        request -> {
          requests.add(request.method() + " " + URI.create(request.url()).getRawPath());
          if (hosts.stream().noneMatch(request.url()::startsWith)) {
            faults.add("A request to " + request.url());
          }
        });
  }

  @AfterEach
  void closeTab() throws IOException {
    if (page == null) {
      return;
    }
    rig.aws.reset();
    receiver.close();
    int injected = page.locator("img[src=x]").count();
    page.context().close();
    assertThat(faults).isEmpty();
    assertThat(injected).as("elements made from users' text").isZero();
  }

  static String consoleUrl(String subject) {
    return rig.admin
        .post("/developer-tokens", Json.object().put("subject", subject))
        .ok()
        .text("consoleUrl");
  }

  /** Opens the link of a new member of the project, and goes to its deliveries. */
  void enterAsMember() {
    tenant.post("/members", Json.object().put("subject", member())).ok();
    enter(consoleUrl(member()));
    header("Overview").waitFor();
    link("Deliveries").click();
    header("Deliveries").waitFor();
  }

  String member() {
    return "member-of-" + tenant.id();
  }

  void enterAsAdmin() {
    enter(origin + "console");
    field("Key or token").fill(rig.storage.adminKey());
    button("Sign in").click();
    header("Projects").waitFor();
  }

  String portalLink(String role) {
    return tenant
        .post("/portal-links", Json.object().put("subject", "ann").put("role", role))
        .ok()
        .text("consoleUrl");
  }

  void enter(String url) {
    page.clock().setFixedTime(rig.clock.millis());
    page.navigate(url);
  }

  /** Goes to a page of the project. */
  void open(String rest) {
    page.navigate(origin + "console#" + tenant.path(rest));
  }

  /** From here on, the test looks at this tab. */
  void use(Page tab) {
    page = tab;
    screen = tab.locator("html");
  }

  /** Sets the portal, and waits until the API's cache of it has expired. */
  static void setPortal(Json portal) {
    put("/portal", portal);
    rig.clock.advance(Duration.ofSeconds(11));
  }

  static void put(String path, Object body) {
    rig.admin.call("PUT", path, body.toString().getBytes(UTF_8)).ok();
  }

  /** The next call of this kind takes effect, and its reply never comes. */
  void loseNextReply(String method, String glob) {
    expectedErrors.add("ERR_FAILED");
    intercept(
        method,
        glob,
        route -> {
          route.fetch();
          route.abort();
        });
  }

  /**
   * As for a role that does not exist yet. This emulator enforces no policy, and would let anybody
   * in.
   */
  static void denyRoles() {
    rig.aws.before(
        request -> {
          if (request instanceof AssumeRoleRequest) {
            throw StsException.builder()
                .statusCode(403)
                .awsErrorDetails(AwsErrorDetails.builder().errorCode("AccessDenied").build())
                .build();
          }
          return request;
        });
  }

  /** Hands the next call of this kind to the test. */
  void intercept(String method, String glob, Consumer<Route> handler) {
    var done = new AtomicBoolean();
    page.route(
        glob,
        route -> {
          if (route.request().method().equals(method) && !done.getAndSet(true)) {
            handler.accept(route);
          } else {
            route.fallback();
          }
        });
  }

  /** Creates an endpoint at the receiver, with these options. */
  Answer endpoint(String name, Json options) {
    return tenant
        .with("Idempotency-Key", UUID.randomUUID().toString())
        .post("/webhook-endpoints", options.put("name", name).put("url", receiver.url()))
        .ok();
  }

  /** Lets the newest delivery fail for long enough to make its endpoint failing. */
  void failForMinutes() {
    receiver.answers(500);
    String path = "/webhook-deliveries?eventId=" + tenant.publish().text("id");
    rig.settle();
    for (int retries = 0; retries < 3; retries++) {
      rig.advanceToNextAttempt(tenant.all(path).get(0));
    }
  }

  /** Lets the project's one delivery use up its attempts. */
  void failForGood() {
    receiver.answers(500);
    rig.settle();
    while (tenant.delivery().text("status").equals("pending")) {
      rig.advanceToNextAttempt(tenant.delivery());
    }
  }

  Locator header(String name) {
    return role(AriaRole.HEADING, name);
  }

  Locator button(String name) {
    return role(AriaRole.BUTTON, name);
  }

  Locator link(String name) {
    return role(AriaRole.LINK, name);
  }

  Locator field(String label) {
    return screen.getByLabel(label, new Locator.GetByLabelOptions().setExact(true));
  }

  Locator rows() {
    return screen.locator("tbody tr");
  }

  Locator dialog() {
    return screen.locator("dialog");
  }

  void search(String label, String text) {
    field(label).fill(text);
    button("Search").click();
  }

  /** Waits until the page shows the text. */
  void assertShows(String text) {
    PlaywrightAssertions.assertThat(screen).containsText(text);
  }

  /** Presses the open dialog's last button, and waits for it to close. */
  void confirm() {
    dialog().locator("footer button").last().click();
    PlaywrightAssertions.assertThat(dialog()).hasCount(0);
  }

  String copied(String what) {
    button("Copy " + what).click();
    PlaywrightAssertions.assertThat(button("Copy " + what)).hasText("Copied");
    return (String) page.evaluate("navigator.clipboard.readText()");
  }

  private Locator role(AriaRole role, String name) {
    return screen.getByRole(role, new Locator.GetByRoleOptions().setName(name).setExact(true));
  }
}
