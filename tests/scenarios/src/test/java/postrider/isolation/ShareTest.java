package postrider.isolation;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import postrider.core.endpoint.TenantLimits;
import postrider.dev.run.Invocation;
import postrider.runtime.Parallel;
import postrider.scale.Bulk;
import postrider.testing.Hook;
import postrider.testing.MovedQueues;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.Soon;
import postrider.testing.Tenant;
import software.amazon.awssdk.core.SdkRequest;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequest;

/** Here an endpoint may have 20 slow attempts in flight. A project may have 40, or 10 senders. */
class ShareTest {
  @AutoClose
  final Rig rig = Rig.start("SENDER_CONCURRENCY", "2", "DELIVERY_TIMEOUT", "30s", "SHARDS", "32");

  @AutoClose final Receiver slow = Receiver.tls();
  @AutoClose final Receiver quick = Receiver.tls();
  final Tenant tenant = rig.tenant();
  final Bulk bulk = new Bulk(rig.handlers.beans(), tenant);
  final Hook healthy = Hook.create(tenant, quick, "eventTypes", List.of("invoice.paid"));
  final List<CompletableFuture<Void>> senders = new ArrayList<>();
  volatile CountDownLatch mayAnswer = new CountDownLatch(1);

  @BeforeEach
  void stallEveryRequest() {
    Receiver.Behaviour waits = (request, socket) -> mayAnswer.await();
    slow.does(waits.then(Receiver.Behaviour.status(204)));
  }

  @AfterEach
  void answerAll() {
    mayAnswer.countDown();
    senders.forEach(CompletableFuture::join);
    senders.clear();
  }

  @Test
  void aSlowEndpointsBacklogWaitsInTheTableAndIsReleasedWithinItsConcurrencyLimit() {
    bulk.endpoints(slow, 1);
    bulk.events(Bulk.HANGING + 20);
    rig.fanOut();
    List<MovedQueues.Queued> queued = rig.take("FRESH");
    startSlowSenders(queued.subList(0, 20), 10);
    awaitSlow("endpoint", 1);

    Parallel.chunks(queued.subList(20, queued.size()), 10)
        .forEach(batch -> rig.deliver(batch, Invocation.start()));
    tenant.publish();
    rig.settle();

    assertThat(slow.requests()).hasSize(20);
    assertThat(healthy.states()).containsExactly("delivered 1");
    assertThat(rig.queues.messages())
        .as("the backlog release's message, and no delivery's")
        .hasSize(1);

    for (int round = 2; round <= 3; round++) {
      answerAll();
      mayAnswer = new CountDownLatch(1);
      startSlowSenders(released(), 10);
      assertThat(slow.requests()).hasSize(20 * round);
      assertThat(released()).isEmpty();
    }
  }

  @Test
  void anEndpointThatIsQuickAgainNeedsNoPermit() {
    bulk.endpoints(slow, 1);
    bulk.events(20);
    rig.fanOut();
    startSlowSenders(rig.take("FRESH"), 10);
    awaitSlow("endpoint", 1);
    answerAll();

    bulk.events(1);
    rig.settle();
    bulk.events(30);
    rig.aws.reset();
    rig.settle();

    assertThat(slow.requests()).hasSize(51);
    assertThat(controlWrites()).isEmpty();
  }

  @Test
  void aFewSlowAttemptsSlowNothingElse() {
    bulk.endpoints(slow, 1);
    bulk.events(9);
    rig.fanOut();
    startSlowSenders(rig.take("FRESH"), 9);
    slow.answers(204);

    bulk.events(50);
    rig.aws.reset();
    rig.settle();

    assertThat(slow.requests()).hasSize(59);
    assertThat(controlWrites()).isEmpty();
  }

