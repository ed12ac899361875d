package postrider.sweeper;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.delivery.Transition;
import postrider.runtime.Deadline;
import postrider.runtime.Faults;
import postrider.runtime.Parallel;
import postrider.service.delivery.Transitions;
import postrider.store.delivery.Overdue;

/**
 * Sends a message for each pending delivery whose reminder is due. It never changes when an attempt
 * is due.
 */
@Singleton
record Sweeper(
    Overdue overdue,
    Transitions transitions,
    DeliveryPolicy policy,
    Parallel parallel,
    Clock clock) {
  private static final Logger LOG = LoggerFactory.getLogger(Sweeper.class);
  private static final Duration TIME_FOR_ROUND = Duration.ofSeconds(10);

  /**
   * Takes one page from each index partition in every round, so that a full one does not starve the
   * others.
   */
  int sweep(Deadline deadline, Faults faults) {
    var sent = new AtomicInteger();

    List<Overdue.PartitionScan> partitions = overdue.scans(clock.instant());
    while (!partitions.isEmpty() && deadline.allows(TIME_FOR_ROUND)) {
      parallel.map(
          partitions,
          partition ->
              faults.guard(
                  () ->
                      sent.addAndGet(
                          deadline.allows(TIME_FOR_ROUND) ? sweepPage(partition, faults) : 0)));
      partitions = partitions.stream().filter(Overdue.PartitionScan::hasMore).toList();
    }
    if (sent.get() > 0) {
      LOG.atInfo()
          .addKeyValue("messages", sent.get())
          .addKeyValue("finished", partitions.isEmpty())
          .log("sweep");
    }

    return sent.get();
  }

  /**
   * Writes before it sends. If sending then fails, the next reminder makes up for it, and messages
   * do not multiply.
   */
  private int sweepPage(Overdue.PartitionScan partition, Faults faults) {
    Transitions.Done done =
        transitions.performAll(
            partition.next().stream()
                .flatMap(load -> faults.guard(load).flatMap(found -> found).stream())
                .toList(),
            delivery -> delivery.reminded(clock.instant(), policy).map(Transition::to));
    return done.written() - done.unsent();
  }
}
