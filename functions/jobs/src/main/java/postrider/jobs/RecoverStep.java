package postrider.jobs;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import postrider.core.ErrorCode;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.DeliveryStatus;
import postrider.core.delivery.State;
import postrider.core.delivery.Transition;
import postrider.core.id.DeliveryId;
import postrider.core.id.EventId;
import postrider.core.id.EventKey;
import postrider.core.id.ProjectId;
import postrider.core.job.Job;
import postrider.core.job.JobCounts;
import postrider.core.job.Progress;
import postrider.core.job.Task;
import postrider.runtime.Deadline;
import postrider.runtime.settings.Settings;
import postrider.service.delivery.Transitions;
import postrider.store.delivery.DeliveryLists;
import postrider.store.delivery.DeliveryStore;
import postrider.store.delivery.StoredDelivery;
import postrider.store.endpoint.EndpointStore;
import postrider.store.erasure.ErasedEvents;
import postrider.store.list.ListPage;

/**
 * Scans an endpoint's failed deliveries, and retries those that were pending at some time in the
 * period. A retry takes a delivery off that list, so each step saves the ids that the next will
 * retry. A repeated step then still counts all its work.
 */
@Singleton
record RecoverStep(
    DeliveryLists lists,
    DeliveryStore deliveries,
    ErasedEvents erased,
    EndpointStore endpoints,
    Transitions transitions,
    Settings settings,
    Clock clock)
    implements Step<Task.Recover> {
  /** This stands in for the cursor after the last page. */
  private static final String END = "end";

  @Override
  public Class<Task.Recover> kind() {
    return Task.Recover.class;
  }

  /** The position is the list's cursor, followed by the digits of each delivery to retry. */
  @Override
  public Progress run(Job job, Task.Recover task, String checkpoint, Deadline deadline) {
    ProjectId project = requireNonNull(job.project());
    if (endpoints.find(project, task.endpoint()).isEmpty()) {
      return Progress.to(null, JobCounts.NONE);
    }
    IndexScan scan = IndexScan.of(job, checkpoint, settings.indexLag());
    List<String> position = List.of(scan.position().split(" ", -1));
    List<DeliveryId> chosen = position.stream().skip(1).map(DeliveryId::fromDigits).toList();
    JobCounts counts = retry(deliveries.findAll(project, chosen), task, scan);
    if (position.get(0).equals(END)) {
      return scan.end(counts, job.createdAt(), clock.instant());
    }

    ListPage<StoredDelivery> page =
        lists.ofEndpoint(
            project,
            task.endpoint(),
            DeliveryStatus.FAILED,
            position.get(0),
            BUDGET,
            clock.instant());
    var next = new StringJoiner(" ").add(requireNonNullElse(page.nextCursor(), END));
    for (StoredDelivery stored : page.items()) {
      Optional<String> reason = reasonToSkip(stored.delivery(), task, job);
      if (reason.isEmpty()) {
        next.add(stored.delivery().id().digits());
      }
      counts = counts.plus(reason.map(JobCounts::skipping).orElse(JobCounts.NONE));
    }
    return next.toString().equals(END)
        ? scan.end(counts, job.createdAt(), clock.instant())
        : scan.to(next.toString(), counts, chosen.isEmpty() ? Duration.ZERO : Progress.PACE);
  }

  private JobCounts retry(List<StoredDelivery> chosen, Task.Recover task, IndexScan scan) {
    List<StoredDelivery> open =
        chosen.stream()
            .filter(stored -> !scan.mark().equals(stored.job()))
            .filter(stored -> reasonToSkip(stored.delivery(), task, scan.job()).isEmpty())
            .toList();
    // A delivery that failed before its event was erased does not show the erasure.
    var events = new LinkedHashMap<EventKey, EventId>();
    open.forEach(one -> events.put(one.delivery().id().event(), one.delivery().eventId()));
    Map<EventKey, ErrorCode> unsendable =
        erased.unsendable(requireNonNull(scan.job().project()), events);
    var sendable = new ArrayList<StoredDelivery>();
    JobCounts left = JobCounts.NONE;
    for (StoredDelivery stored : open) {
      ErrorCode cause = unsendable.get(stored.delivery().id().event());
      if (cause == null) {
        sendable.add(stored.markedBy(scan.mark()));
      } else {
        left = left.plus(JobCounts.skipping(cause.code()));
      }
    }
    long retried =
        chosen.stream().filter(stored -> scan.mark().equals(stored.job())).count()
            + transitions
                .performAll(
                    sendable,
                    delivery ->
                        delivery.retried(clock.instant(), settings.delivery()).map(Transition::to))
                .written();
    long others = chosen.size() - retried - (open.size() - sendable.size());
    return left.plus(
        new JobCounts(retried, others > 0 ? Map.of("already_retried", others) : Map.of()));
  }

  /** No delivery is retried twice, because a second failure comes after the job began. */
  private static Optional<String> reasonToSkip(Delivery delivery, Task.Recover task, Job job) {
    if (!delivery.failedAfterLivingIn(task.asked())
        || ((State.Failed) delivery.state()).at().isAfter(job.createdAt())) {
      return Optional.of("outside_period");
    }
    return Optional.ofNullable(delivery.givenUpWith())
        .filter(ErrorCode::isFinal)
        .map(ErrorCode::code);
  }
}
