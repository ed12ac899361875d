package postrider.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.dev.run.Invocation;
import postrider.testing.Hook;
import postrider.testing.LiveRig;
import postrider.testing.Logs;
import postrider.testing.MovedQueues;
import postrider.testing.Receiver;
import postrider.testing.Receiver.Behaviour;
import postrider.testing.Rig;
import postrider.testing.Soon;
import postrider.testing.Tenant;
import software.amazon.awssdk.services.sqs.SqsClient;

class RequestTest {
  @AutoClose static final Rig rig = Rig.start();
  @AutoClose final Receiver receiver = Receiver.tls();

  @Test
  void theBodyAndHeadersAreExactlyTheDocumentedOnes() {
    Tenant tenant = rig.tenant();
    String secret = tenant.endpoint(receiver.url()).text("signingSecret");
    Answer event =
        tenant
            .post(
                "/events",
                """
        {"data": { "a": 1 }, "resource": {"id": "7", "type": "invoice"}, "version": 2, "type": "invoice.paid"}""")
            .ok();
    rig.settle();

    Receiver.Request request = receiver.requests().get(0);
    assertThat(request.line()).isEqualTo("POST /hook HTTP/1.1");
    assertThat(request.body())
        .isEqualTo(
            """
        {"id":"%s","type":"invoice.paid","version":2,"occurredAt":"%s",\
        "resource":{"type":"invoice","id":"7"},"data":{ "a": 1 }}"""
                .formatted(event.text("id"), event.text("occurredAt")));
    assertThat(request.headerLines())
        .containsExactlyInAnyOrder(
            "Host: 127.0.0.1:" + receiver.port(),
            "Connection: keep-alive",
            "Accept: */*",
            "Content-Type: application/json",
            "Content-Length: " + request.body().length(),
            "User-Agent: businessmode-webhooks/1.0",
            "BusinessMode-Event-Id: " + event.text("id"),
            "BusinessMode-Delivery-Id: " + tenant.delivery().text("id"),
            "BusinessMode-Event-Type: invoice.paid",
            "BusinessMode-Event-Version: 2",
            "BusinessMode-Signature: " + request.header("BusinessMode-Signature"));
    assertThat(request.isSignedWith(secret)).isTrue();
  }

  @Test
  void anEndpointsOwnAcceptHeaderReplacesOurs() {
    Tenant tenant = rig.tenant();
    Hook.create(tenant, receiver, "headers", Json.object().put("accept", "text/plain"));
    tenant.publish();
    rig.settle();

    assertThat(receiver.requests().get(0).headerLines())
        .filteredOn(line -> line.toLowerCase(Locale.ROOT).startsWith("accept:"))
        .containsExactly("accept: text/plain");
  }

  @Test
  void thePrefixSettingNamesTheHeadersAndTheUserAgent() {
    try (Rig acme = Rig.start("HEADER_PREFIX", "X-Acme")) {
      Trial.of(acme, receiver.url()).assertAnswered(204);
    }
    assertThat(receiver.requests().get(0).headerLines())
        .contains("User-Agent: x-acme-webhooks/1.0")
        .noneMatch(line -> line.contains("BusinessMode"))
        .filteredOn(line -> line.startsWith("X-Acme-"))
        .hasSize(5);
  }

  @Test
  void everyAttemptCarriesThePublishersBytesUnderAFreshSignature() {
    String data = "{\"z\":7615917337495251231,\"a\":10.50,\"text\":\"🎉 請求書\"}";
    receiver.answers(500, 500, 204);
    Trial trial = Trial.of(rig, receiver.url(), data);
    rig.advanceToNextAttempt(trial.delivery());
    rig.clock.advance(Duration.ofSeconds(2));
    trial.tenant().retry(trial.delivery()).ok();
    rig.advance(Duration.ofSeconds(1));

    String id = trial.delivery().text("id");
    List<Receiver.Request> requests = receiver.requests();
    assertThat(requests)
        .hasSize(3)
        .allSatisfy(
            request -> {
              assertThat(request.body()).isEqualTo(requests.get(0).body()).endsWith(data + "}");
              assertThat(request.header("BusinessMode-Delivery-Id")).isEqualTo(id);
              assertThat(request.isSignedWith(trial.secret())).isTrue();
            });
    assertThat(requests)
        .extracting(request -> request.header("BusinessMode-Signature"))
        .doesNotHaveDuplicates();
    assertThat(trial.tenant().get("/webhook-deliveries/" + id).body()).contains(data);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ' ',
      value = {
        "/in?sp=%2Fa%2Fb&x=1%3A2&x=3 /in?sp=%2Fa%2Fb&x=1%3A2&x=3",
        "//a//b/ //a//b/",
        "/a/../b/./%2e%2E;v=1? /a/../b/./%2e%2E;v=1?",
        "/a?f[0]={x}|y^+z /a?f[0]={x}|y^+z",
        "?token=1 /?token=1",
        "'' /",
        "/é /%C3%A9"
      })
  void theTargetIsAsRegistered(String registered, String sent) {
    Trial.of(rig, receiver.url("127.0.0.1", registered)).assertAnswered(204);
    assertThat(receiver.requests().get(0).target()).isEqualTo(sent);
  }

