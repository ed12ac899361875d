package postrider.sweeper;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.runtime.Deadline;
import postrider.runtime.Faults;
import postrider.runtime.Parallel;
import postrider.store.delivery.Manifests;
import postrider.store.list.ListPage;

/**
 * Reads the manifests in order, and has their deliveries reconciled. An entry that cannot be
 * settled now goes into a new manifest, so that it delays no other.
 */
@Singleton
record ManifestReconciler(
    Manifests manifests, DeliveryReconciler reconciler, Parallel parallel, Clock clock) {
  private static final Logger LOG = LoggerFactory.getLogger(ManifestReconciler.class);

  private static final int PAGE_SIZE = 100;
  private static final int DELIVERIES_IN_ROUND = 500;

  /** This leaves time for one more round, and for the reminders that the sweeper then sends. */
  private static final Duration MIN_TIME_LEFT = Duration.ofSeconds(25);

  /** Returns whether it has caught up. */
  boolean run(Deadline deadline, Faults faults) {
    Instant before = clock.instant().minus(Manifests.RECONCILED_AFTER);
    List<String> start = manifests.reconciled();
    var reached = new CopyOnWriteArrayList<>(start);
    Function<Integer, Optional<Boolean>> reconcile =
        partition ->
            faults.guard(() -> reconcilePartition(partition, reached, before, deadline, faults));
    var finished =
        parallel.map(IntStream.range(0, Manifests.PARTITIONS).boxed().toList(), reconcile);
    if (!reached.equals(start)) {
      manifests.saveReconciled(reached);
    }
    return finished.stream().allMatch(one -> one.orElse(false));
  }

  private boolean reconcilePartition(
      int partition, List<String> reached, Instant before, Deadline deadline, Faults faults) {
    ListPage<Manifests.Manifest> page;
    do {
      page = manifests.after(partition, reached.get(partition), before, PAGE_SIZE);
      for (List<Manifests.Manifest> round : rounds(page.items())) {
        if (!deadline.allows(MIN_TIME_LEFT)) {
          LOG.warn("The audit is out of time, and goes on in the next sweep");
          return false;
        }
        List<Manifests.Entry> unsettled =
            reconciler.settle(
                round.stream().flatMap(one -> one.entries().stream()).toList(), faults);
        if (!unsettled.isEmpty()) {
          manifests.add(unsettled);
        }
        reached.set(partition, round.get(round.size() - 1).position());
      }
    } while (page.nextCursor() != null);
    return true;
  }

  /** A round ends with the manifest that fills it, because a manifest is never split. */
  static List<List<Manifests.Manifest>> rounds(List<Manifests.Manifest> page) {
    var rounds = new ArrayList<List<Manifests.Manifest>>();
    for (int from = 0, to = 1, size = 0; to <= page.size(); to++) {
      size += page.get(to - 1).entries().stream().mapToInt(entry -> entry.endpoints().size()).sum();
      if (size >= DELIVERIES_IN_ROUND || to == page.size()) {
        rounds.add(page.subList(from, to));
        from = to;
        size = 0;
      }
    }
    return rounds;
  }
}
