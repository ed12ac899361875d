package postrider.outage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static postrider.api.Calls.json;
import static postrider.api.Calls.texts;

import com.amazonaws.services.lambda.runtime.events.DynamodbEvent;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.dev.run.Invocation;
import postrider.dev.run.StreamSource;
import postrider.testing.Damage;
import postrider.testing.Hook;
import postrider.testing.Logs;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.Ses;
import postrider.testing.Tenant;
import postrider.testing.TestEmulator;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.streams.DynamoDbStreamsClient;
import software.amazon.awssdk.services.sesv2.model.SendEmailRequest;

class HealthTest {
  static final String FROM = "webhooks@saas.test";
  static final Ses ses = new Ses(TestEmulator.get());

  @AutoClose static final Rig rig = Rig.start("RETRY_SCHEDULE", "300d", "ALERT_EMAIL_FROM", FROM);

  @AutoClose
  static final DynamoDbStreamsClient streams =
      rig.storage.emulator().client(DynamoDbStreamsClient.builder());

  static final StreamSource alerts = new StreamSource(streams, rig.storage.output("EVENTS_STREAM"));

  @AutoClose final Receiver receiver = Receiver.tls();
  final Tenant tenant = rig.tenant();
  final String mailbox = tenant.id() + "@customer.test";
  final Hook hook = Hook.create(tenant, receiver);

  private static void verifyTheSender() {
    TestEmulator.assumeItHas("SES v2");
    ses.verify(FROM);
  }

  @AfterEach
  void leaveTheList() {
    rig.aws.reset();
    mail();
    hook.delete();
  }

  /** Makes one attempt, this many seconds after the previous one. */
  private void attempt(int seconds, int status) {
    receiver.answers(status);
    rig.clock.advance(Duration.ofSeconds(seconds));
    tenant.publish();
    rig.settle();
  }

  private void fail() {
    attempt(0, 500);
    attempt(150, 500);
    attempt(150, 500);
  }

  private String state() {
    return hook.read().object("health").text("state");
  }

  private List<String> healthEvents() {
    return texts(tenant.all("/events?service=true"), "type");
  }

  private static List<String> failing() {
    return texts(rig.admin.all("/webhook-endpoints?health=failing").toList(), "id");
  }

  private static void mail() {
    while (alerts.deliver(rig.handlers.alerts().orElseThrow(), Invocation.start())) {
      // until it is empty
    }
  }

  /** Invokes the alerts function as its schedule does. */
  private static void sendPostponedMail() {
    var empty = new DynamodbEvent();
    empty.setRecords(List.of());
    rig.handlers.alerts().orElseThrow().handleRequest(empty, Invocation.start());
  }

  private void subscribe() {
    verifyTheSender();
    tenant.call("PATCH", "", Json.object().put("alertEmail", mailbox)).ok();
  }

  private List<String> subjects() {
    mail();
    sendPostponedMail();
    return texts(ses.mailsTo(mailbox), "Subject").stream()
        .map(subject -> subject.replace("A webhook endpoint ", ""))
        .toList();
  }

  @Test
  void threeFailuresOverFiveMinutesMakeAnEndpointFailingAndOneSuccessMakesItHealthy() {
    attempt(0, 500);
    Instant first = rig.clock.instant();
    attempt(400, 500);
    assertThat(state()).as("after two").isEqualTo("ok");
    attempt(0, 500);
    attempt(0, 500);

    Answer health = hook.read().object("health");
    assertThat(health.text("state") + " " + health.text("lastErrorCode"))
        .isEqualTo("failing http_status");
    assertThat(Instant.parse(health.text("failingSince"))).isEqualTo(first);
    assertThat(failing()).containsExactly(hook.id());
    assertThat(receiver.requests()).hasSize(4);

    attempt(0, 204);
    attempt(0, 204);
    assertThat(hook.read().object("health").body())
        .isEqualTo(json("{'state':'ok','failingSince':null,'lastErrorCode':null}"));
    assertThat(failing()).isEmpty();
    assertThat(healthEvents())
        .containsExactly("webhook_endpoint.healthy", "webhook_endpoint.failing");
  }

  @Test
  void aShortOrInterruptedRunOfFailuresDoesNotChangeHealth() {
    IntStream.range(0, 5).forEach(i -> attempt(70, 500));
    attempt(0, 204);
    attempt(100, 500);
    attempt(100, 500);
    attempt(100, 500);
    assertThat(state()).isEqualTo("ok");
    assertThat(healthEvents()).isEmpty();
  }

  @Test
  void aFailingEndpointStaysListedThroughPausesAndChangesUntilItIsDisabled() {
    fail();
    hook.act("pause");
    hook.patch(Json.object().put("url", receiver.url("127.0.0.1", "/moved"))).ok();
    assertThat(rig.admin.all("/webhook-endpoints?health=failing&hold=paused")).hasSize(1);
    assertThat(rig.admin.all("/webhook-endpoints?health=failing&hold=suspended")).isEmpty();
    hook.act("resume");
    assertThat(failing()).containsExactly(hook.id());
    hook.act("disable");
    assertThat(failing()).isEmpty();
  }

  @Test
  void neitherAHealthyEndpointNorOneThatGoesOnFailingIsWritten() {
    Supplier<Object> row =
        () ->
            rig.rows("CONTROL").stream()
                .filter(one -> one.get("sk").s().equals(hook.id().replace("ep_", "endpoint#")))
                .toList();
    Object healthy = row.get();
    attempt(0, 204);
    assertThat(row.get()).isEqualTo(healthy);
    fail();
    Object failing = row.get();
    attempt(0, 500);
    receiver.does((request, socket) -> socket.close());
    tenant.publish();
    rig.settle();
    assertThat(row.get()).isEqualTo(failing);

    rig.clock.advance(Duration.ofSeconds(10));
    tenant.publish();
    rig.settle();
    assertThat(hook.read().object("health").text("lastErrorCode")).isEqualTo("connection_error");
  }

