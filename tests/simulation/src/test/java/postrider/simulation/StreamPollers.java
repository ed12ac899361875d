package postrider.simulation;

import static postrider.simulation.SimulationContext.DAY;
import static postrider.simulation.SimulationContext.HOUR;
import static postrider.simulation.SimulationContext.MINUTE;

import com.amazonaws.services.lambda.runtime.events.DynamodbEvent;
import com.amazonaws.services.lambda.runtime.events.DynamodbEvent.DynamodbStreamRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import postrider.dev.run.StreamSource;
import postrider.testing.Rig;

/**
 * Simulates Lambda's pollers of the events table and the outbox. Batches can overlap, as those of
 * several shards do.
 */
final class StreamPollers {
  /** The event is null unless the record is the insertion of one. */
  private record StreamEntry(DynamodbStreamRecord record, long at, KnownEvent event) {}

  private final Rig rig;
  private final StreamSource outbox;
  private final SimulationContext sim;
  private final Lambda lambda;
  private final SweeperQueues sweeperQueues;
  private final Model model;
  private final List<StreamEntry> waiting = new ArrayList<>();
  private final List<StreamEntry> finished = new ArrayList<>();

  StreamPollers(
      SimulatedDeployment deployment,
      SimulationContext sim,
      Lambda lambda,
      SweeperQueues sweeperQueues,
      Model model) {
    this.rig = deployment.rig;
    this.outbox = deployment.outboxStream;
    this.sim = sim;
    this.lambda = lambda;
    this.sweeperQueues = sweeperQueues;
    this.model = model;
  }

  /** Returns false if the stream is empty. */
  boolean fanOut() {
    for (DynamodbStreamRecord record : rig.stream.read()) {
      KnownEvent event =
          record.getEventName().equals("INSERT")
              ? model.stored.get(record.getDynamodb().getKeys().get("pk").getS())
              : null;
      waiting.add(new StreamEntry(record, event == null ? sim.now() : event.storedAt, event));
    }
    List<StreamEntry> next = waiting.subList(0, (int) Math.min(waiting.size(), sim.between(1, 25)));
    var batch = new ArrayList<>(next);
    next.clear();
    if (batch.stream().anyMatch(entry -> entry.event() != null) && maybeDrop(batch)) {
      return true;
    }
    finished.removeIf(entry -> entry.at() < sim.now() - DAY);
    if (!finished.isEmpty() && sim.tries(Fault.REPLAYED_STREAM_RECORD)) {
      int from = (int) sim.between(0, finished.size() - 1);
      List<StreamEntry> again =
          finished.subList(from, (int) Math.min(finished.size(), from + sim.between(1, 3)));
      again.forEach(entry -> sim.hit(Fault.REPLAYED_STREAM_RECORD));
      batch.addAll(0, again);
      again.clear();
    }
    if (!batch.isEmpty()) {
      deliver(batch);
    }
    return !batch.isEmpty();
  }

  /** Returns false if the stream is empty. */
  boolean relayOutbox() {
    List<DynamodbStreamRecord> batch = outbox.read();
    if (batch.isEmpty()) {
      return false;
    }
    for (DynamodbStreamRecord record : batch) {
      var key = record.getDynamodb().getKeys();
      String item = key.get("projectId").getS() + "#" + key.get("id").getS();
      Rig.dateAt(Instant.ofEpochMilli(model.putAt.getOrDefault(item, sim.now())), record);
    }
    boolean lost =
        batch.stream().anyMatch(record -> record.getEventName().equals("INSERT"))
            && sim.injects(Fault.LOST_STREAM_BATCH);
    if (!lost) {
      do {
        invokeOutbox(batch);
      } while (sim.injects(Fault.REPLAYED_STREAM_RECORD));
    }
    return true;
  }

  /** Loses the stream's records without any report, as happens after a day without fan-out. */
  void loseEvents() {
    waiting.clear();
    rig.loseTheStream();
  }

  void scanOutbox() {
    invokeOutbox(null);
  }

  private void invokeOutbox(List<DynamodbStreamRecord> records) {
    var event = new DynamodbEvent();
    event.setRecords(records);
    lambda.invoke(
        Lambda.Kind.INGEST,
        (handlers, invocation) -> handlers.outbox().handleRequest(event, invocation));
  }

  private boolean maybeDrop(List<StreamEntry> batch) {
    var times = batch.stream().mapToLong(StreamEntry::at).summaryStatistics();
    if (sim.injects(Fault.LOST_STREAM_BATCH)) {
      model.outages.add(new Span(times.getMin() - MINUTE, times.getMax() + 1));
      return true;
    }
    if (sim.injects(Fault.DISCARDED_STREAM_BATCH)) {
      // Lambda gives up after an hour, and rounds the times down.
      sweeperQueues.add(
          "DISCARDED_QUEUE",
          """
          {"DDBStreamBatchInfo":{"approximateArrivalOfFirstRecord":"%s","approximateArrivalOfLastRecord":"%s"}}
          """
              .formatted(
                  Instant.ofEpochSecond(times.getMin() / 1000),
                  Instant.ofEpochSecond(times.getMax() / 1000)),
          times.getMin() + HOUR - sim.now());
      return true;
    }
    return false;
  }

  private void deliver(List<StreamEntry> batch) {
    var event = new DynamodbEvent();
    event.setRecords(batch.stream().map(StreamEntry::record).toList());
    List<String> numbers =
        batch.stream().map(entry -> entry.record().getDynamodb().getSequenceNumber()).toList();
    var run = new AtomicReference<Lambda.Run>();
    int done =
        lambda
            .invoke(
                Lambda.Kind.FAN_OUT,
                (handlers, invocation) -> {
                  run.set(lambda.current());
                  return handlers.fanOut().handleRequest(event, invocation);
                })
            .map(
                reply ->
                    reply.getBatchItemFailures().stream()
                        .mapToInt(failure -> numbers.indexOf(failure.getItemIdentifier()))
                        .min()
                        .orElse(batch.size()))
            .orElse(0);
    waiting.addAll(0, batch.subList(done, batch.size()));
    for (StreamEntry entry : batch.subList(0, done)) {
      if (entry.event() != null) {
        // A quarantined project's deliveries need to exist only once everything has settled.
        entry.event().fannedOutBy(run.get().sawUnreadableRow ? Long.MAX_VALUE : sim.now());
        finished.add(entry);
      }
    }
  }
}
