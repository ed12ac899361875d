package postrider.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.testing.Authority;
import postrider.testing.CustomerAccount;
import postrider.testing.Tenant;

/** Pulling, order, filters and templates, logging in, and AWS targets. */
class EndpointKindsJourneysTest extends BrowserTestBase {
  private void addEndpoint() {
    enter(portalLink("editor"));
    link("Endpoints").click();
    button("Add endpoint").click();
    field("Name").fill("Mine");
  }

  private void unfold(String section) {
    dialog().getByText(section).click();
  }

  private Answer created() {
    return tenant.all("/webhook-endpoints").get(0);
  }

  private void publish(String id, String data) {
    tenant
        .post(
            "/events",
            Tenant.event(id, "order.made")
                .put("resource", Json.object().put("type", "order").put("id", "7"))
                .put("data", new Json.Raw(data)))
        .ok();
    rig.settle();
    page.clock().setFixedTime(rig.clock.millis());
  }

  @Test
  void aPullEndpointShowsItsTokenOnceAndWhatWaitsForIt() {
    addEndpoint();
    field("Kind").selectOption("pull");
    button("Create").click();
    String first = copied("the pull token");
    confirm();
    assertShows("Pulled by your code");
    assertThat(screen).not().containsText(first);
    publish("e1", "{}");
    button("Replace token…").click();
    button("Replace").click();
    Tenant puller = tenant.as(copied("the pull token"));
    confirm();
    assertShows("Waits to be pulled");
    String path = "/webhook-endpoints/" + created().text("id");
    assertThat(tenant.as(first).post(path + "/pull", "").status()).isEqualTo(401);
    puller
        .post(
            path + "/ack",
            Json.object()
                .put(
                    "deliveryIds",
                    List.of(puller.post(path + "/pull", "").items().get(0).text("deliveryId"))))
        .ok();
    link("order.made").click();
    assertShows("It was acknowledged on");
  }

  @Test
  void whatBlocksAResourceIsShownWithRetryAndSkip() {
    addEndpoint();
    field("URL").fill(receiver.url());
    unfold("More options");
    field("Order").selectOption("resource");
    button("Create").click();
    header("Endpoint created").waitFor();
    confirm();
    // The retries take longer than a link lasts.
    page.navigate("about:blank");
    receiver.answers(500);
    publish("e1", "{}");
    failForGood();
    publish("e2", "{}");
    publish("e3", "{}");
    receiver.answers(204);
    enter(portalLink("editor"));
    link("Endpoints").click();
    link("Mine").click();
    assertThat(screen.getByLabel("Blocked resources")).containsText("e1");
    open("/deliveries/" + tenant.deliveries().get(0).text("id"));
    assertShows("Waits for an earlier event");
    Locator first = screen.getByLabel("First delivery for this resource");
    assertThat(first).containsText(Pattern.compile("e1.*Blocks its resource.*Retry.*Skip"));
    button("Skip…").click();
    confirm();
    rig.settle();
    assertShows("Delivered after");
    assertThat(receiver.requests())
        .extracting(request -> request.header("Acme-Hooks-Event-Id"))
        .endsWith("e1", "e2", "e3");
  }

  @Test
  void aFilterAndATemplateArePreviewedAsTheyAreTypedAndKeepTheirNumbers() {
    expectedErrors.add("400");
    publish("small", "{\"total\":10.50,\"who\":\"" + Json.escaped(HOSTILE) + "\"}");
    addEndpoint();
    field("URL").fill(receiver.url());
    unfold("Filter and template");
    field("Content filter").fill("{“a”:1}");
    assertShows("“Content filter” is not valid JSON");
    field("Content filter").fill("{\"total\":[1]}");
    assertShows("which no envelope has");
    field("Content filter").fill("{\"data\":{\"total\":[10.5]}}");
    assertShows("It passes the filter");
    String filter = "{\"data\":{\"total\":[7615917337495251231]}}";
    field("Content filter").fill(filter);
    assertShows("The filter leaves it out");
    Map.of("Slack", "plain_text", "Discord", "allowed_mentions", "Teams", "AdaptiveCard")
        .forEach(
            (name, sign) -> {
              button(name).click();
              assertThat(screen.getByLabel("The body")).containsText(sign);
              assertThat(screen.getByLabel("The body")).containsText("Event small at");
            });
    field("Template").fill("{\"sum\":\"{{data.total}}\",\"by\":\"{{data.who}}\"}");
    assertThat(screen.getByLabel("The body")).containsText("10.50");
    button("Create").click();
    header("Endpoint created").waitFor();
    confirm();
    button("Edit").click();
    assertThat(field("Content filter")).hasValue(filter);
    field("Template").fill("");
    confirm();
    assertThat(created().body()).contains(filter, "\"template\":null");
    publish("other", "{\"total\":1}");
    open("/events/other");
    assertThat(screen.getByLabel("Where it did not go"))
        .containsText("left out by its content filter");
    assertThat(button("Send now")).hasCount(0);
  }

  @Test
  void aClientAndItsCertificateAreTypedWholeAndNeverShownAgain() {
    expectedErrors.add("400");
    Authority client = Authority.ROOT.issueToClient("ann", "EC");
    addEndpoint();
    field("URL").fill(receiver.url());
    unfold("OAuth2 and client certificate");
    Map.of(
            "Token URL",
            "https://issuer.test/token",
            "Client id",
            "ann",
            "Client secret",
            "hush",
            "Client certificate",
            client.pem(),
            "Client key",
            Authority.ROOT.keyPem())
        .forEach((label, text) -> field(label).fill(text));
    button("Create").click();
    assertShows("“Client key” is damaged, or does not belong to “Client certificate”");
    field("Client key").fill(client.keyPem());
    button("Create").click();
    header("Endpoint created").waitFor();
    confirm();
    assertShows("Client credentials");
    button("Edit").click();
    unfold("OAuth2 and client certificate");
    field("Scope").fill("write");
    button("Save").click();
    assertShows("“Token URL” has a masked value");
    Stream.of("Token URL", "Client id", "Client secret", "Scope")
        .forEach(label -> field(label).fill(""));
    confirm();
    assertThat(created().body()).contains("\"oauth2\":null", "\"clientKey\":\"********\"");
  }

  @Test
  void aQueuesPageHasTheTrustPolicyToCopy() {
    addEndpoint();
    field("Kind").selectOption("sqs");
    field("Queue's ARN").fill("arn:aws:sqs:eu-west-1:222233334444:orders");
    field("Role's ARN").fill(CustomerAccount.roleArn("webhooks"));
    denyRoles();
    button("Create").click();
    header("Endpoint created").waitFor();
    confirm();
    assertThat(copied("trust policy").replaceAll("\\s", ""))
        .isEqualTo(created().object("target").text("trustPolicy"));
  }
}
