package postrider.ingest;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.core.Refusal;
import postrider.core.Times;
import postrider.runtime.Deadline;
import postrider.runtime.Metrics;
import postrider.runtime.Parallel;
import postrider.runtime.json.Fields;
import postrider.store.deployment.Checkpoints;
import postrider.store.erasure.ErasureMarkers;
import postrider.store.erasure.ErasureMarkers.Marker;
import postrider.store.ingest.Outbox;

/** Publishes outbox items and removes them. */
@Singleton
record OutboxRelay(
    Outbox outbox,
    Checkpoints checkpoints,
    Ingest ingest,
    Parallel parallel,
    Metrics metrics,
    Clock clock) {
  private static final Logger LOG = LoggerFactory.getLogger(OutboxRelay.class);
  private static final Duration TIME_FOR_ITEM = Duration.ofSeconds(10);
  private static final Duration STREAM_RETENTION = Duration.ofHours(24);

  enum Result {
    HANDLED,
    FAILED,
    NO_TIME
  }

  /**
   * This never throws. An item that fails through our fault stays in the table for the scan, and
   * delays no other.
   */
  List<Result> relay(
      List<Outbox.Key> keys, Map<Outbox.Key, Outbox.Writes> writes, Deadline deadline) {
    Queue<String> counts = new ConcurrentLinkedQueue<>();
    List<Result> results =
        parallel.map(
            keys,
            key -> {
              if (!deadline.allows(TIME_FOR_ITEM)) {
                return Result.NO_TIME;
              }
              try {
                relay(key, Optional.ofNullable(writes.get(key)), counts);
                return Result.HANDLED;
              } catch (RuntimeException e) {
                LOG.atError()
                    .setCause(e)
                    .addKeyValue("project", key.projectId())
                    .addKeyValue("id", key.id())
                    .log("Could not publish an outbox item");
                counts.add("IngestFaults");
                return Result.FAILED;
              }
            });
    metrics.count(counts);
    return results;
  }

  /**
   * Finds the items that the stream missed. Each run goes on where the last one stopped, and stops
   * after a page with no progress. Rejected or failing items therefore cost one page a run, however
   * many there are.
   */
  void scan(Deadline deadline) {
    Optional<Outbox.Key> start = checkpoints.outboxScan();
    while (deadline.allows(TIME_FOR_ITEM)) {
      Outbox.Page page = outbox.pageAfter(start);
      List<Result> results = relay(page.waiting(), Map.of(), deadline);
      int untried = results.indexOf(Result.NO_TIME);
      if (untried == 0) {
        return;
      }
      Optional<Outbox.Key> end =
          untried < 0 ? page.end() : Optional.of(page.waiting().get(untried - 1));
      checkpoints.moveOutboxScan(start, end);
      if (end.isEmpty() || !results.contains(Result.HANDLED)) {
        return;
      }
      start = end;
    }
  }

  private void relay(Outbox.Key key, Optional<Outbox.Writes> writes, Queue<String> counts) {
    // The time is taken before the read, so it precedes any erasure that marks the item later.
    Instant now = clock.instant();
    Optional<Outbox.Item> read = outbox.find(key);
    if (read.isEmpty()) {
      return;
    }
    Outbox.Item item = read.get();
    try {
      if (item.body().isEmpty()) {
        throw Refusal.field("body", "must be a string that holds the publish body's JSON.");
      }
      Fields body = Fields.of(item.body().get());
      Instant earliest = writes.map(own -> own.earliest(item)).orElse(Instant.EPOCH);
      ErasureMarkers.Found found = ingest.find(key.projectId(), body, earliest);
      if (!found.erasures().isEmpty() && !outbox.find(key).equals(read)) {
        // An erasure may have marked it since it was read.
        relay(key, writes, counts);
      } else if (writes.isPresent() || !isLeftToStream(item, found.erasures(), now)) {
        Instant latest =
            Times.earlier(writes.map(own -> own.last().plusSeconds(1)).orElse(now), now);
        ingest.publish(found, body, key.id(), sentAt(item, latest, found.erasures()));
        outbox.remove(item);
      }
    } catch (Refusal refusal) {
      if (outbox.reject(item, refusal.detail(), clock.instant())) {
        // The detail can quote the payload, so it stays with the item.
        LOG.atWarn()
            .addKeyValue("project", item.key().projectId())
            .addKeyValue("id", item.key().id())
            .addKeyValue("code", refusal.code())
            .log("rejected outbox item");
        counts.add("Rejected");
      }
    }
  }

  /**
   * If an erasure's API call did not see an item, only the stream can tell whether the item came
   * after the erasure.
   */
  private static boolean isLeftToStream(Outbox.Item item, List<Marker> erasures, Instant now) {
    return erasures.stream()
        .anyMatch(
            erasure ->
                erasure.covers(item)
                    && !item.wasSeenBy(erasure.at())
                    && now.isBefore(erasure.at().plus(STREAM_RETENTION)));
  }

  /**
   * Senders and jobs compare only this time with an erasure. So it is moved to the correct side of
   * each erasure, even if the stream's record is of an earlier write.
   */
  private static Instant sentAt(Outbox.Item item, Instant latest, List<Marker> erasures) {
    Instant sent = Times.earlier(item.seenAt().orElse(latest), latest);
    for (Marker erasure : erasures) {
      if (erasure.covers(item)) {
        return Times.earlier(sent, erasure.at());
      }
      sent = Times.later(sent, erasure.at().plusMillis(1));
    }
    return sent;
  }
}
