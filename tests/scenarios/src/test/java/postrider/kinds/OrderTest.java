package postrider.kinds;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import postrider.api.Calls;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.dev.run.Invocation;
import postrider.testing.Hook;
import postrider.testing.Receiver;
import postrider.testing.Receiver.Behaviour;
import software.amazon.awssdk.services.dynamodb.model.DeleteItemRequest;
import software.amazon.awssdk.services.dynamodb.model.TransactWriteItemsRequest;

class OrderTest extends WithOrderedEndpoint {

  List<String> after(String failed) {
    rig.settle();
    return receiver.eventIds().stream().filter(id -> !id.equals(failed)).toList();
  }

  void assertNoGroupIsLeft() {
    assertThat(rig.rows("DELIVERIES"))
        .noneMatch(row -> row.get("pk").s().matches(tenant.id() + "#.*lines"));
  }

  @Test
  void eventsWaitForTheOneAheadAndNoOthersDo() throws IOException {
    try (var other = Receiver.tls()) {
      Hook.create(tenant, other);
      block("a1", "a2", "a3", "b1");
      String loose = tenant.publish().text("id");
      assertThat(after("a1")).containsExactly("b1", loose);
      assertThat(other.requests()).hasSize(5);
    }
    Answer last = hook.deliveryOf("a3");
    assertThat(
            List.of(
                last.text("status"),
                last.text("attemptCount"),
                last.text("blockedBy"),
                last.text("firstInLine")))
        .containsExactly(
            "pending", "0", hook.deliveryOf("a2").text("id"), hook.deliveryOf("a1").text("id"));
    assertThat(last.optional("nextAttemptAt")).isNull();
    assertThat(hook.deliveryOf("a1").body())
        .contains("\"failed\"", "\"inLine\":true,\"blockedBy\":null");
    act(hook, "a3", "retry").ok();
    assertThat(after("a1")).hasSize(2);

    refused.clear();
    act(hook, "a1", "retry").ok();
    rig.settle();
    assertThat(receiver.eventIds()).endsWith("a1", "a2", "a3");
    assertNoGroupIsLeft();
  }

  @Test
  void aSkippedDeliveryIsGivenUpAndNoRecoveryBringsItBack() {
    block("a1", "a2", "a3", "a4");
    act(hook, "a3", "skip").ok();
    assertThat(after("a1")).isEmpty();
    for (int repeat = 0; repeat < 2; repeat++) {
      assertThat(act(hook, "a1", "skip").status()).isEqualTo(204);
    }
    assertThat(after("a1")).containsExactly("a2", "a4");
    assertThat(hook.deliveryOf("a1").text("lastErrorCode")).isEqualTo("skipped");
    assertThat(List.of(act(hook, "a1", "retry").text("code"), act(hook, "a2", "skip").text("code")))
        .containsExactly("skipped", "already_delivered");
    assertThat(recover().object("skipped").number("skipped")).isEqualTo(2);
    hook.post("events/a3/send", Json.object().put("after", hook.deliveryOf("a3").text("id"))).ok();
    assertThat(after("a1")).containsExactly("a2", "a4", "a3");
    assertNoGroupIsLeft();
  }

  private Answer recover() {
    return rig.finishJob(
        tenant.path(
            "/jobs/"
                + hook.post("recover", "{\"since\":\"2020-01-01T00:00:00Z\"}").ok().text("id")));
  }

  @Test
  void aRecoveryAdvancesEveryOrderingGroup() {
    block("a1", "a2");
    block("b1", "b2");
    refused.clear();
    assertThat(recover().number("processed")).isEqualTo(2);
    assertThat(hook.deliveries()).allMatch(one -> one.text("status").equals("delivered"));
  }

  @Test
  void aBatchGoesByIndexWhateverOrderItsMessagesComeIn() {
    List<String> ids = IntStream.range(0, 30).mapToObj(i -> "abc".charAt(i % 3) + "" + i).toList();
    tenant
        .post(
            "/events/batch",
            Json.object().put("events", ids.stream().map(id -> event(id, "{}")).toList()))
        .ok();
    rig.fanOut();
    var messages = new ArrayList<>(rig.take("FRESH"));
    Collections.shuffle(messages, new Random(1));
    messages.forEach(one -> rig.deliver(List.of(one), Invocation.start()));
    pass(5);
    for (String resource : List.of("a", "b", "c")) {
      assertThat(receiver.eventIds())
          .filteredOn(id -> id.startsWith(resource))
          .isEqualTo(ids.stream().filter(id -> id.startsWith(resource)).toList());
    }
  }

  @Test
  void noEventOfABatchOvertakesOneThatMustBeSentAgain() {
    rig.aws.fail(
        request ->
            request instanceof TransactWriteItemsRequest write
                && write.transactItems().get(0).put().item().get("pk").s().endsWith("#a2"));
    Answer answer =
        tenant.post(
            "/events/batch",
            Json.object()
                .put(
                    "events",
                    Stream.of("a1", "a2", "a3", "b1").map(id -> event(id, "{}")).toList()));
    assertThat(Calls.texts(answer.list("results"), "status"))
        .containsExactly("202", "503", "503", "202");
  }

