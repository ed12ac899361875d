package postrider.kinds;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.api.Calls;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.dev.emulator.MiniStack;
import postrider.dev.emulator.Storage;
import postrider.testing.CustomerAccount;
import postrider.testing.Hook;
import postrider.testing.MovedClock;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.Soon;
import postrider.testing.Tenant;
import postrider.testing.Unchecked;
import software.amazon.awssdk.services.eventbridge.model.DescribeEventBusRequest;
import software.amazon.awssdk.services.sqs.model.Message;
import software.amazon.awssdk.services.sqs.model.SendMessageRequest;
import software.amazon.awssdk.services.sts.model.AssumeRoleRequest;

/** Runs in an emulator of its own, which enforces each role's policies. */
class AwsTargetsTest {
  @AutoClose
  static final MiniStack emulator =
      Unchecked.get(() -> MiniStack.enforcingIam(Path.of("target/emulator-iam").toAbsolutePath()));

  static final Storage storage = Unchecked.get(() -> Storage.deploy(emulator.emulator(), "iam"));

  @AutoClose
  final Rig rig =
      new Rig(
          storage,
          new MovedClock(),
          Rig.strict("AWS_DESTINATIONS", "true", "RETRY_SCHEDULE", "1h,1h,1h,1h,1h"));

  @AutoClose final CustomerAccount customer = new CustomerAccount(emulator.emulator(), "eu-west-1");
  final Tenant tenant = rig.tenant();
  final String name = tenant.id();

  Answer create(Tenant in, String kind, String arn, String roleArn) {
    return in.withNewKey()
        .post(
            "/webhook-endpoints",
            Json.object()
                .put("name", "N")
                .put("kind", kind)
                .put("target", Json.object().put("arn", arn).put("roleArn", roleArn)));
  }

  /** Creates an endpoint, and a role with the trust policy that the endpoint asks for. */
  Hook working(String kind, String arn) {
    Answer created = create(tenant, kind, arn, CustomerAccount.roleArn(name)).ok();
    customer.createRole(name, created.object("target").text("trustPolicy"));
    customer.permit(name, created.object("target").text("permissionsPolicy"));
    return new Hook(tenant, created);
  }

  String error(Tenant of) {
    rig.settle();
    return of.attempts(of.deliveries().get(0)).get(0).optional("errorDetail");
  }

  @Test
  void eachErrorSaysWhatToFixUntilTheQueueGetsTheSignedEvent() {
    Answer created =
        create(
                tenant,
                "sqs",
                "arn:aws:sqs:eu-west-1:" + CustomerAccount.ID + ":" + name,
                CustomerAccount.roleArn(name))
            .ok();
    Answer target = created.object("target");
    tenant.publishData("{\"n\":10.50}");
    assertThat(error(tenant)).contains("trust policy", "000000000000", target.text("externalId"));
    rig.aws.reset();
    tenant.retry(tenant.delivery()).ok();
    assertThat(error(tenant)).contains("trust policy");
    assertThat(rig.aws.seen(AssumeRoleRequest.class)).isEmpty();
    customer.createRole(name, target.text("trustPolicy"));
    rig.clock.advance(Duration.ofSeconds(5));
    tenant.retry(tenant.delivery()).ok();
    assertThat(error(tenant)).contains("must allow sqs:SendMessage");
    customer.permit(name, target.text("permissionsPolicy"));
    tenant.retry(tenant.delivery()).ok();
    assertThat(error(tenant)).contains("Check the target's ARN");
    customer.queue(name);
    tenant.retry(tenant.delivery()).ok();
    assertThat(error(tenant)).isNull();

    Message message = customer.messages(name).get(0);
    var request =
        new Receiver.Request(
            "",
            List.of(
                "BusinessMode-Signature: "
                    + message.messageAttributes().get("BusinessMode-Signature").stringValue()),
            message.body());
    assertThat(request.isSignedWith(created.text("signingSecret"))).isTrue();
    assertThat(message.body()).endsWith("{\"n\":10.50}}");
    assertThat(rig.aws.seen(AssumeRoleRequest.class))
        .isNotEmpty()
        .allMatch(call -> call.policy().equals(target.text("permissionsPolicy")));
  }

  @Test
  void aFifoQueueGetsAGroupAndOneSessionServesManyEvents() {
    working("sqs", customer.queue(name + ".fifo"));
    tenant.publish();
    rig.settle();
    rig.aws.reset();
    tenant.publish();
    assertThat(error(tenant)).isNull();
    assertThat(rig.aws.seen(AssumeRoleRequest.class)).isEmpty();
    assertThat(customer.messages(name + ".fifo"))
        .hasSize(2)
        .allMatch(
            one -> one.attributesAsStrings().get("MessageDeduplicationId").startsWith("dlv_"));
  }

  @Test
  void aQueueTimeoutCostsAnAttemptAndAnStsTimeoutDoesNot() {
    working("sqs", customer.queue(name));
    tenant.publish();
    rig.aws.fail(AssumeRoleRequest.class::isInstance);
    rig.settle();
    rig.aws.fail(SendMessageRequest.class::isInstance);
    rig.advance(Duration.ofMinutes(7));

    assertThat(rig.aws.seen(SendMessageRequest.class))
        .anyMatch(send -> send.queueUrl().endsWith(name));
    assertThat(tenant.attempts(tenant.delivery()))
        .singleElement()
        .matches(attempt -> attempt.text("errorDetail").contains("did not answer"));
  }

