package postrider.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.core.json.Json;
import postrider.testing.Hook;
import postrider.testing.Program;
import postrider.testing.Receiver;

/** Signing in, and managing endpoints, projects, members and keys. */
class ManagingJourneysTest extends BrowserTestBase {
  /** Each prints: genuine, body changed, unsigned, signed too far from now. */
  static final String NODE =
      """
      const { body, headers, secret } = JSON.parse(process.argv[2]);
      const raw = Buffer.from(body, "base64");
      console.log(verify(raw, headers, secret, 1e7), verify(raw.subarray(1), headers, secret, 1e7),
        verify(raw, {}, secret, 1e7), verify(raw, headers, secret));
      """;

  static final String PYTHON =
      """
      import base64, json, sys
      got = json.loads(sys.argv[1])
      raw, headers, secret = base64.b64decode(got["body"]), got["headers"], got["secret"]
      print(verify(raw, headers, secret, 10**7), verify(raw[1:], headers, secret, 10**7),
        verify(raw, {}, secret, 10**7), verify(raw, headers, secret))
      """;

  @TempDir Path folder;

  @Test
  void aLinksTokenLeavesTheAddressAndTheSessionEndsWithIt() {
    enterAsMember();
    assertThat(page.url()).isEqualTo(origin + "console#" + tenant.path("/deliveries"));
    assertThat(page.evaluate("navigation.entries().map(entry => entry.url).join()").toString())
        .doesNotContain("token");
    assertThat(page.locator("nav a"))
        .hasText(
            new String[] {
              "Overview", "Deliveries", "Events", "Endpoints", "Jobs", "Projects", "Event types"
            });

    expectedErrors.add("401");
    assertShows("No deliveries yet");
    rig.clock.advance(Duration.ofHours(2));
    button("Refresh").click();

    assertShows("Your link has expired");
    assertThat(page.evaluate("JSON.stringify([sessionStorage, localStorage])").toString())
        .doesNotContain("eyJ");
    page.navigate(consoleUrl("stranger"));
    assertShows("You are not a member of any project");
  }

  @ParameterizedTest
  @ValueSource(strings = {"timestamped", "standard", "svix", "hex"})
  void theSecretIsShownOnceWithCodeThatVerifiesARealRequest(String scheme) throws Exception {
    rig.clock.advance(Duration.ofHours(1));
    enterAsMember();
    link("Add an endpoint").click();
    button("Add endpoint").click();
    field("Name").fill(HOSTILE);
    field("URL").fill(receiver.url());
    page.getByText("More options").click();
    field("Signature scheme").selectOption(scheme);
    button("Create").click();
    String secret = copied("the signing secret");
    Path node = Files.writeString(folder.resolve("verify.mjs"), copied("the code") + NODE);
    button("Python").click();
    Path python = Files.writeString(folder.resolve("verify.py"), copied("the code") + PYTHON);
    confirm();
    header(HOSTILE).waitFor();
    assertThat(page.content()).doesNotContain(secret);

    button("Send test").click();
    confirm();
    header("webhook_endpoint.test").waitFor();
    rig.settle();
    assertShows("Delivered");

    Receiver.Request request = receiver.requests().get(0);
    Json headers = Json.object();
    for (String line : request.headerLines()) {
      String name = line.substring(0, line.indexOf(':'));
      headers.put(name.toLowerCase(Locale.ROOT), request.header(name));
    }
    String body = Base64.getEncoder().encodeToString(request.body().getBytes(UTF_8));
    String got =
        Json.object().put("body", body).put("headers", headers).put("secret", secret).toString();
    assertThat(outputOf("python3", python, got)).isEqualTo("True False False False");
    assertThat(outputOf("node", node, got)).isEqualTo("true false false false");
  }

  @ParameterizedTest
  @ValueSource(strings = {"timestamped", "svix", "hex", "body"})
  void aPullEndpointsCodeVerifiesAPulledItemAsItCame(String scheme) throws Exception {
    Hook hook = Hook.pulled(tenant, "signatureScheme", scheme);
    tenant.post("/events", "{\"type\":\"a\",\"data\":{\"who\":\"Zoë\"}}").ok();
    rig.settle();
    String item = hook.act("pull").items().get(0).body();
    enterAsMember();
    open("/endpoints/" + hook.id());
    button("Verifier code").click();
    String rest = "'" + hook.secret() + "'" + (scheme.equals("body") ? "" : ", 1e7");
    String calls =
        "(verify(item['body'], item['headers'], %s), verify(item['body'] + ' ', item['headers'], %s))"
            .formatted(rest, rest);

    Path node =
        Files.writeString(
            folder.resolve("verify.mjs"),
            copied("the code") + "const item = " + item + ";\nconsole.log" + calls);
    button("Python").click();
    Path python =
        Files.writeString(
            folder.resolve("verify.py"), copied("the code") + "item = " + item + "\nprint" + calls);

    assertThat(outputOf("node", node, "")).isEqualTo("true false");
    assertThat(outputOf("python3", python, "")).isEqualTo("True False");
  }

