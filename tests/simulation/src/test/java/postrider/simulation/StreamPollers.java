package postrider.simulation;

import com.amazonaws.services.lambda.runtime.events.DynamodbEvent;
import com.amazonaws.services.lambda.runtime.events.DynamodbEvent.DynamodbStreamRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import postrider.dev.run.StreamSource;
import postrider.testing.Rig;

/**
 * Lambda's pollers of the events table and the outbox. Batches can overlap, as those of several
 * shards do.
 */
final class StreamPollers {
  /** The event is null for a record that announces none. */
  private record RoutableEvent(DynamodbStreamRecord record, long at, KnownEvent event) {}

  private final Rig rig;
  private final StreamSource outbox;
  private final Fate fate;
  private final Lambda lambda;
  private final Quarantine quarantine;
  private final Model model;
  private final List<RoutableEvent> waiting = new ArrayList<>();
  private final List<RoutableEvent> finished = new ArrayList<>();

  StreamPollers(World world, Fate fate, Lambda lambda, Quarantine quarantine, Model model) {
    this.rig = world.rig;
    this.outbox = world.outboxStream;
    this.fate = fate;
    this.lambda = lambda;
    this.quarantine = quarantine;
    this.model = model;
  }

  /** False if the stream is empty. */
  boolean fanOut() {
    for (DynamodbStreamRecord record : rig.stream.read()) {
      KnownEvent event =
          record.getEventName().equals("INSERT")
              ? model.stored.get(record.getDynamodb().getKeys().get("pk").getS())
              : null;
      waiting.add(new RoutableEvent(record, event == null ? fate.now() : event.storedAt, event));
    }
    List<RoutableEvent> front =
        waiting.subList(0, (int) Math.min(waiting.size(), fate.between(1, 25)));
    var batch = new ArrayList<>(front);
    front.clear();
    if (batch.stream().anyMatch(routable -> routable.event() != null) && isDropped(batch)) {
      return true;
    }
    finished.removeIf(routable -> routable.at() < fate.now() - Fate.DAY);
    if (!finished.isEmpty() && fate.tries(Fault.REPLAYED_STREAM_RECORD)) {
      int from = (int) fate.between(0, finished.size() - 1);
      List<RoutableEvent> again =
          finished.subList(from, (int) Math.min(finished.size(), from + fate.between(1, 3)));
      again.forEach(routable -> fate.hit(Fault.REPLAYED_STREAM_RECORD));
      batch.addAll(0, again);
      again.clear();
    }
    if (!batch.isEmpty()) {
      deliver(batch);
    }
    return !batch.isEmpty();
  }

  /** False if the stream is empty. */
  boolean relayOutbox() {
    List<DynamodbStreamRecord> batch = outbox.read();
    if (batch.isEmpty()) {
      return false;
    }
    for (DynamodbStreamRecord record : batch) {
      var key = record.getDynamodb().getKeys();
      String item = key.get("projectId").getS() + "#" + key.get("id").getS();
      Rig.dateAt(Instant.ofEpochMilli(model.putAt.getOrDefault(item, fate.now())), record);
    }
    boolean lost =
        batch.stream().anyMatch(record -> record.getEventName().equals("INSERT"))
            && fate.strikes(Fault.LOST_STREAM_BATCH);
    if (!lost) {
      do {
        invokeOutbox(batch);
      } while (fate.strikes(Fault.REPLAYED_STREAM_RECORD));
    }
    return true;
  }

  /** As after a day without fan-out, which nobody reports. */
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

  private boolean isDropped(List<RoutableEvent> batch) {
    var times = batch.stream().mapToLong(RoutableEvent::at).summaryStatistics();
    if (fate.strikes(Fault.LOST_STREAM_BATCH)) {
      model.outages.add(new Span(times.getMin() - Fate.MINUTE, times.getMax() + 1));
      return true;
    }
    if (fate.strikes(Fault.DISCARDED_STREAM_BATCH)) {
      // Lambda gives up after an hour, and rounds the times down.
      quarantine.add(
          "DISCARDED_QUEUE",
          """
          {"DDBStreamBatchInfo":{"approximateArrivalOfFirstRecord":"%s","approximateArrivalOfLastRecord":"%s"}}
          """
              .formatted(
                  Instant.ofEpochSecond(times.getMin() / 1000),
                  Instant.ofEpochSecond(times.getMax() / 1000)),
          times.getMin() + Fate.HOUR - fate.now());
      return true;
    }
    return false;
  }

  private void deliver(List<RoutableEvent> batch) {
    var event = new DynamodbEvent();
    event.setRecords(batch.stream().map(RoutableEvent::record).toList());
    List<String> numbers =
        batch.stream()
            .map(routable -> routable.record().getDynamodb().getSequenceNumber())
            .toList();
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
    for (RoutableEvent routable : batch.subList(0, done)) {
      if (routable.event() != null) {
        // What was set aside is due only once all has settled.
        routable.event().fannedOutBy(run.get().baffled ? Long.MAX_VALUE : fate.now());
        finished.add(routable);
      }
    }
  }
}
