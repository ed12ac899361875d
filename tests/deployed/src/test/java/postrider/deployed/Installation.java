package postrider.deployed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import postrider.testing.Authority;
import postrider.testing.Hook;
import postrider.testing.Program;
import postrider.testing.Receiver;
import postrider.testing.Tenant;
import postrider.testing.Unchecked;
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.services.iam.IamClient;
import software.amazon.awssdk.services.lambda.LambdaClient;

/**
 * Acts as an operator who has only the archive: deploys, checks and deletes a stack, and restores
 * it into the example that nests it.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class Installation {

  @AutoClose static final Deployment stack = Unchecked.get(Deployment::new);
  @AutoClose static final Receiver receiver = Receiver.plain();
  static final String LONG_VALUE = "x".repeat(3000);
  static Hook hook;
  static String prefix;

  @RegisterExtension static final StopAtFirstFailure stopAtFirstFailure = new StopAtFirstFailure();

  @Test
  @Order(0)
  void aFirstDeploymentThatFailsKeepsItsLogs() throws Exception {
    stack.current.writeTemplate(stack.emulator(), false, Map.of());
    Path file = stack.current.folder.resolve("template.yaml");
    Template broken = Template.read(file.toString());
    broken
        .at("Resources")
        .fields()
        .put(
            "Refused",
            Map.of(
                "Type", "AWS::SQS::Queue",
                "DependsOn", "ApiFunctionAliaslive",
                "Properties", Map.of("VisibilityTimeout", -1)));
    Files.writeString(file, broken.yaml());

    assertThatThrownBy(() -> stack.followGuide("The first deployment", ""))
        .hasMessageContainingAll("--disable-rollback", "VisibilityTimeout");

    assertThat(
            stack
                .formation
                .describeStackResource(
                    get -> get.stackName(stack.name).logicalResourceId("ApiLogs"))
                .stackResourceDetail()
                .resourceStatusAsString())
        .isEqualTo("CREATE_COMPLETE");
    stack.formation.rollbackStack(
        rollback -> rollback.stackName(stack.name).retainExceptOnCreate(true));
    stack.awaitValue(
        () -> stack.formation.describeStacks(all -> {}).stacks(),
        all -> all.stream().noneMatch(one -> one.stackStatusAsString().endsWith("IN_PROGRESS")));
    delete(stack.name);
  }

  @Test
  @Order(1)
  void aFreshStackPassesTheCheckWithWarnings() throws Exception {
    stack.current.writeTemplate(stack.emulator(), false, Map.of());
    stack.followGuide("The first deployment", "");
    String topic = stack.newTopic();
    stack.updateInLocalMode(
        stack.current,
        Map.of(
            "RetrySchedule",
            UnfinishedWork.RETRY_SCHEDULE,
            "AlarmTopicArn",
            topic,
            "EndpointDefaults",
            "{\"headers\":{\"X-Long\":\"" + LONG_VALUE + "\"}}",
            "TrustedCa",
            Authority.ROOT.pem().replace("\n", "")));
    assertThat(
            assertCommandExitsWith(
                0, "check", "--stack", stack.name, "--url", receiver.url(), "--wait", "300"))
        .contains(
            "concurrency is 10",
            "has no confirmed subscription",
            "a recent sweep",
            "erase the project")
        .doesNotContain("disabled", "FAILED");
    stack.assertNothingWasDenied();
  }

  @Test
  @Order(2)
  void workIsLeftUndoneAndADisabledMappingFailsTheCheck() throws Exception {
    stack.admin().post("/projects", "{\"id\":\"acme\",\"name\":\"Acme\"}").ok();
    hook = Hook.create(acme(), receiver);
    acme().post("/events", Tenant.event("delivered", "a")).ok();
    stack.awaitValue(() -> hook.states(), List.of("delivered 1")::equals);
    assertThat(receiver.requests())
        .last()
        .matches(last -> LONG_VALUE.equals(last.header("X-Long")));
    receiver.answers(503);
    acme().post("/events", Tenant.event("waiting", "a")).ok();
    stack.awaitValue(() -> hook.deliveryOf("waiting").number("attemptCount"), count -> count > 0);

    try (var lambda = stack.emulator().client(LambdaClient.builder())) {
      for (String mapping : List.of("FanOutFunctionNewEvents", "IngestFunctionMessages")) {
        lambda.updateEventSourceMapping(update -> update.uuid(resource(mapping)).enabled(false));
      }
    }
    acme().post("/events", Tenant.event("not-fanned-out", "a")).ok();
    stack.sqs.sendMessage(
        send ->
            send.queueUrl(stack.storage("IngestQueue"))
                .messageBody(Tenant.event("queued", "a").put("projectId", "acme").toString()));

    assertThat(assertCommandExitsWith(1, "check", "--stack", stack.name, "--wait", "5"))
        .contains("FanOutFunctionNewEvents is disabled", "Fan-out lag", "FanOutParallelism")
        .containsPattern("FAILED.* fan-out");
  }

  @Test
  @Order(3)
  void aPermissionThatIsRemovedFailsTheCheck() throws Exception {
    try (var iam = stack.emulator().client(IamClient.builder())) {
      String role = resource("ApiRole");
      String policy =
          URLDecoder.decode(
              iam.getRolePolicy(get -> get.roleName(role).policyName("work")).policyDocument(),
              UTF_8);
      // The first such permission is the one for the events table.
      iam.putRolePolicy(
          put ->
              put.roleName(role)
                  .policyName("work")
                  .policyDocument(policy.replaceFirst("dynamodb:PutItem", "dynamodb:GetItem")));
    }
    assertThat(assertCommandExitsWith(4, "check", "--stack", stack.name))
        .containsPattern("FAILED.* publish:")
        .contains("API errors");
    assertThat(stack.admin().all("/projects")).hasSize(1);
    Files.writeString(stack.current.folder.resolve("postrider.api.ApiHandler.log"), "");
  }

  @Test
  @Order(4)
  void aDeletedStackIsRestoredIntoTheExample() throws Exception {
    prefix = stack.storage("ControlTable").replaceFirst("Control.*", "");
    stack.current.writeTemplate(stack.emulator(), true, Map.of("HeaderPrefix", "Shop"));
    stack.sam.run(stack.current.withShop(), "deploy");
    stack.name = stack.output("shop", "WebhooksStack");

    assertThat(assertCommandExitsWith(1, "restore", "--stack", stack.name, "--from", prefix))
        .contains("still runs");

    delete("postrider");
    stack.awaitStartUp();
    receiver.answers(204);
    int before = receiver.requests().size();
    assertThat(assertCommandExitsWith(0, "restore", "--stack", stack.name, "--from", prefix))
        .contains("Restored.")
        .containsPattern("3 +events");
    stack.awaitValue(
        () -> acme().all("/webhook-deliveries?status=delivered").size(), count -> count == 4);
    assertThat(assertCommandExitsWith(0, "restore", "--stack", stack.name, "--from", prefix))
        .contains("already");
    assertThat(
            receiver.requests().stream()
                .skip(before)
                .map(request -> request.header("Shop-Event-Id")))
        .containsExactlyInAnyOrder("waiting", "not-fanned-out", "queued");
    assertThat(receiver.requests().stream().skip(before)).allMatch(Installation::isSigned);
  }

  @Test
  @Order(5)
  void theKeyIsRotatedAndTheExamplePublishesThroughTheOutbox() throws Exception {
    assertThat(assertCommandExitsWith(0, "rotate-data-key", "--stack", stack.name))
        .contains("Rotated.");
    assertThat(
            stack.sam.invoke(
                stack.output("shop", "PlaceOrder"), "{\"project\":\"acme\",\"order\":\"4711\"}"))
        .contains("placed-4711");
    stack.awaitValue(
        receiver::requests,
        all ->
            all.stream()
                .anyMatch(request -> request.body().contains("placed-4711") && isSigned(request)));
    stack.assertNothingWasDenied();
  }

  @Test
  @Order(6)
  void theDemoRunsThroughALinkToTheCommand() throws Exception {
    Path link =
        Files.createSymbolicLink(
            stack.folder.resolve("link"), stack.current.source.resolve("bin/postrider"));
    assertThat(Program.outputOf(stack.folder, link.toString(), "demo"))
        .contains("both signatures were verified");
  }

  /** Stands in for "sam delete", which refuses the emulator's URLs of nested templates. */
  private static void delete(String name) {
    stack.formation.deleteStack(delete -> delete.stackName(name));
    stack
        .formation
        .waiter()
        .waitUntilStackDeleteComplete(
            describe -> describe.stackName(name),
            waiter -> waiter.backoffStrategyV2(BackoffStrategy.fixedDelay(Duration.ofSeconds(1))));
  }

  private static boolean isSigned(Receiver.Request request) {
    return new Receiver.Request(
            "",
            List.of("BusinessMode-Signature: " + request.header("Shop-Signature")),
            request.body())
        .isSignedWith(hook.secret());
  }

  private static Tenant acme() {
    return new Tenant(stack.admin(), "acme");
  }

  private static String resource(String logicalId) {
    return stack.resources().stream()
        .filter(one -> one.logicalResourceId().equals(logicalId))
        .findAny()
        .orElseThrow()
        .physicalResourceId();
  }

  private static String assertCommandExitsWith(int exitCode, String... arguments)
      throws IOException, InterruptedException {
    var variables = new HashMap<>(stack.sam.variables());
    variables.put("JAVA_HOME", System.getProperty("java.home"));
    Program run =
        Program.run(
            stack.folder,
            variables,
            Stream.concat(
                    Stream.of(stack.current.source.resolve("bin/postrider").toString()),
                    Stream.of(arguments))
                .toList());
    assertThat(run.exitCode()).as(run::output).isEqualTo(exitCode);
    return run.output();
  }
}
