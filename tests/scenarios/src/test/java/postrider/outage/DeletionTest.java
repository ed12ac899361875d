package postrider.outage;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.api.Calls.assertProblem;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.client.Answer;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.core.json.Json;
import postrider.dev.run.Invocation;
import postrider.store.delivery.ResponseBodies;
import postrider.testing.Hook;
import postrider.testing.Receiver;
import postrider.testing.SvixApi;
import postrider.testing.Tenant;
import software.amazon.awssdk.services.dynamodb.model.QueryRequest;

class DeletionTest extends Outage {
  static final String TOKEN = "token-in-the-url";

  @Test
  void aDeletedEndpointLosesItsUrlsAndSecretsAndKeepsItsDeliveries() {
    Json body =
        Json.object()
            .put("name", "N")
            .put("url", receiver.url("127.0.0.1", "/old?" + TOKEN))
            .put("headers", Json.object().put("X-" + TOKEN, "v"));
    var hook =
        new Hook(tenant, tenant.with("Idempotency-Key", "k").post("/webhook-endpoints", body).ok());
    publish(1);
    rig.settle();
    hook.patch(Json.object().put("url", receiver.url("127.0.0.1", "/new?" + TOKEN))).ok();
    hook.withKey("r").act("rotate-secret");
    hook.act("pause");
    hook.act("disable");

    assertThat(hook.delete().status()).isEqualTo(204);

    assertThat(
            List.of(
                tenant.get(hook.path()), hook.delete(), hook.post("resume", ""), hook.patch("{}")))
        .map(Answer::status)
        .containsOnly(404);
    assertThat(tenant.all("/webhook-endpoints")).isEmpty();
    assertThat(rig.admin.all("/webhook-endpoints?hold=paused")).isEmpty();
    assertProblem(
        tenant.with("Idempotency-Key", "k").post("/webhook-endpoints", body),
        409,
        "endpoint_deleted",
        "deleted");
    assertThat(tenant.attempts(tenant.delivery()).get(0).optional("url")).isNull();
    pass(1);
    assertThat(rig.everything()).doesNotContain(TOKEN, hook.created().text("secretPrefix"));
    assertThat(projectRows()).noneMatch(row -> row.contains("sealed"));
    assertThat(hook.states()).containsExactly("delivered 1");
  }

  @Test
  void aDeletedEndpointLosesItsCurrentAndEarlierTemplatesAndFilters() {
    Hook hook = hook("template", List.of("key-in-a-template"), "filter", only("key-in-a-filter"));
    hook("template", List.of("the neighbour's")).patch("{\"template\":null}").ok();
    // This is more than one step can handle.
    for (int i = 0; i < 101; i++) {
      hook.patch(Json.object().put("template", List.of("key-in-a-template", i))).ok();
    }

    hook.delete().ok();

    pass(3);
    assertThat(rig.everything()).doesNotContain("key-in-a-template");
    rig.advance(Duration.ofMinutes(3));
    pass(3);
    assertThat(rig.everything()).doesNotContain("key-in-a-").contains("the neighbour's");
  }

