package postrider.outage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.dev.run.Invocation;
import postrider.testing.Hook;
import software.amazon.awssdk.services.dynamodb.model.TransactWriteItemsRequest;
import software.amazon.awssdk.services.dynamodb.model.TransactionCanceledException;

/** API calls and attempts that race at one endpoint. */
class RacesTest extends Outage {
  @Test
  void aChangeDoesNotBringBackTheFailuresThatASuccessHasEnded() {
    Hook hook = hook("circuitBreaker", true);
    failTwice();
    publish(1);
    receiver.answers(204);

    justBefore(TransactWriteItemsRequest.class::isInstance, rig::settle);
    hook.patch("{\"name\":\"Renamed\"}").ok();

    rig.clock.advance(Duration.ofDays(1));
    failTwice();
    assertThat(hook.hold()).isNull();
  }

  @Test
  void aChangeDoesNotForgetAFailure() {
    Hook hook = hook("circuitBreaker", true);
    justBefore(TransactWriteItemsRequest.class::isInstance, this::failTwice);
    hook.patch("{\"name\":\"Renamed\"}").ok();

    rig.clock.advance(Duration.ofDays(1));
    publish(1);
    rig.settle();
    assertThat(hook.hold()).isEqualTo("suspended");
  }

  @Test
  void aSuccessJustBeforeTheBreakerTripsKeepsItClosed() {
    Hook hook = hook("circuitBreaker", true);
    failTwice();
    rig.clock.advance(Duration.ofDays(1));
    publish(2);
    rig.fanOut();
    var messages = rig.take("FRESH");
    receiver.answers(500, 204);

    justBefore(
        TransactWriteItemsRequest.class::isInstance,
        () -> rig.deliver(messages.subList(1, 2), Invocation.start()));
    rig.deliver(messages.subList(0, 1), Invocation.start());

    assertThat(hook.states()).contains("delivered 1");
    assertThat(hook.hold()).isNull();
  }

  @Test
  void thirtyChangesAtOnceAllSucceed() throws Exception {
    Hook hook = hook();
    var threads = Executors.newFixedThreadPool(30);
    try {
      List<Callable<Answer>> changes =
          IntStream.range(0, 30)
              .<Callable<Answer>>mapToObj(
                  i -> () -> hook.patch("{\"eventTypes\":[\"t" + i + "\"]}").ok())
              .toList();

      assertThat(threads.invokeAll(changes))
          .allSatisfy(change -> assertThatCode(change::get).doesNotThrowAnyException());
    } finally {
      threads.shutdown();
    }
  }

  @Test
  void aChangeThatLosesManyRacesStillSucceeds() {
    Hook hook = hook();
    var rivals = new AtomicInteger();
    var inRival = new AtomicBoolean();
    rig.aws.before(
        request -> {
          if (request instanceof TransactWriteItemsRequest
              && rivals.get() < 12
              && !inRival.getAndSet(true)) {
            hook.patch("{\"name\":\"Rival " + rivals.incrementAndGet() + "\"}").ok();
            inRival.set(false);
          }
          return request;
        });

    hook.patch("{\"rateLimitPerSecond\":7}").ok();

    Answer endpoint = hook.read();
    assertThat(endpoint.text("name")).isEqualTo("Rival 12");
    assertThat(endpoint.number("rateLimitPerSecond")).isEqualTo(7);
  }

  @Test
  void contentionThatNeverEndsIsNamed() {
    Hook hook = hook();
    rig.aws.before(
        request -> {
          if (request instanceof TransactWriteItemsRequest) {
            rig.clock.advance(Duration.ofSeconds(2));
            throw TransactionCanceledException.builder()
                .cancellationReasons(reason -> reason.code("TransactionConflict"))
                .build();
          }
          return request;
        });

    Answer refusal = hook.post("pause", "");

    assertThat(refusal.status()).isEqualTo(503);
    assertThat(refusal.text("code")).isEqualTo("contention");
    assertThat(refusal.text("detail")).doesNotContain("AWS");
    assertThat(refusal.headers().firstValue("Retry-After")).isPresent();
  }

  @Test
  void activatingTheSecretThatOneStagedIsRefusedOnceAnotherIsStaged() {
    Hook hook = hook();
    Answer first = rotate(hook, "first");
    Answer second = rotate(hook, "second");

    Answer refusal = activate(hook, first);

    assertThat(refusal.status()).isEqualTo(409);
    assertThat(refusal.text("code")).isEqualTo("staged_secret_changed");
    assertThat(hook.read().text("secretPrefix")).isEqualTo(first.text("secretPrefix"));

    activate(hook, second).ok();
    publish(1);
    rig.settle();
    assertThat(receiver.requests().get(0).isSignedWith(second.text("signingSecret"))).isTrue();
    assertThat(activate(hook, second).text("code")).isEqualTo("no_staged_secret");
  }

  private static Answer rotate(Hook hook, String key) {
    return hook.withKey(key).act("rotate-secret");
  }

  private static Answer activate(Hook hook, Answer rotation) {
    return hook.post(
        "activate-secret",
        Json.object().put("stagedSecretPrefix", rotation.text("stagedSecretPrefix")));
  }

  /** Their retries are dropped, so that they add no failure later. */
  private void failTwice() {
    receiver.answers(500);
    publish(2);
    rig.settle();
    rig.take("SLOW");
  }
}