  @Test
  void aFailedDeliveryOfAServiceEventDoesNotCount() throws IOException {
    try (Receiver refusing = Receiver.tls().answers(500)) {
      Hook listener = Hook.create(tenant, refusing, "eventTypes", List.of("webhook_endpoint.*"));
      for (int i = 0; i < 2; i++) {
        fail();
        attempt(0, 204);
      }
      assertThat(refusing.requests()).hasSize(4);
      assertThat(listener.read().object("health").optional("lastErrorCode")).isNull();
    }
  }

  @Test
  void eachHealthChangeIsMailedAtMostOnceAnHourWithNamesKeptAsText() {
    verifyTheSender();
    tenant
        .call(
            "PATCH",
            "",
            Json.object().put("alertEmail", mailbox).put("name", "Müller\r\nBcc: x@y.test"))
        .ok();
    hook.patch(Json.object().put("name", "<b>A</b>\n\nClick\u202e")).ok();
    fail();
    mail();
    attempt(3599, 204);
    mail();
    fail();
    rig.clock.advance(Duration.ofHours(1));
    mail();
    attempt(3600, 204);
    mail();

    List<Answer> mails = ses.mailsTo(mailbox);
    assertThat(texts(mails, "Subject"))
        .containsExactly(
            "A webhook endpoint is failing",
            "A webhook endpoint is failing",
            "A webhook endpoint works again");
    assertThat(mails.get(0).text("BodyText"))
        .contains(
            "Müller  Bcc: x@y.test (" + tenant.id(),
            "<b>A</b>  Click  (" + hook.id(),
            "http_status")
        .doesNotContain(receiver.url());
    assertThat(mails.get(0).optional("BodyHtml")).isNullOrEmpty();
  }

  @Test
  void aChangeWithinTheHourIsMailedAfterItAndAFailureNeverWaitsBehindARecoveryMail() {
    subscribe();
    fail();
    mail();
    attempt(60, 204);
    assertThat(subjects()).containsExactly("is failing");
    rig.clock.advance(Duration.ofHours(1));
    assertThat(subjects()).containsExactly("is failing", "works again");

    for (int flap = 0; flap < 3; flap++) {
      fail();
      assertThat(subjects()).containsExactly("is failing", "works again", "is failing");
      attempt(0, 204);
      mail();
    }
    for (int hours = 0; hours < 2; hours++) {
      rig.clock.advance(Duration.ofHours(1));
      assertThat(subjects()).hasSize(4).endsWith("works again");
    }
  }

  @Test
  void noMailSaysThatAllIsWellWhileAnotherEndpointFails() throws IOException {
    subscribe();
    try (Receiver broken = Receiver.tls().answers(500)) {
      Hook other = Hook.create(tenant, broken);
      fail();
      assertThat(subjects()).containsExactly("Webhook endpoints are failing");
      rig.clock.advance(Duration.ofHours(1));
      assertThat(subjects()).as("the same state is not mailed again").hasSize(1);
      attempt(0, 204);

      assertThat(subjects()).hasSize(2).endsWith("is failing");
      assertThat(ses.mailsTo(mailbox).get(1).text("BodyText"))
          .contains(other.id())
          .doesNotContain(hook.id());
      other.delete().ok();
    }
  }

  @Test
  void theLastMailIsTrueAlsoIfTheEndpointThatChangedLastIsDeleted() {
    subscribe();
    fail();
    mail();
    attempt(0, 204);
    fail();
    mail();
    hook.delete().ok();
    rig.clock.advance(Duration.ofHours(1));

    assertThat(subjects()).containsExactly("is failing", "No webhook endpoint is failing");
  }

  @Test
  void aDamagedEndpointPostponesItsProjectsMailAndHoldsUpNoAlert() {
    subscribe();
    fail();
    Runnable repair =
        Damage.damage(
            rig,
            "CONTROL",
            "project#" + tenant.id(),
            "endpoint#",
            "options",
            AttributeValue.fromS("{"));
    assertThat(subjects()).isEmpty();

    repair.run();
    assertThat(subjects()).containsExactly("is failing");
  }

  @Test
  void aPostponedMailGoesWithItsProject() {
    subscribe();
    fail();
    mail();
    attempt(0, 204);
    mail();
    tenant.call("DELETE", "").ok();
    rig.clock.advance(Duration.ofHours(1));

    assertThat(subjects()).containsExactly("is failing");
    assertThat(rig.rows("CONTROL"))
        .noneMatch(
            row -> row.get("pk").s().startsWith("mail#") && row.toString().contains(tenant.id()));
  }

  @Test
  void aMailThatSesFailsOnIsTriedAgainAndOneThatItRefusesHoldsUpNothing() {
    subscribe();
    fail();
    rig.aws.fail(SendEmailRequest.class::isInstance);
    assertThatThrownBy(HealthTest::mail).hasMessageContaining("unfinished");
    rig.aws.reset();
    mail();
    assertThat(ses.mailsTo(mailbox)).hasSize(1);

    attempt(3600, 204);
    rig.aws.before(
        request ->
            request instanceof SendEmailRequest mail
                ? mail.toBuilder().fromEmailAddress("unverified@other.test").build()
                : request);
    try (var logs = new Logs()) {
      mail();
      assertThat(logs.of("mail refused"))
          .map(line -> line.text("code"))
          .containsExactly("MessageRejected");
    }
  }
}
