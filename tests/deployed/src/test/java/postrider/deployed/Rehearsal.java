package postrider.deployed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import postrider.client.Answer;
import postrider.dev.Home;
import postrider.testing.Authority;
import postrider.testing.Receiver;
import postrider.testing.Receiver.Behaviour;
import postrider.testing.SvixPython;
import postrider.testing.Tenant;
import postrider.testing.Unchecked;
import software.amazon.awssdk.services.eventbridge.EventBridgeClient;

/**
 * Follows one stack step by step. Work that waits for the sweeper or a job begins in one step and
 * is checked in a later one. It runs under {@code -Pdeployed}, and logs to target/rehearsal-*.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class Rehearsal {

  private static final Map<String, String> parameters = new HashMap<>();

  @AutoClose static final Deployment stack = Unchecked.get(Deployment::new);
  @AutoClose static final Incidents incidents = new Incidents(stack);
  static final Traffic traffic = new Traffic(stack);
  static RouteTour tour;

  @RegisterExtension static final StopAtFirstFailure stopAtFirstFailure = new StopAtFirstFailure();

  @AfterEach
  void assertNothingWasDenied() {
    if (!stopAtFirstFailure.failed) {
      stack.assertNothingWasDenied();
    }
  }

  @Test
  @Order(1)
  void theTemplateAsItIsPassesSamValidateAndSamBuild() throws Exception {
    stack.sam.run(Home.file("."), "validate", "--lint");
    Path built = stack.folder.resolve("built");
    stack.sam.run(
        stack.folder,
        "build",
        "--template",
        Home.file("template.yaml").toString(),
        "--build-dir",
        built.toString());

    assertThat(built.resolve("template.yaml")).content().contains("function.zip");
    assertThat(stack.template.functions().values())
        .allSatisfy(
            function ->
                assertThat(Home.file(function.text("CodeUri")).toFile())
                    .size()
                    .isLessThan(30_000_000));
  }

  @Test
  @Order(2)
  void aFirstDeploymentServesTheRoutesAndRefusesLoopback() throws Exception {
    stack.current.writeTemplate(stack.emulator(), false, Map.of());
    stack.followGuide("A new account", "");
    String topic = stack.newTopic();
    stack.current.writeTemplate(stack.emulator(), false, Map.of());
    stack.followGuide("Alarms", "TOPIC_ARN=" + topic);
    assertThat(stack.parameters())
        .containsEntry("AlarmTopicArn", topic)
        .containsEntry("SenderConcurrency", "2")
        .containsEntry("SlowSenderConcurrency", "2")
        .containsEntry("JobConcurrency", "2")
        .containsEntry("IngestConcurrency", "2");
    stack.awaitStartUp();

    tour = new RouteTour(stack);
    try (var receiver = Receiver.tls()) {
      tour.assertFirstRoutesWork(receiver);
      assertThat(receiver.connections()).isZero();
    }
  }

  @Test
  @Order(3)
  void aRetryIsLostWithItsQueue() throws Exception {
    parameters.putAll(
        Map.of(
            "RetrySchedule",
            "1s,1h",
            "DeliveryTimeout",
            "3s",
            "SuspendAfterFailures",
            "1",
            "SuspendAfter",
            "1ms",
            "ProbeInterval",
            "2s",
            "OperatorEventBus",
            "default",
            "FailingAfter",
            "1ms",
            "AlertEmailFrom",
            Traffic.MAIL_SENDER,
            "Catalog",
            "strict",
            "TrustedCa",
            Authority.ROOT.pem().replace("\n", "")));
    parameters.put("AwsDestinations", "true");
    stack.updateInLocalMode(stack.current, parameters);
    incidents.loseARetry();
  }

  @Test
  @Order(4)
  void aDeliveryStaysPendingThroughAnUpdateAndThenGoesOutUnderTheNewSettings() throws Exception {
    Tenant tenant = Tenant.create(stack.admin());
    try (var receiver =
        Receiver.tls().does(Behaviour.hang(), Behaviour.status(500), Behaviour.status(204))) {
      tenant.endpoint(receiver.url());
      tenant.publish();
      Answer pending =
          stack
              .awaitValue(
                  tenant::deliveries,
                  all -> all.size() == 1 && all.get(0).number("attemptCount") == 2)
              .get(0);

      // A wait of three days will make a sender extend its event's life.
      parameters.putAll(Map.of("HeaderPrefix", "Acme", "Retention", "90d", "RetrySchedule", "3d"));
      stack.updateInLocalMode(stack.current, parameters);

      assertThat(tenant.delivery().body()).isEqualTo(pending.body());
      tenant.retry(pending).ok();
      stack.awaitValue(() -> tenant.delivery().text("status"), "delivered"::equals);
      assertThat(receiver.requests())
          .last()
          .matches(last -> pending.text("id").equals(last.header("Acme-Delivery-Id")));
      stack.awaitLog("SenderFunction", "\"attempt\".*" + pending.text("id"));
      stack.awaitLog("SenderFunction", "\"_aws\".*\"Delivered\":");
    }
  }

  @Test
  @Order(5)
  void theToursJobsEndAndEveryRouteOfBothApisIsCalled() throws Exception {
    tour.assertRemainingRoutesWork();

    assertThat(tour.missed()).isEmpty();
    try (var receiver = Receiver.tls()) {
      SvixPython.run("every_operation.py", stack.admin().url(), stack.adminKey(), receiver.url());
    }
  }

  @Test
  @Order(6)
  void aWideEventGetsDeferredFanOutAndTwoFirstAttemptsAreLost() throws Exception {
    traffic.publishToManyEndpoints();
    incidents.loseFirstAttempts();
  }

  @Test
  @Order(7)
  void theScheduledSweeperSendsTheLostRetryAgain() {
    stack.awaitLog("SweeperFunction", "\"_aws\".*\"Sweeps\":0");
    incidents.awaitTheLostRetry();
  }

  @Test
  @Order(8)
  void theOutboxAndTheQueuePublishAndAnErasureTakesWhatTheyRejected() throws Exception {
    traffic.publishThroughTheOutboxAndTheQueue();
  }

  @Test
  @Order(9)
  void aCircuitBreakerTripsAndRecoversAndTheOperatorHearsOfIt() throws Exception {
    traffic.assertACircuitBreakerTripsAndRecovers();
  }

  @Test
  @Order(10)
  void aFailingEndpointsProjectGetsAMailAndRolesTokensAndCertificatesWork() throws Exception {
    traffic.assertAFailingEndpointCausesAMail();
    traffic.assertACustomersQueueAndBusGetAnEvent();
    traffic.assertTokenAndCertificateAreSent();
  }

  /**
   * The order matters: otherwise the repair could write the missing row before the reconciler runs.
   */
  @Test
  @Order(11)
  void theReconcilerFindsTheLostAttemptsAndRestoredEventsAreFannedOutAgain() {
    incidents.awaitTheReconciler();
    incidents.restoreTheEvent();
    incidents.discardTheEventsBatch();
  }

  @Test
  @Order(12)
  void everyScheduledCallWithNothingToDoIsAnswered() {
    try (var bus = stack.emulator().client(EventBridgeClient.builder())) {
      assertThat(bus.listRules(list -> list.eventBusName("default")).rules())
          .filteredOn(
              rule -> String.valueOf(rule.scheduleExpression()).matches("rate.(1 day|5 minutes)."))
          .map(rule -> bus.listTargetsByRule(list -> list.rule(rule.name())).targets().get(0))
          .hasSize(6)
          .allSatisfy(
              target ->
                  assertThat(stack.sam.invoke(target.arn(), target.input()))
                      .containsPattern("\"batchItemFailures\": ?\\[]|\"statusCode\": ?200"));
    }
  }

  @Test
  @Order(13)
  void aProjectWithAnUnreadableEndpointIsQuarantinedAndAnotherGoesOn() throws Exception {
    incidents.damageAnEndpoint();
  }

  @Test
  @Order(14)
  void theDiscardedBatchIsRepaired() {
    incidents.awaitTheRepair();
  }

  @Test
  @Order(15)
  void everyPermissionOfEveryRoleWasUsed() {
    await()
        .atMost(Duration.ofSeconds(30))
        .untilAsserted(() -> assertThat(RolePermissions.unused(stack)).isEmpty());
  }
}
