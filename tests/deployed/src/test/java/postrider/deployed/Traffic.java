package postrider.deployed;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.testing.Authority;
import postrider.testing.CustomerAccount;
import postrider.testing.Hook;
import postrider.testing.Receiver;
import postrider.testing.Ses;
import postrider.testing.Tenant;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.eventbridge.EventBridgeClient;
import software.amazon.awssdk.services.sqs.model.QueueAttributeName;

/** Sends events through a deployed stack, along the paths that one plain publish does not take. */
record Traffic(Deployment stack) {
  static final String MAIL_SENDER = "webhooks@saas.test";

  void assertAFailingEndpointCausesAMail() throws IOException {
    var ses = new Ses(stack.emulator());
    ses.verify(MAIL_SENDER);
    Tenant tenant = Tenant.create(stack.admin());
    tenant.call("PATCH", "", Json.object().put("alertEmail", "ops@customer.test")).ok();
    try (var receiver = Receiver.plain().answers(500)) {
      Hook hook = Hook.create(tenant, receiver);
      stack.awaitValue(
          () -> {
            tenant.publish();
            return hook.read().object("health").text("state");
          },
          "failing"::equals);
      assertThat(stack.admin().all("/webhook-endpoints?health=failing"))
          .map(endpoint -> endpoint.text("id"))
          .contains(hook.id());
      assertThat(
              stack.awaitValue(() -> ses.mailsTo("ops@customer.test"), mails -> !mails.isEmpty()))
          .singleElement()
          .matches(mail -> mail.text("BodyText").contains(hook.id()));
    }
  }

  void assertACustomersQueueAndBusGetAnEvent() {
    Tenant tenant = Tenant.create(stack.admin());
    try (var customer = new CustomerAccount(stack.emulator(), "eu-west-1")) {
      Map.of("sqs", customer.queue("sqs"), "eventbridge", customer.bus("eventbridge"))
          .forEach(
              (kind, arn) -> {
                Answer target =
                    tenant
                        .withNewKey()
                        .post(
                            "/webhook-endpoints",
                            Json.object()
                                .put("name", kind)
                                .put("kind", kind)
                                .put(
                                    "target",
                                    Json.object()
                                        .put("arn", arn)
                                        .put("roleArn", CustomerAccount.roleArn(kind))))
                        .ok()
                        .object("target");
                customer.createRole(kind, target.text("trustPolicy"));
                customer.permit(kind, target.text("permissionsPolicy"));
              });
      String id = tenant.publish().text("id");
      Stream.of("sqs", "eventbridge")
          .forEach(
              queue ->
                  assertThat(
                          stack
                              .awaitValue(() -> customer.messages(queue), all -> !all.isEmpty())
                              .get(0)
                              .body())
                      .contains(id));
    }
  }

  void assertTokenAndCertificateAreSent() throws IOException {
    Tenant tenant = Tenant.create(stack.admin());
    Authority own = Authority.root("A customer's root");
    Authority client = own.issueToClient("sender", "RSA");
    String token = "{\"access_token\":\"granted\"}";
    try (var receiver =
        Receiver.forClientsOf(own)
            .does(
                Receiver.Behaviour.raw(
                    "HTTP/1.1 200 OK\r\nContent-Length: " + token.length() + "\r\n\r\n" + token))) {
      Hook.create(
          tenant,
          receiver,
          "signatureScheme",
          "body",
          "oauth2",
          Json.object()
              .put("tokenUrl", receiver.url())
              .put("clientId", "a")
              .put("clientSecret", "b"),
          "tls",
          Json.object()
              .put("clientCertificate", client.pem())
              .put("clientKey", client.keyPem())
              .put("trustedCa", own.pem()));
      tenant.publish();
      assertThat(stack.awaitValue(receiver::requests, all -> all.size() == 2).get(1))
          .matches(
              request ->
                  request.header("Authorization").equals("Bearer granted")
                      && request.header("X-Webhook-Signature").length() == 64);
    }
  }

  void publishToManyEndpoints() throws IOException {
    Tenant tenant = Tenant.create(stack.admin());
    try (var receiver = Receiver.plain()) {
      IntStream.range(0, 30).forEach(i -> tenant.endpoint(receiver.url()));
      tenant.publish();

      stack.awaitValue(() -> receiver.requests().size(), count -> count >= 30);
    }
  }

