package postrider.outage;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.api.Calls.assertProblem;
import static postrider.api.Calls.json;
import static postrider.api.Calls.texts;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.dev.run.Invocation;
import postrider.testing.Hook;
import postrider.testing.Logs;
import postrider.testing.Receiver;
import software.amazon.awssdk.services.dynamodb.model.QueryRequest;
import software.amazon.awssdk.services.dynamodb.model.QueryResponse;

class EventErasureTest extends Outage {
  static final String PERSON = "ann@private.test";
  static final Receiver.Behaviour ECHO =
      (request, socket) ->
          Receiver.Behaviour.raw(
                  "HTTP/1.1 500 No\r\nRetry-After: 1\r\nContent-Length: "
                      + request.body().length()
                      + "\r\n\r\n"
                      + request.body())
              .answer(request, socket);

  static Json about(String id, String person) {
    return Json.object()
        .put("id", id)
        .put("type", "a")
        .put("resource", Json.object().put("type", "user").put("id", person))
        .put(
            "data",
            Json.object()
                .put("to", person)
                .put("fill", id.equals("large") ? "x".repeat(2000) : ""));
  }

  private Answer eraseResource() {
    return tenant.withNewKey().post("/erasures", Json.object().put("resourceId", PERSON));
  }

  private void assertNothingIsLeft() {
    for (int i = 0; i < 4; i++) {
      rig.advance(Duration.ofSeconds(90));
    }
    assertThat(rig.everything()).doesNotContain(PERSON);
  }

  @Test
  void oneEventLosesItsDataAndItsRepliesAndIsNeverSentAgain() {
    Hook hook = hook("captureResponseBody", true);
    Hook paused = hook();
    paused.act("pause");
    receiver.does(ECHO);
    tenant.post("/events", about("large", PERSON)).ok();
    rig.settle();
    assertThat(tenant.attempts(hook.deliveries().get(0)).get(0).text("responseBody"))
        .contains(PERSON);

    assertThat(
            List.of(tenant.call("DELETE", "/events/large"), tenant.call("DELETE", "/events/large")))
        .map(Answer::status)
        .containsOnly(204);

    assertThat(tenant.get("/events/large").body())
        .endsWith(json("'resource':null,'erased':true,'data':null}"));
    assertThat(texts(events("a"), "erased")).containsExactly("true");
    assertThat(tenant.attempts(hook.deliveries().get(0)).get(0).optional("responseBody")).isNull();
    pass(1);
    assertThat(rig.everything()).doesNotContain(PERSON);
    assertThat(tenant.all("/webhook-deliveries?status=failed"))
        .hasSize(2)
        .allSatisfy(
            delivery -> {
              assertThat(delivery.text("lastErrorCode")).isEqualTo("event_erased");
              assertProblem(tenant.retry(delivery), 409, "event_erased", "erased");
            });
    assertProblem(
        tenant.post("/events", about("large", PERSON)), 409, "event_erased", "stays taken");
    assertProblem(
        hook.post("replay", json("{'eventIds':['large']}")), 400, "invalid_request", "erased");
    Json always = Json.object().put("since", Instant.EPOCH);
    for (Answer job : List.of(hook().post("replay", always), hook.post("recover", always))) {
      assertThat(finish(job).object("skipped").number("event_erased")).isOne();
    }
    assertThat(receiver.requests()).hasSize(1);
  }

  @Test
  @Tag("slow")
  void aResourcesEventsAreErasedAndNoOthersAlsoWhenTheJobCrashes() {
    hook("captureResponseBody", true, "eventTypes", List.of("a"));
    receiver.does(ECHO);
    IntStream.range(0, 30).forEach(i -> tenant.post("/events", about("e" + i, "bob")).ok());
    rig.loseTheStream();
    tenant.post("/events", about("large", "bob")).ok();
    tenant.post("/events", about("bob", "bobby")).ok();
    rig.settle();

    Answer job = tenant.post("/erasures", json("{'resourceId':'bob'}"));
    tenant.post("/events", about("later", "bob")).ok();
    rig.loseTheStream();
    crashJobAtEveryCall();

    assertThat(finish(job).number("processed")).isEqualTo(31);
    assertThat(events("a"))
        .filteredOn(event -> event.text("erased").equals("false"))
        .map(event -> event.text("id"))
        .containsExactly("later", "bob");
    assertThat(rig.rows("DELIVERIES"))
        .filteredOn(row -> row.containsKey("body"))
        .isNotEmpty()
        .allMatch(row -> row.get("body").s().contains("bobby"));
  }

