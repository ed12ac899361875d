package postrider.isolation;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import postrider.scale.Bulk;
import postrider.testing.Hook;
import postrider.testing.MovedQueues;
import postrider.testing.Receiver;
import postrider.testing.Soon;
import postrider.testing.Tenant;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequest;

/**
 * What slow receivers may take from others. Each case is judged by the API, the receivers, the
 * queues and the clock, and reads no table.
 */
class TenantIsolationTest extends WithSlowReceiver {
  @AutoClose final Receiver quick = Receiver.tls();

  @Test
  void aSlowEndpointsBacklogLeavesTheQueuesAndIsReleasedWithinItsConcurrencyLimit() {
    Hook healthy = invoicesTo(tenant, quick);
    bulk.endpoints(slow, 1);
    bulk.events(Bulk.HANGING + 20);
    List<MovedQueues.Queued> queued = firstAttempts();
    startSlowSenders(queued.subList(0, 20), 10);
    publishUntilBacklogged(() -> bulk.events(1));

    deliver(queued.subList(20, queued.size()));
    tenant.publish();
    rig.settle();

    assertThat(stalled).hasValue(20);
    assertThat(healthy.states()).containsExactly("delivered 1");
    assertThat(rig.queues.messages())
        .as("the backlog release's message, and no delivery's")
        .hasSize(1);

    for (int round = 2; round <= 3; round++) {
      answerStalled();
      startSlowSenders(releasedInNextSecond(), 10);
      assertThat(stalled).hasValue(20 * round);
      assertThat(releasedInNextSecond()).isEmpty();
    }
  }

  @Test
  void anEndpointThatIsQuickAgainIsSentToStraightFromTheFreshQueue() {
    slowDownAndRecover();
    int before = slow.requests().size();

    List<String> events = bulk.events(30);
    deliver(firstAttempts());

    assertThat(slow.eventIds()).hasSize(before + 30).containsAll(events).doesNotHaveDuplicates();
    assertThat(rig.take("SLOW")).isEmpty();
  }

  @Test
  void aFewSlowAttemptsSlowNothingElse() {
    Hook healthy = invoicesTo(tenant, quick);
    bulk.endpoints(slow, 1);
    bulk.events(9);
    tenant.publish();
    var sender = startSender(firstAttempts());
    Soon.holds(() -> stalled.get() == 9);
    rig.clock.advance(SLOW_AFTER);
    // The sender saves this success when it notices that the rest of its batch is slow.
    Soon.holds(() -> healthy.states().contains("delivered 1"));
    slow.answers(204);

    bulk.events(50);
    deliver(firstAttempts());

    assertThat(slow.requests()).hasSize(59);
    assertThat(rig.queues.messages()).isEmpty();
    assertThat(sender).isNotDone();
  }

  @Test
  @Tag("slow")
  void manySlowEndpointsShareTheirProjectsLimitAndNoneIsStarved() {
    Hook healthy = invoicesTo(tenant, quick);
    bulk.endpoints(slow, 10);
    bulk.events(4);
    startSlowSenders(firstAttempts(), 10);
    int published = 4 + publishUntilBacklogged(() -> bulk.events(1));

    bulk.events(3);
    tenant.publish();
    deliver(firstAttempts());

    assertThat(stalled).hasValue(40);
    assertThat(healthy.states()).containsExactly("delivered 1");
    assertThat(rig.take("SLOW")).isEmpty();
    assertThat(rig.queues.messages())
        .map(MovedQueues.Queued::visibleAt)
        .as("their backlog releases are spread over time")
        .hasSize(10)
        .anyMatch(at -> at.isAfter(rig.clock.instant().plusSeconds(5)));

    answerStalled();
    slow.answers(204);
    for (int round = 0; round < 4; round++) {
      rig.advance(Duration.ofSeconds(31));
    }
    assertThat(deliveries("delivered")).isEqualTo((published + 3) * 10 + 1);
  }

  @Test
  void aProjectThatOccupiesManySendersWaitsEvenWithNewEndpointsAndOtherProjectsDoNot() {
    Tenant neighbour = rig.tenant();
    Hook healthy = invoicesTo(neighbour, quick);
    invoicesTo(tenant, slow);
    bulk.endpoints(slow, 25);
    bulk.events(1);
    List<MovedQueues.Queued> queued = firstAttempts();
    startSlowSenders(queued.subList(0, 20), 1);
    publishUntilBacklogged(tenant::publish);
    rig.take("JOBS");
    int pending = deliveries("pending");

    deliver(queued.subList(20, 25));

    assertThat(stalled).hasValue(20);
    assertThat(deliveries("pending")).as("backlogged").isEqualTo(pending + 5);
    assertThat(rig.take("SLOW")).isEmpty();
    assertThat(rig.take("JOBS"))
        .as("their releases do not wait like those of slow endpoints")
        .hasSize(5)
        .noneMatch(release -> release.visibleAt().isAfter(rig.clock.instant().plusSeconds(1)));

    neighbour.publish();
    deliver(firstAttempts());
    assertThat(healthy.states()).containsExactly("delivered 1");
  }

  @Test
  void aHangingAttemptHoldsUpNothingElseOfItsBatch() {
    Hook healthy = invoicesTo(tenant, quick);
    quick.answers(500, 204);
    tenant.publish();
    rig.settle();
    MovedQueues.Queued earlyRetry = rig.take("SLOW").get(0);
    tenant.publish();
    bulk.endpoints(slow, 1);
    bulk.events(1);
    var batch = new ArrayList<>(firstAttempts());
    batch.add(earlyRetry);
    // The rig's queues must not be read while a message is on its way to them.
    var requeued = new AtomicBoolean();
    rig.aws.after(
        (request, response) -> {
          if (request instanceof SendMessageBatchRequest) {
            requeued.set(true);
          }
          return response;
        });

    var sender = startSender(batch);
    slow.awaitRequests(1);
    quick.awaitRequests(2);
    rig.clock.advance(SLOW_AFTER);

    assertThat(Soon.get(healthy::states, states -> states.contains("delivered 1"))).hasSize(2);
    Soon.holds(requeued::get);
    assertThat(rig.take("SLOW")).as("the early retry").hasSize(1);
    assertThat(sender).isNotDone();
  }

  private static Hook invoicesTo(Tenant owner, Receiver receiver) {
    return Hook.create(owner, receiver, "eventTypes", List.of("invoice.paid"));
  }

  private int deliveries(String status) {
    return tenant.all("/webhook-deliveries?status=" + status).size();
  }

  private List<MovedQueues.Queued> releasedInNextSecond() {
    rig.clock.advance(Duration.ofSeconds(1));
    deliver(rig.take("JOBS"));
    return rig.take("SLOW");
  }
}
