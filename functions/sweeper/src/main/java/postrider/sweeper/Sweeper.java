package postrider.sweeper;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.settings.Settings;
import postrider.runtime.Deadline;
import postrider.runtime.Parallel;
import postrider.store.delivery.DeliveryStore;
import postrider.store.delivery.Overdue;
import postrider.store.delivery.StoredDelivery;
import postrider.store.queue.DeliveryMessage;
import postrider.store.queue.DeliveryQueue;

/**
 * Sends a message for each pending delivery whose reminder has come. It never changes when an
 * attempt is due.
 */
@Singleton
final class Sweeper {
  private static final Logger LOG = LoggerFactory.getLogger(Sweeper.class);
  private static final Duration TIME_FOR_ROUND = Duration.ofSeconds(10);

  private final Overdue overdue;
  private final DeliveryStore deliveries;
  private final DeliveryQueue queue;
  private final DeliveryPolicy policy;
  private final Parallel parallel;
  private final Clock clock;

  Sweeper(
      Overdue overdue,
      DeliveryStore deliveries,
      DeliveryQueue queue,
      Settings settings,
      Parallel parallel,
      Clock clock) {
    this.overdue = overdue;
    this.deliveries = deliveries;
    this.queue = queue;
    this.policy = settings.delivery();
    this.parallel = parallel;
    this.clock = clock;
  }

  /** Takes a page from each lane in turn, so a backlog in one does not starve the others. */
  int sweep(Deadline deadline, Faults faults) {
    var sent = new AtomicInteger();

    List<Overdue.Lane> lanes = overdue.lanes(clock.instant());
    while (!lanes.isEmpty() && deadline.allows(TIME_FOR_ROUND)) {
      parallel.map(
          lanes,
          lane ->
              faults.guard(
                  () ->
                      sent.addAndGet(
                          deadline.allows(TIME_FOR_ROUND) ? sweepPage(lane, faults) : 0)));
      lanes = lanes.stream().filter(Overdue.Lane::hasMore).toList();
    }
    if (sent.get() > 0) {
      LOG.atInfo()
          .addKeyValue("messages", sent.get())
          .addKeyValue("finished", lanes.isEmpty())
          .log("sweep");
    }

    return sent.get();
  }

  /**
   * Writes first: if sending then fails, the next reminder makes up for it, and nothing multiplies.
   */
  private int sweepPage(Overdue.Lane lane, Faults faults) {
    List<DeliveryMessage> messages =
        parallel
            .map(
                lane.next(),
                load ->
                    faults
                        .guard(() -> load.get().flatMap(this::remind))
                        .flatMap(message -> message))
            .stream()
            .flatMap(Optional::stream)
            .toList();
    return messages.size() - queue.send(messages).size();
  }

  private Optional<DeliveryMessage> remind(StoredDelivery stored) {
    return stored
        .delivery()
        .reminded(clock.instant(), policy)
        .flatMap(next -> deliveries.save(stored, next))
        .map(saved -> DeliveryMessage.of(saved.delivery(), true));
  }
}