  @Test
  void aResourcesIdIsInNoRowMessageOrLogOnceItsJobIsDone() {
    tenant.post("/events", about("e", PERSON)).ok();
    try (var logs = new Logs()) {
      Answer job = eraseResource();
      assertProblem(
          tenant.post("/jobs/" + job.text("id") + "/cancel", ""),
          409,
          "not_cancellable",
          "erasure");
      assertThat(finish(job).text("kind")).isEqualTo("erasure");
      assertThat(logs.lines() + rig.everything()).doesNotContain(PERSON);
    }
  }

  @Test
  void anErasureWinsAgainstAFanOutThatHasTheEventAlready() {
    Hook hook = hook();
    hook.act("pause");
    tenant.post("/events", about("e", PERSON)).ok();
    tenant.call("DELETE", "/events/e").ok();
    rig.deliver(rig.take("JOBS"), Invocation.start());
    rig.settle();
    assertThat(hook.states()).containsExactly("failed 0");
    assertThat(events("webhook_delivery.failed")).hasSize(1);
    hook.act("resume");
    assertNothingIsLeft();
    assertThat(receiver.requests()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anErasureWinsAgainstAnAttemptThatCapturesItsReplyAfterwards(boolean byResource) {
    Hook hook = hook("captureResponseBody", true);
    tenant.post("/events", about("e", PERSON)).ok();
    rig.fanOut();
    receiver.does(
        ((Receiver.Behaviour)
                (request, socket) -> {
                  (byResource ? eraseResource() : tenant.call("DELETE", "/events/e")).ok();
                  rig.deliver(rig.take("JOBS"), Invocation.start());
                })
            .then(ECHO));
    rig.deliver(rig.take("FRESH"), Invocation.start());
    assertThat(rig.rows("DELIVERIES").toString())
        .as("written after the job's scan")
        .contains(PERSON);
    assertThat(tenant.attempts(tenant.delivery()).get(0).optional("responseBody")).isNull();

    assertNothingIsLeft();
    assertThat(hook.states()).containsExactly("failed 1");
  }

  @Test
  void anErasureWinsAgainstAReplayThatHasReadTheEvent() {
    tenant.post("/events", about("e", PERSON)).ok();
    rig.settle();
    Hook hook = hook();
    hook.post("replay", json("{'eventIds':['e']}")).ok();
    justBefore(Outage::writesDelivery, () -> tenant.call("DELETE", "/events/e").ok());
    assertNothingIsLeft();
    assertThat(hook.states()).containsExactly("failed 0");
    assertThat(receiver.requests()).isEmpty();
  }

  @Test
  void anEventThatTheIndexShowsLateIsErasedAllTheSame() {
    tenant.post("/events", about("e", PERSON)).ok();
    Answer job = eraseResource();
    rig.aws.after(
        (request, response) ->
            request instanceof QueryRequest query
                    && query.tableName().equals(rig.storage.output("EVENTS_TABLE"))
                ? QueryResponse.builder().items(List.of()).count(0).build()
                : response);
    pass(5);
    rig.aws.reset();
    assertThat(finish(job).number("processed")).isOne();
  }

  @Test
  void aRepeatFromTheOutboxIsDroppedAndNotKeptAsRejected() {
    tenant.post("/events", about("e", PERSON)).ok();
    tenant.call("DELETE", "/events/e").ok();
    rig.throughTheOutbox(tenant, "e", about("e", PERSON));
    assertNothingIsLeft();
  }
}
