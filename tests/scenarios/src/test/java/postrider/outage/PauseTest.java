package postrider.outage;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import postrider.client.Answer;
import postrider.dev.run.Invocation;
import postrider.testing.Hook;
import postrider.testing.Logs;
import postrider.testing.Receiver;

class PauseTest extends Outage {
  @Test
  void aTestGoesToItsEndpointAloneWhateverTheFilters() throws IOException {
    try (var other = Receiver.tls()) {
      Hook.create(tenant, other, "eventTypes", List.of("*", "webhook_endpoint.*"));
      Answer test = hook("eventTypes", List.of("order.placed")).act("test");
      rig.settle();

      assertThat(test.status()).isEqualTo(202);
      assertThat(test.text("type")).isEqualTo("webhook_endpoint.test");
      assertThat(receiver.eventIds()).containsExactly(test.text("id"));
      assertThat(other.requests()).isEmpty();
    }
  }

  @Test
  void aPauseKeepsBackNewDeliveriesRetriesAndTestsUntilTheResume() {
    Hook hook = hook();
    receiver.answers(500, 204);
    publish(1);
    rig.settle();

    assertThat(hook.act("pause").text("hold")).isEqualTo("paused");
    publish(1);
    hook.act("test");
    rig.advance(Duration.ofDays(3));
    assertThat(tenant.retry(hook.deliveries().get(1)).status()).isEqualTo(204);
    rig.settle();
    assertThat(hook.states()).containsExactly("pending 0", "pending 0", "pending 1");
    assertThat(tenant.all("/webhook-deliveries?status=pending")).hasSize(3);
    assertThat(receiver.requests()).hasSize(1);

    assertThat(hook.act("resume").optional("hold")).isNull();
    rig.settle();
    assertThat(hook.states()).containsExactly("delivered 1", "delivered 1", "delivered 2");
  }

  @Test
  void aDisabledEndpointCanBePausedAndResumedAndDisablingDoesNotResumeIt() {
    Hook hook = hook();
    publish(1);
    hook.act("pause");
    assertThat(hook.act("disable").text("hold")).isEqualTo("paused");
    hook.act("resume");
    hook.act("pause");
    rig.advance(Duration.ofHours(2));
    assertThat(receiver.requests()).isEmpty();
    assertThat(hook.post("test", "").status()).isEqualTo(409);

    hook.act("resume");
    rig.settle();
    assertThat(hook.states()).containsExactly("delivered 1");
  }

  @Test
  void theAwsCallsDuringAPauseDoNotDependOnTheBacklogsSize() {
    // Waits until the reconciler has given up on the projects that earlier tests erased.
    rig.advance(Duration.ofDays(2));
    hook().act("pause");
    publish(1);
    int withOne = callsInThreeHours();
    publish(30);

    assertThat(callsInThreeHours()).isEqualTo(withOne);
    assertThat(rig.take("FRESH")).isEmpty();
    assertThat(rig.take("SLOW")).isEmpty();
  }

  @Test
  void aDeliveryThatIsBackloggedLongAfterTheResumeIsNotStranded() {
    Hook hook = hook();
    hook.act("pause");
    publish(1);
    rig.fanOut();
    var batch = rig.take("FRESH");

    justBefore(
        Outage::writesDelivery,
        () -> {
          hook.act("resume");
          for (int i = 0; i < 6; i++) {
            rig.clock.advance(Duration.ofSeconds(10));
            rig.settle();
          }
        });
    rig.deliver(batch, Invocation.start());
    assertThat(hook.states()).containsExactly("pending 0");
    assertThat(hook.hold()).isNull();

    pass(2);
    assertThat(hook.states()).containsExactly("delivered 1");
  }

  @Test
  void aPauseInTheMiddleOfAReleaseStopsItAndLosesNothing() {
    Hook hook = hook();
    hook.act("pause");
    publish(3);
    rig.settle();
    hook.act("resume");
    justBefore(Outage::writesDelivery, () -> hook.act("pause"));
    rig.deliver(rig.take("JOBS"), Invocation.start());
    rig.advance(Duration.ofMinutes(10));
    assertThat(receiver.requests()).isEmpty();

    hook.act("resume");
    rig.settle();
    assertThat(hook.states()).hasSize(3).containsOnly("delivered 1");
  }

  @Test
  void aResumeSurvivesItsCrashesAndThenComesToRest() {
    Hook hook = hook();
    hook.act("pause");
    List<String> ids = publish(4);
    rig.settle();
    hook.act("resume");

    crashJobAtEveryCall();
    rig.advance(Duration.ofMinutes(3));
    pass(2);
    assertThat(receiver.eventIds()).containsExactlyInAnyOrderElementsOf(ids);
    assertThat(rig.queues.messages()).isEmpty();
  }

  @Test
  void aDeliveryBackloggedPastTheRetentionFailsAndCanBeRetried() {
    Hook hook = hook();
    hook.act("pause");
    publish(1);
    rig.settle();
    rig.clock.advance(Duration.ofDays(29));
    publish(1);
    rig.advance(Duration.ofHours(23));
    assertThat(hook.states()).containsOnly("pending 0");

    try (var logs = new Logs()) {
      rig.advance(Duration.ofHours(2));
      assertThat(logs.of("metrics")).anyMatch(record -> record.has("FailedDeliveries"));
    }
    assertThat(hook.states()).containsExactly("pending 0", "failed 0");
    Answer failed = hook.deliveries().get(1);
    assertThat(failed.text("lastErrorCode")).isEqualTo("endpoint_unavailable");
    assertThat(events("webhook_delivery.failed")).hasSize(1);
    assertThat(rig.rows("EVENTS"))
        .as("the events outlive their deliveries")
        .allMatch(
            row ->
                Instant.ofEpochSecond(Long.parseLong(row.get("ttl").n()))
                    .isAfter(rig.clock.instant().plus(Duration.ofDays(30))));

    tenant.retry(failed).ok();
    pass(2);
    rig.advance(Duration.ofHours(2));
    assertThat(hook.states()).as("its time starts anew").containsOnly("pending 0");
    hook.act("resume");
    rig.settle();
    assertThat(hook.states()).containsOnly("delivered 1");
  }

  @Test
  void theOperatorListsEndpointsByHoldAcrossProjects() {
    Hook first = hook();
    Hook resumed = hook();
    Hook elsewhere = Hook.create(rig.tenant(), receiver);
    Stream.of(first, resumed, elsewhere).forEach(hook -> hook.act("pause"));
    resumed.act("resume");

    assertThat(rig.admin.all("/webhook-endpoints?hold=paused&limit=1"))
        .extracting(endpoint -> endpoint.text("projectId") + endpoint.text("id"))
        .containsExactly(elsewhere.tenant().id() + elsewhere.id(), tenant.id() + first.id());
    assertThat(rig.admin.all("/webhook-endpoints?hold=suspended")).isEmpty();
    assertThat(rig.admin.get("/webhook-endpoints?hold=asleep").text("detail")).contains("hold");
    assertThat(rig.admin.get("/webhook-endpoints").status()).isEqualTo(400);
    elsewhere.act("resume");
  }

  private static int callsInThreeHours() {
    rig.settle();
    rig.advance(Duration.ofHours(1));
    pass(1);
    rig.aws.reset();
    for (int i = 0; i < 3; i++) {
      rig.advance(Duration.ofHours(1));
    }
    return rig.aws.seen().size();
  }
}
