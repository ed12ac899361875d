package postrider.isolation;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import postrider.dev.run.Invocation;
import postrider.runtime.Parallel;
import postrider.scale.Bulk;
import postrider.testing.MovedQueues;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.Soon;
import postrider.testing.Tenant;

/**
 * A tenant whose receiver answers only when the test lets it. With these settings, an endpoint may
 * have 20 slow attempts in flight. A project may have 40, or 10 senders.
 */
abstract class WithSlowReceiver {
  /** An attempt that lasts this long is slow. */
  static final Duration SLOW_AFTER = Duration.ofSeconds(1);

  @AutoClose
  final Rig rig = Rig.start("SENDER_CONCURRENCY", "2", "DELIVERY_TIMEOUT", "30s", "SHARDS", "32");

  @AutoClose final Receiver slow = Receiver.tls();
  final Tenant tenant = rig.tenant();
  final Bulk bulk = new Bulk(rig.handlers.beans(), tenant);

  /** How many requests the receiver has kept waiting so far. */
  final AtomicInteger stalled = new AtomicInteger();

  private final List<CompletableFuture<Void>> senders = new ArrayList<>();
  private volatile CountDownLatch mayAnswer = new CountDownLatch(1);

  @BeforeEach
  void stallEveryRequest() {
    Receiver.Behaviour waits =
        (request, socket) -> {
          CountDownLatch latch = mayAnswer;
          stalled.incrementAndGet();
          latch.await();
        };
    slow.does(waits.then(Receiver.Behaviour.status(204)));
  }

  /** Answers the stalled requests, and waits until their senders have ended. */
  @AfterEach
  void answerStalled() {
    mayAnswer.countDown();
    senders.forEach(CompletableFuture::join);
    senders.clear();
    mayAnswer = new CountDownLatch(1);
  }

  /** Fans out, and takes the first attempts' messages from the fresh queue. */
  List<MovedQueues.Queued> firstAttempts() {
    rig.fanOut();
    return rig.take("FRESH");
  }

  /** Passes the messages to one sender after another. */
  void deliver(List<MovedQueues.Queued> messages) {
    Parallel.chunks(messages, 10).forEach(batch -> rig.deliver(batch, Invocation.start()));
  }

  CompletableFuture<Void> startSender(List<MovedQueues.Queued> batch) {
    var sender = CompletableFuture.runAsync(() -> deliver(batch), work -> new Thread(work).start());
    senders.add(sender);
    return sender;
  }

  /** Starts a sender for each batch, and moves the clock until all their attempts are slow. */
  void startSlowSenders(List<MovedQueues.Queued> messages, int batchSize) {
    for (var batch : Parallel.chunks(messages, batchSize)) {
      int expected = stalled.get() + batch.size();
      var unused = startSender(batch);
      Soon.holds(() -> stalled.get() == expected);
    }
    rig.clock.advance(SLOW_AFTER);
  }

  /**
   * Senders notice the moved clock a little later. So this publishes until an event neither reaches
   * the receiver nor goes to the slow queue, and returns how many events that took. Those that do
   * reach the receiver are answered at once.
   */
  int publishUntilBacklogged(Runnable publish) {
    var published = new AtomicInteger();
    slow.answers(204);
    Soon.holds(
        () -> {
          int before = slow.requests().size();
          publish.run();
          published.incrementAndGet();
          deliver(firstAttempts());
          return rig.take("SLOW").isEmpty() && slow.requests().size() == before;
        });
    stallEveryRequest();
    return published.get();
  }

  /** Brings one endpoint to its limit. Its receiver then recovers, and answers one more event. */
  void slowDownAndRecover() {
    bulk.endpoints(slow, 1);
    bulk.events(20);
    startSlowSenders(firstAttempts(), 10);
    publishUntilBacklogged(() -> bulk.events(1));
    answerStalled();
    slow.answers(204);
    bulk.events(1);
    rig.settle();
  }
}