  @Test
  void anEarlierEventStillUsesTheFilterAndNoRepairInventsADeliveryOnceItIsPurged() {
    Instant start = rig.clock.instant();
    Hook filtered = hook("filter", only("a"));
    Hook typed = hook("eventTypes", List.of("b"));
    List.of("a", "b").forEach(type -> tenant.post("/events", Tenant.event(type, type)).ok());
    List.of(filtered, typed).forEach(hook -> hook.delete().ok());
    rig.clock.advance(Duration.ofSeconds(1));
    rig.deliver(rig.take("JOBS"), Invocation.start());
    pass(2);
    tenant.post("/events", Tenant.event("late", "b").put("occurredAt", start.plusMillis(3))).ok();
    rig.advance(Duration.ofMinutes(3));

    assertThat(rig.repair(start).number("processed")).isZero();

    assertThat(filtered.deliveries()).map(one -> one.text("eventId")).containsExactly("a");
    assertThat(typed.deliveries()).map(one -> one.text("eventId")).containsExactly("b");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aDeletedEndpointsCapturedRepliesAreHiddenAndThenPurged(boolean capturesToTheEnd) {
    receiver.does(Receiver.Behaviour.raw("HTTP/1.1 500 No\r\nContent-Length: 6\r\n\r\nwhoops"));
    Hook hook = hook("captureResponseBody", true);
    Hook neighbour = hook("captureResponseBody", true);
    String event = publish(1).get(0);
    rig.settle();
    Answer delivery = hook.deliveryOf(event);
    for (int i = 0; i < 4; i++) {
      tenant.retry(delivery).ok();
      pass(1);
    }
    hook.patch(Json.object().put("captureResponseBody", capturesToTheEnd)).ok();
    assertThat(repliesOf(hook)).isEqualTo(5);

    hook.delete().ok();

    assertThat(tenant.attempts(delivery))
        .hasSize(5)
        .allMatch(attempt -> attempt.optional("responseBody") == null);
    assertThat(
            new SvixApi(rig.admin)
                .all("/app/" + tenant.id() + "/attempt/msg/" + event + "?limit=9", "response"))
        .containsExactlyInAnyOrder("whoops", "", "", "", "", "");
    pass(3);
    assertThat(repliesOf(hook)).isZero();
    assertThat(repliesOf(neighbour)).isEqualTo(1);
  }

  @Test
  void theRepliesOfMoreDeliveriesThanOneStepTakesArePurged() {
    Hook hook = hook("captureResponseBody", true);
    for (int batch = 0; batch < 2; batch++) {
      var event = Json.object().put("type", "a").put("data", Json.object());
      tenant
          .post("/events/batch", Json.object().put("events", Collections.nCopies(65, event)))
          .ok();
    }
    pass(2);
    assertThat(repliesOf(hook)).isEqualTo(130);

    hook.delete().ok();
    pass(4);

    assertThat(repliesOf(hook)).isZero();
  }

  @Test
  void aDeliveryWithManyRepliesMakesNoStepLookAtTheOthersAgain() {
    receiver.answers(500);
    Hook hook = hook("captureResponseBody", true);
    String event = publish(1).get(0);
    rig.settle();
    for (int i = 0; i < 9; i++) {
      tenant.retry(hook.deliveryOf(event)).ok();
      pass(1);
    }
    receiver.answers(200);
    publish(20);
    pass(1);
    assertThat(repliesOf(hook)).isEqualTo(30);
    var reads = new AtomicInteger();
    hook.delete().ok();
    rig.aws.before(
        request -> {
          if (request instanceof QueryRequest query
              && query.expressionAttributeValues().toString().contains("#replies")) {
            reads.incrementAndGet();
          }
          return request;
        });

    pass(8);

    assertThat(repliesOf(hook)).isZero();
    assertThat(reads).hasValue(21);
  }

  @Test
  void aStepThatRunsOutInTheMiddleOfADeliveryGoesOnThere() {
    receiver.answers(500);
    Hook hook = hook("captureResponseBody", true);
    String event = publish(3).get(1);
    rig.settle();
    for (int i = 0; i < 9; i++) {
      tenant.retry(hook.deliveryOf(event)).ok();
      rig.settle();
    }
    var left = new ArrayList<Long>();

    for (String after = ""; after != null; left.add(repliesOf(hook))) {
      after =
          rig.bean(ResponseBodies.class)
              .forget(
                  new ProjectId(tenant.id()), EndpointId.parse(hook.id()).orElseThrow(), after, 8);
    }

    assertThat(left).containsExactly(4L, 0L);
  }

  private static Json only(String type) {
    return Json.object().put("type", List.of(type));
  }

  private static long repliesOf(Hook hook) {
    return rig.rows("DELIVERIES").stream()
        .filter(row -> row.containsKey("body"))
        .filter(row -> row.get("sk").s().contains(hook.id().substring("ep_".length())))
        .count();
  }

  @Test
  void everyKindOfPendingDeliveryIsAbortedWithNoRequestAndNoServiceEvent() {
    Hook hook = hook();
    Hook neighbour = hook("eventTypes", List.of("other"));
    neighbour.act("pause");
    tenant.post("/events", Tenant.event("other", "other")).ok();
    receiver.answers(500);
    rig.settle();
    hook.act("pause");
    publish(1);
    rig.settle();
    publish(1);
    rig.fanOut();
    publish(1);

    hook.delete().ok();
    tenant
        .post(
            "/events",
            Tenant.event("later", "a").put("occurredAt", hook.created().text("createdAt")))
        .ok();
    pass(2);

    assertThat(hook.deliveries())
        .hasSize(4)
        .allSatisfy(
            delivery -> {
              assertThat(delivery.text("status") + " " + delivery.text("lastErrorCode"))
                  .isEqualTo("failed endpoint_deleted");
              assertProblem(tenant.retry(delivery), 409, "endpoint_deleted", "deleted");
            });
    assertThat(neighbour.states()).containsExactly("pending 0");
    assertThat(receiver.requests()).hasSize(1);
    assertThat(tenant.all("/events?service=true")).isEmpty();
  }

  @Test
  void anAttemptInFlightIsRecordedAndIsTheLast() {
    Hook hook = hook();
    publish(1);
    rig.fanOut();
    receiver.does(
        ((Receiver.Behaviour)
                (request, socket) -> {
                  hook.delete().ok();
                  rig.clock.advance(Duration.ofMillis(100));
                  rig.deliver(rig.take("JOBS"), Invocation.start());
                })
            .then(Receiver.Behaviour.status(503, "Retry-After: 9000")));
    rig.deliver(rig.take("FRESH"), Invocation.start());
    assertThat(hook.states()).containsExactly("pending 1");

    rig.advance(Duration.ofMinutes(3));
    assertThat(hook.states()).containsExactly("failed 1");
  }

  @Test
  void aDeletionMakesRoomForAnotherEndpointOnlyOnce() {
    Hook disabled = hook();
    disabled.act("disable");
    disabled.delete().ok();
    hook().delete().ok();
    hook();
    assertThat(rig.rows("CONTROL"))
        .filteredOn(
            row ->
                row.get("pk").s().equals("project#" + tenant.id())
                    && row.containsKey("activeEndpoints"))
        .map(row -> row.get("activeEndpoints").n())
        .containsExactly("1");
  }
}