  @Test
  void attemptsThatWaitedForASilentBusFailWithItAndAskNobodyAgain() {
    working("eventbridge", customer.bus(name));
    rig.aws.reset();
    rig.aws.fail(DescribeEventBusRequest.class::isInstance);
    tenant.publish();
    tenant.publish();
    rig.settle();

    assertThat(tenant.deliveries()).hasSize(2).allMatch(one -> one.number("attemptCount") == 1);
    assertThat(rig.aws.seen(DescribeEventBusRequest.class))
        .filteredOn(call -> call.name().endsWith(name))
        .hasSize(1);
  }

  @Test
  void aBusGetsTheBodyAsItsDetail() {
    working("eventbridge", customer.bus(name));
    String id = tenant.publish().text("id");
    assertThat(error(tenant)).isNull();
    assertThat(
            Soon.get(() -> customer.messages(name), all -> !all.isEmpty())
                .get(0)
                .body()
                .replace(" ", ""))
        .contains(id, "\"detail-type\":\"invoice.paid\"", "businessmode.webhooks");
  }

  @Test
  void aTestIsMarkedOnABus() {
    working("eventbridge", customer.bus(name)).act("test");
    assertThat(error(tenant)).isNull();
    assertThat(Soon.get(() -> customer.messages(name), all -> !all.isEmpty()).get(0).body())
        .containsIgnoringWhitespaces("\"resources\":[\"test\"]");
  }

  @Test
  void aBusTakesOnlyAnObject() {
    working("eventbridge", customer.bus(name))
        .patch(Json.object().put("template", "hi {{type}}"))
        .ok();
    tenant.publish();
    assertThat(error(tenant)).contains("only a JSON object");
  }

  @Test
  void aBusThatDoesNotExistIsAFailure() {
    working("eventbridge", customer.bus(name) + "-typo");
    tenant.publish();
    assertThat(error(tenant)).contains("Check the target's ARN");
  }

  @Test
  void anotherTenantCannotUseTheRole() {
    String queue = customer.queue(name);
    working("sqs", queue);
    tenant.publish();
    assertThat(error(tenant)).isNull();
    Tenant other = rig.tenant();
    create(other, "sqs", queue, CustomerAccount.roleArn(name)).ok();
    other.publish();
    assertThat(error(other)).contains("could not be assumed");
    assertThat(customer.messages(name)).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ",'Condition':{'StringLike':{'sts:ExternalId':'*'}}"})
  void aRoleThatWorksWithoutTheExternalIdIsRefusedThenAndLater(String condition) {
    String queue = customer.queue(name);
    working("sqs", queue);
    customer.trust(
        name,
        Calls.json(
            "{'Version':'2012-10-17','Statement':[{'Effect':'Allow','Principal':{'AWS':'arn:aws:iam::000000000000:root'},'Action':'sts:AssumeRole'"
                + condition
                + "}]}"));
    Calls.assertProblem(
        create(tenant, "sqs", queue, CustomerAccount.roleArn(name)),
        400,
        "invalid_request",
        "sts:ExternalId");
    tenant.publish();
    assertThat(error(tenant)).contains("without this endpoint's external id");
    assertThat(customer.messages(name)).isEmpty();
  }

  @Test
  void ourOwnAccountAndBadArnsAreRefusedAndTheExternalIdSurvivesAChange() {
    String queue = customer.queue(name);
    String role = CustomerAccount.roleArn(name);
    Map.of(
            List.of(queue, "arn:aws:iam::000000000000:role/a"),
            "your own account",
            List.of("arn:aws:sqs:us-east-1:000000000000:a", role),
            "your own account",
            List.of("https://sqs.eu-west-1.amazonaws.com/1/a", role),
            "not its URL",
            List.of(queue.replace("eu-west", "eu-best"), role),
            "no region",
            List.of(queue, "a"),
            "a role's ARN")
        .forEach(
            (arns, cause) ->
                Calls.assertProblem(
                    create(tenant, "sqs", arns.get(0), arns.get(1)),
                    400,
                    "invalid_request",
                    cause));
    Hook hook = working("sqs", queue);
    Answer changed =
        hook.patch(
                Json.object()
                    .put("target", Json.object().put("arn", queue + "2").put("roleArn", role)))
            .ok();
    assertThat(changed.object("target").text("externalId"))
        .isEqualTo(hook.created().object("target").text("externalId"));
  }

  @Test
  void awsTargetsAreOffUnlessTheOperatorTurnsThemOn() {
    String queue = customer.queue(name);
    working("sqs", queue);
    rig.redeploy(Rig.strict());
    Calls.assertProblem(
        create(tenant, "sqs", queue, CustomerAccount.roleArn(name)),
        400,
        "invalid_request",
        "AwsDestinations");
    tenant.publish();
    assertThat(error(tenant)).contains("turned off");
  }
}