  @Test
  void anEndpointIsEditedPausedRotatedAndDisabled() {
    Json headers = Json.object().put("X-Key", "kept").put("X-Other", "too");
    Json options = Json.object().put("headers", headers);
    String path = "/webhook-endpoints/" + endpoint("Billing", options).text("id");
    openEndpoint();

    expectedErrors.add("400");
    button("Edit").click();
    field("Name").fill("Books");
    field("Event types").fill("in*voice");
    button("Save").click();
    assertThat(page.locator("dialog [role=alert]")).containsText("“Event types”");
    field("Event types").fill("invoice.*,  order.paid");
    confirm();
    header("Books").waitFor();
    assertShows("invoice.*, order.paid");

    button("Pause").click();
    assertShows("Paused: nothing is being sent");
    assertThat(tenant.get(path).text("hold")).isEqualTo("paused");
    button("Resume").click();
    button("Pause").waitFor();

    button("Rotate secret").click();
    button("Make the next secret").click();
    String next = copied("the signing secret");
    confirm();
    button("Activate…").click();
    confirm();
    tenant.publish();
    rig.settle();
    Receiver.Request request = receiver.requests().get(0);
    assertThat(request.header("X-Key")).isEqualTo("kept");
    assertThat(next).startsWith(tenant.get(path).text("secretPrefix"));

    button("Disable…").press("Enter");
    assertShows("It does not stop pending deliveries");
    page.keyboard().press("Escape");
    assertThat(button("Disable…")).isFocused();
    assertThat(tenant.get(path).text("status")).isEqualTo("active");
    page.keyboard().press("Enter");
    confirm();
    assertShows("Disabled on");
    assertThat(button("Send test")).hasCount(0);
  }

  @Test
  void recoveryAndReplayShowTheirProgress() {
    tenant.publish();
    endpoint("Billing", Json.object());
    tenant.publish();
    failForGood();
    receiver.answers(204);
    openEndpoint();
    assertShows("0 succeeded8 failed");
    assertThat(page.locator(".chart canvas").last()).isVisible();

    button("Recover…").click();
    confirm();
    assertShows("Recovery running");
    finishJob();
    assertShows("Recovery finished1 delivery retried.");
    assertShows("1 succeeded8 failed");

    button("Replay…").click();
    field("From").fill("2020-01-01T00:00");
    confirm();
    assertShows("Replay running");
    page.reload();
    finishJob();
    assertShows("Replay finished");
    assertShows("2 succeeded8 failed");
  }

  @Test
  void theAdminManagesProjectsMembersAndKeys() {
    expectedErrors.add("401");
    page.navigate(origin + "console");
    field("Key or token").fill("wrong");
    page.keyboard().press("Enter");
    assertThat(page.locator("[role=alert]")).isVisible();
    field("Key or token").fill(" " + rig.storage.adminKey() + " ");
    page.keyboard().press("Enter");

    button("New project").click();
    field("Name").fill(HOSTILE);
    field("Id").fill("acme");
    confirm();
    link("Members").click();
    button("Add member").click();
    field("Subject").fill("auth0|a+b?#%" + HOSTILE);
    confirm();
    assertThat(rows()).containsText("auth0|a+b?#%" + HOSTILE);
    button("Sign-in link").click();
    var member = rig.anyone.as(copied("the link").split("#token=", 2)[1]);
    confirm();
    assertThat(member.get("/projects/acme").status()).isEqualTo(200);
    button("Remove…").click();
    confirm();
    assertThat(member.get("/projects/acme").status()).isEqualTo(404);

    // In a path, a browser would resolve this subject to the project itself.
    button("Add member").click();
    field("Subject").fill("..");
    confirm();
    button("Remove…").click();
    confirm();
    assertShows("No members yet");

    link("API keys").click();
    button("New API key").click();
    field("Name").fill(HOSTILE);
    field("Project").fill("acme");
    button("Create").click();
    var publisher = rig.anyone.as(copied("the key"));
    confirm();
    String event = "{\"type\":\"a\",\"data\":{}}";
    assertThat(publisher.post("/projects/acme/events", event).status()).isEqualTo(202);
    button("Delete…").click();
    confirm();
    assertThat(publisher.post("/projects/acme/events", event).status()).isEqualTo(401);

    link("Projects").click();
    page.locator("tr:has-text('acme') .buttons button").click();
    field("Type its id, acme, to confirm").fill("other");
    button("Erase for good").click();
    assertShows("Nothing was erased.");
    field("Type its id, acme, to confirm").fill("acme");
    confirm();
    assertThat(rig.admin.get("/projects/acme").status()).isEqualTo(404);

    button("Sign out").click();
    header("Sign in").waitFor();
  }

  private void openEndpoint() {
    enterAsMember();
    link("Endpoints").click();
    link("Billing").click();
  }

  private void finishJob() {
    rig.finishJob(tenant.path("/jobs/" + page.url().split("job=", 2)[1]));
    rig.advance(Duration.ofSeconds(1));
  }

  private static String outputOf(String program, Path script, String argument)
      throws IOException, InterruptedException {
    return Program.outputOf(
            script.getParent(), Program.find(program).toString(), script.toString(), argument)
        .strip();
  }
}