  @Test
  void aHundredPublishesAtOnceAreAllAcceptedAndSentOneAtATime() {
    var busy = new AtomicInteger();
    var max = new AtomicInteger();
    receiver.does(
        (request, socket) -> {
          max.accumulateAndGet(busy.incrementAndGet(), Math::max);
          long open =
              hook.deliveries().stream()
                  .filter(
                      one ->
                          one.text("status").equals("pending") && one.optional("blockedBy") == null)
                  .count();
          max.accumulateAndGet((int) open, Math::max);
          busy.decrementAndGet();
          Behaviour.status(204).answer(request, socket);
        },
        Behaviour.status(204));
    assertThat(
            IntStream.range(0, 100)
                .mapToObj(
                    i ->
                        CompletableFuture.supplyAsync(
                            () -> tenant.post("/events", event("a" + i, "{}")),
                            work -> new Thread(work).start()))
                .toList())
        .allMatch(call -> call.join().status() == 202);
    publish("a-last");
    pass(5);
    assertThat(receiver.eventIds()).hasSize(101).doesNotHaveDuplicates().endsWith("a-last");
    assertThat(max).hasValue(1);
    assertNoGroupIsLeft();
  }

  @Test
  void aPublishThatIsStoredLateWaitsForTheHead() {
    refused.add("a2");
    var once = new AtomicBoolean();
    rig.aws.before(
        request -> {
          if (request instanceof TransactWriteItemsRequest && !once.getAndSet(true)) {
            publish("a2");
            rig.settle();
          }
          return request;
        });
    publish("a1");
    assertThat(after("a2")).isEmpty();
    assertThat(hook.deliveryOf("a1").text("blockedBy")).isEqualTo(hook.deliveryOf("a2").text("id"));
    refused.clear();
    pass(1);
    assertThat(receiver.eventIds()).containsExactly("a2", "a2", "a1");
  }

  @Test
  void aFilteredOrMutedEventLeavesNoGapAndARepeatGetsNoSecondSequenceNumber() {
    hook.patch(Calls.json("{'filter':{'id':[{'anything-but':'a2'}]}}")).ok();
    publish("a1", "a2", "a1");
    hook.patch("{\"muted\":true}").ok();
    publish("a3");
    hook.patch("{\"muted\":false}").ok();
    publish("a4");
    assertThat(after("")).containsExactly("a1", "a4");
    assertNoGroupIsLeft();
  }

  @Test
  void aPauseAndARateLimitKeepTheOrder() {
    hook.patch("{\"rateLimitPerSecond\":1}").ok();
    hook.act("pause");
    publish("a1", "a2", "a3");
    assertThat(after("")).isEmpty();
    hook.act("resume");
    pass(8);
    assertThat(after("")).containsExactly("a1", "a2", "a3");
  }

  @Test
  void anErasureTakesAnEventOutOfItsOrderingGroupAtAnyPosition() {
    block("a1", "a2", "a3");
    tenant.call("DELETE", "/events/a2").ok();
    pass(1);
    assertThat(after("a1")).isEmpty();
    tenant.call("DELETE", "/events/a1").ok();
    publish("a4", "a5");
    tenant.call("DELETE", "/events/a4").ok();
    pass(1);
    assertThat(after("a1")).containsExactly("a3", "a5");
    assertThat(tenant.all("/events?type=webhook_delivery.failed")).hasSize(3);
    assertNoGroupIsLeft();
  }

  @Test
  void aSenderThatDiesBeforeItAdvancesTheGroupLeavesThatToItsMessage() {
    publish("a1", "a2");
    rig.aws.fail(DeleteItemRequest.class::isInstance);
    assertThat(after("")).containsExactly("a1");
    rig.aws.reset();
    rig.advance(Duration.ofMinutes(7));
    assertThat(after("")).containsExactly("a1", "a2");
  }

  @Test
  @Tag("slow")
  void anOrderingGroupAdvancesOnceItsFailedHeadHasExpiredAndLosesNothingMeanwhile() {
    block("a1", "a2");
    for (int day = 0; day < 33; day++) {
      assertThat(after("a1")).hasSizeLessThan(day < 30 ? 1 : 2);
      rig.advance(Duration.ofDays(1));
    }
    assertThat(after("a1")).containsExactly("a2");
  }

  @Test
  void theOutboxKeepsOrderAndADeletionLeavesNoOrderingGroup() {
    refused.add("a1");
    Stream.of("a1", "a2").forEach(id -> rig.throughTheOutbox(tenant, id, event(id, "{}")));
    assertThat(after("a1")).isEmpty();
    hook.delete().ok();
    pass(3);
    assertThat(hook.deliveries()).hasSize(2).allMatch(one -> one.text("status").equals("failed"));
    assertNoGroupIsLeft();
  }

  @Test
  void orderingIsChosenAtCreationForALimitedNumberOfEndpoints() {
    Calls.assertProblem(
        hook.patch("{\"ordering\":null}"),
        400,
        "invalid_request",
        "only when an endpoint is created");
    IntStream.range(1, 20).forEach(i -> Hook.pulled(tenant, "ordering", "resource"));
    Calls.assertProblem(
        create("'kind':'pull','ordering':'resource'"), 409, "too_many_endpoints", "20 ordered");
    publish("a1");
    hook.delete().ok();
    create("'kind':'pull','ordering':'resource'").ok();
    Hook loose = Hook.pulled(tenant);
    publish("a2");
    assertThat(act(loose, "a2", "skip").text("code")).isEqualTo("not_ordered");
  }
}