  void publishThroughTheOutboxAndTheQueue() throws IOException {
    Tenant tenant = Tenant.create(stack.admin());
    tenant
        .api()
        .post("/api-keys", Json.object().put("name", "Key").put("projectId", tenant.id()))
        .ok();
    String outbox = stack.storage("OutboxTable");
    String ingest = stack.storage("IngestQueue");
    try (var receiver = Receiver.plain()) {
      Hook.create(tenant, receiver, "ordering", "resource");
      for (String fields :
          List.of(
              "\"type\":\"good\",\"resource\":{\"type\":\"a\",\"id\":\"b\"},\"data\":{}}",
              "\"type\":\"good\",\"resource\":{\"type\":\"a\",\"id\":\"c\"},\"data\":{\"breaks\":\"the schema\"}}")) {
        var item =
            Map.of(
                "projectId",
                AttributeValue.fromS(tenant.id()),
                "id",
                AttributeValue.fromS(UUID.randomUUID().toString()),
                "body",
                AttributeValue.fromS("{" + fields));
        stack.dynamo.putItem(put -> put.tableName(outbox).item(item));
        stack.sqs.sendMessage(
            send ->
                send.queueUrl(ingest)
                    .messageBody("{\"projectId\":\"" + tenant.id() + "\"," + fields));
      }

      stack.awaitValue(() -> receiver.requests().size(), count -> count == 2);
      stack.awaitLog("OutboxFunction", "\"Rejected\":1");
      stack.awaitLog("IngestFunction", "\"Rejected\":1");
    }

    tenant.post("/erasures", Json.object().put("resourceId", "c")).ok();
    stack.awaitValue(
        () -> stack.dynamo.scan(scan -> scan.tableName(outbox)).toString(),
        items -> !items.contains("breaks"));

    tenant.call("DELETE", "").ok();
    stack.awaitValue(
        () -> stack.dynamo.scan(scan -> scan.tableName(outbox)).count(), count -> count == 0);
  }

  void assertACircuitBreakerTripsAndRecovers() throws IOException {
    String alerts = queueForRecoveries();
    Tenant tenant = Tenant.create(stack.admin());
    try (var receiver = Receiver.plain().answers(500)) {
      String endpoint =
          "/webhook-endpoints/"
              + tenant
                  .with("Idempotency-Key", "k")
                  .post(
                      "/webhook-endpoints",
                      Json.object()
                          .put("name", "Flaky")
                          .put("url", receiver.url())
                          .put("circuitBreaker", true)
                          .put("rateLimitPerSecond", 1)
                          .put("captureResponseBody", true))
                  .ok()
                  .text("id");
      IntStream.range(0, 4).forEach(i -> tenant.publish());
      stack.awaitValue(() -> tenant.get(endpoint).optional("hold") != null, hasHold -> hasHold);

      tenant.publish();
      receiver.answers(204);

      assertThat(
              stack
                  .awaitValue(
                      () ->
                          stack.sqs.receiveMessage(receive -> receive.queueUrl(alerts)).messages(),
                      messages -> !messages.isEmpty())
                  .get(0)
                  .body())
          .contains(tenant.id());
      assertThat(tenant.get(endpoint).optional("hold")).isNull();
    }
  }

  /** What an operator would put behind the bus. */
  private String queueForRecoveries() {
    String alerts = stack.sqs.createQueue(create -> create.queueName("alerts")).queueUrl();
    stack.sqs.setQueueAttributes(
        set ->
            set.queueUrl(alerts)
                .attributes(
                    Map.of(
                        QueueAttributeName.POLICY,
                        "{\"Statement\":[{\"Effect\":\"Allow\",\"Principal\":{\"Service\":\"events.amazonaws.com\"},\"Action\":\"sqs:SendMessage\",\"Resource\":\"*\"}]}")));
    try (var bus = stack.emulator().client(EventBridgeClient.builder())) {
      bus.putRule(
          rule ->
              rule.name("alerts")
                  .eventPattern("{\"detail-type\":[\"webhook_endpoint.recovered\"]}"));
      bus.putTargets(
          put ->
              put.rule("alerts")
                  .targets(
                      target ->
                          target.id("queue").arn("arn:aws:sqs:us-east-1:000000000000:alerts")));
    }
    return alerts;
  }
}