  @Test
  void manySlowEndpointsShareTheirProjectsLimitAndNoneIsStarved() {
    bulk.endpoints(slow, 10);
    bulk.events(4);
    rig.fanOut();
    startSlowSenders(rig.take("FRESH"), 10);
    awaitSlow("endpoint", 10);

    bulk.events(3);
    tenant.publish();
    rig.fanOut();
    Parallel.chunks(rig.take("FRESH"), 10).forEach(batch -> rig.deliver(batch, Invocation.start()));

    assertThat(slow.requests()).hasSize(40);
    assertThat(healthy.states()).containsExactly("delivered 1");
    assertThat(rig.take("SLOW")).isEmpty();
    assertThat(rig.queues.messages())
        .map(MovedQueues.Queued::visibleAt)
        .as("their backlog releases wait for slots")
        .hasSize(10)
        .anyMatch(at -> at.isAfter(rig.clock.instant().plusSeconds(5)));

    answerAll();
    for (int round = 0; round < 4; round++) {
      rig.advance(Duration.ofSeconds(31));
    }
    assertThat(tenant.all("/webhook-deliveries?status=delivered")).hasSize(7 * 10 + 1);
  }

  @Test
  void aProjectThatOccupiesManySendersWaitsEvenWithEndpointsNotKnownToBeSlow() {
    bulk.endpoints(slow, 25);
    bulk.events(1);
    rig.fanOut();
    List<MovedQueues.Queued> queued = rig.take("FRESH");
    startSlowSenders(queued.subList(0, 20), 1);
    awaitSlow("project", 1);

    rig.deliver(queued.subList(20, 25), Invocation.start());

    assertThat(slow.requests()).hasSize(20);
    assertThat(tenant.all("/webhook-deliveries?status=pending")).as("backlogged").hasSize(5);
    assertThat(rig.take("SLOW")).isEmpty();
    assertThat(rig.take("JOBS"))
        .as("not under the job rate limit of slow endpoints")
        .hasSize(5)
        .noneMatch(release -> release.visibleAt().isAfter(rig.clock.instant().plusSeconds(1)));
  }

  @Test
  void aHangingAttemptHoldsUpNothingElseOfItsBatch() {
    quick.answers(500, 204);
    tenant.publish();
    rig.settle();
    MovedQueues.Queued earlyRetry = rig.take("SLOW").get(0);
    tenant.publish();
    bulk.endpoints(slow, 1);
    bulk.events(1);
    rig.fanOut();
    var batch = new ArrayList<>(rig.take("FRESH"));
    batch.add(earlyRetry);
    rig.aws.reset();

    senders.add(
        CompletableFuture.runAsync(
            () -> rig.deliver(batch, Invocation.start()), work -> new Thread(work).start()));
    slow.awaitRequests(1);
    quick.awaitRequests(2);
    rig.clock.advance(TenantLimits.SLOW_AFTER);

    assertThat(Soon.get(healthy::states, states -> states.contains("delivered 1"))).hasSize(2);
    assertThat(rig.aws.seen(SendMessageBatchRequest.class)).hasSize(1);
    assertThat(senders.get(0)).isNotDone();
  }

  /** Starts senders, and returns once each has acquired its permit. */
  private void startSlowSenders(List<MovedQueues.Queued> messages, int batch) {
    int before = slow.requests().size();
    long permits = permits();
    var batches = Parallel.chunks(messages, batch);
    for (var one : batches) {
      senders.add(
          CompletableFuture.runAsync(
              () -> rig.deliver(one, Invocation.start()), work -> new Thread(work).start()));
      before += one.size();
      slow.awaitRequests(before);
    }
    rig.clock.advance(TenantLimits.SLOW_AFTER);
    Soon.holds(() -> permits() == permits + batches.size());
  }

  private List<MovedQueues.Queued> released() {
    rig.clock.advance(Duration.ofSeconds(1));
    rig.deliver(rig.take("JOBS"), Invocation.start());
    return rig.take("SLOW");
  }

  /** Waits until this many endpoint rows, or project rows, are marked as slow. */
  private void awaitSlow(String kind, int count) {
    Soon.holds(
        () ->
            rig.rows("CONTROL").stream()
                    .filter(
                        row -> row.containsKey("slowUntil") && row.get("sk").s().startsWith(kind))
                    .count()
                == count);
  }

  private long permits() {
    return rig.rows("CONTROL").stream().filter(row -> row.containsKey("seated")).count();
  }

  private List<SdkRequest> controlWrites() {
    return rig.aws.seen().stream()
        .filter(request -> request.getClass().getSimpleName().matches("(Put|Update|Delete)Item.*"))
        .filter(request -> request.toString().contains(rig.storage.output("CONTROL_TABLE")))
        .toList();
  }
}
