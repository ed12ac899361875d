package postrider.sweeper;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.delivery.Transition;
import postrider.runtime.Deadline;
import postrider.runtime.Faults;
import postrider.runtime.Parallel;
import postrider.service.delivery.Transitions;
import postrider.store.delivery.Overdue;
import postrider.store.delivery.Overdue.PartitionScan;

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

  /** Takes one page from each index partition in every round, so that none starves the others. */
  int sweep(Deadline deadline, Faults faults) {
    int sent = 0;
    List<PartitionScan> partitions = overdue.scans(clock.instant());
    while (!partitions.isEmpty() && deadline.allows(TIME_FOR_ROUND)) {
      List<Integer> counts =
          parallel.map(
              partitions,
              one ->
                  deadline.allows(TIME_FOR_ROUND) ? faults.count(() -> sweepPage(one, faults)) : 0);
      sent += counts.stream().mapToInt(count -> count).sum();
      partitions = partitions.stream().filter(PartitionScan::hasMore).toList();
    }
    if (sent > 0) {
      LOG.atInfo()
          .addKeyValue("messages", sent)
          .addKeyValue("finished", partitions.isEmpty())
          .log("sweep");
    }
    return sent;
  }

  /**
   * Saves the next reminder before it sends, so that the next sweep does not send again. If the
   * message is lost, that reminder sends another.
   */
  private int sweepPage(PartitionScan partition, Faults faults) {
    Transitions.Done done =
        transitions.performAll(
            partition.next().stream()
                .flatMap(load -> faults.guard(load).flatMap(found -> found).stream())
                .toList(),
            delivery -> delivery.reminded(clock.instant(), policy).map(Transition::to));
    return done.written() - done.unsent();
  }
}