  @Test
  void twoEndpointsThatFailTheSameEventEachGetTheSameBodyAgain() throws IOException {
    try (Receiver other = Receiver.tls().answers(500, 204)) {
      Tenant tenant = rig.tenant();
      tenant.endpoint(receiver.answers(500, 204).url());
      tenant.endpoint(other.url());
      tenant.publish();
      rig.settle();
      rig.advance(Duration.ofSeconds(13));

      assertThat(tenant.deliveries())
          .extracting(delivery -> delivery.text("status"))
          .containsExactly("delivered", "delivered");
      String body = receiver.requests().get(0).body();
      assertThat(receiver.requests())
          .extracting(Receiver.Request::body)
          .containsExactly(body, body);
      assertThat(other.requests()).extracting(Receiver.Request::body).containsExactly(body, body);
    }
  }

  @Test
  void aMessageThatComesTwiceAtOnceAndAgainLaterMakesOneRequest() {
    Trial trial = Trial.published(rig, receiver.url(), "{}");
    rig.fanOut();
    List<MovedQueues.Queued> batch = rig.queues.receive();
    // The copy arrives while the first request is still open.
    Behaviour deliverCopy = (request, socket) -> rig.deliver(batch, Invocation.start());
    receiver.does(deliverCopy.then(Behaviour.status(204)), Behaviour.status(204));
    rig.deliver(Stream.concat(batch.stream(), batch.stream()).toList(), Invocation.start());
    rig.deliver(batch, Invocation.start());
    rig.advance(Duration.ofMinutes(10));

    trial.assertAnswered(204);
    assertThat(receiver.requests()).hasSize(1);
  }

  @Test
  void logsHoldNoSecretNoDataAndNoPathOrQuery() {
    receiver.does(
        Behaviour.raw("PRIVATE reply\r\n\r\n"),
        Behaviour.status(500, "X: PRIVATE"),
        Behaviour.status(204));
    try (var logs = new Logs()) {
      Trial trial =
          Trial.of(rig, receiver.url("127.0.0.1", "/PRIVATE?t=PRIVATE"), "{\"PRIVATE\":1}");
      rig.advanceToNextAttempt(trial.delivery());
      rig.advanceToNextAttempt(trial.delivery());

      String id = trial.delivery().text("id");
      assertThat(logs.of("attempt"))
          .filteredOn(line -> line.text("delivery").equals(id))
          .hasSize(3);
      assertThat(String.join("\n", logs.lines()))
          .doesNotContain("PRIVATE", trial.secret().substring(20));
    }
  }

  @Test
  void theRealPollersDeliverAfterAFailureAndLeaveNoDeadLetter() {
    receiver.answers(404, 204);
    try (var live = new LiveRig("RETRY_SCHEDULE", "1s");
        SqsClient sqs = live.storage.emulator().client(SqsClient.builder())) {
      Tenant tenant = live.tenant();
      String secret = tenant.endpoint(receiver.url()).text("signingSecret");
      tenant.endpoint("https://unknown.test/");
      tenant.publish();
      Soon.holds(
          () ->
              tenant.deliveries().stream()
                      .filter(delivery -> delivery.number("attemptCount") == 2)
                      .count()
                  == 2);

      assertThat(tenant.deliveries())
          .extracting(delivery -> delivery.optional("lastErrorCode"))
          .containsExactlyInAnyOrder(null, "dns_error");
      assertThat(receiver.requests()).hasSize(2).allMatch(request -> request.isSignedWith(secret));
      assertThat(
              sqs.receiveMessage(
                      receive ->
                          receive
                              .queueUrl(live.storage.output("DEAD_LETTER_QUEUE"))
                              .waitTimeSeconds(0))
                  .messages())
          .isEmpty();
    }
  }
}
