package postrider.jobs;

import static java.util.Objects.requireNonNullElse;

import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;
import postrider.core.ErrorCode;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.DeliveryPolicy;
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
    DeliveryPolicy policy)
    implements Step<Task.Recover> {
  /** This stands in for the cursor after the last page. */
  private static final String END = "end";

  /** The list's cursor, and the digits of each delivery to retry, with spaces between them. */
  record Checkpoint(String cursor, String chosen) implements Position {
    List<DeliveryId> ids() {
      return chosen.isEmpty()
          ? List.of()
          : Stream.of(chosen.split(" ", -1)).map(DeliveryId::fromDigits).toList();
    }
  }

  @Override
  public Progress run(Task.Recover task, StepContext context) {
    ProjectId project = context.project();
    if (endpoints.find(project, task.endpoint()).isEmpty()) {
      return Progress.DONE;
    }
    IndexScan scan = IndexScan.of(context, context.job().createdAt());
    var at = Position.parse(scan.position(), Checkpoint.class);
    JobCounts counts = retry(deliveries.findAll(project, at.ids()), task, context, scan.mark());
    if (at.cursor().equals(END)) {
      return scan.after(Progress.to(null, counts));
    }

    ListPage<StoredDelivery> page =
        lists.ofEndpoint(
            project, task.endpoint(), DeliveryStatus.FAILED, at.cursor(), BUDGET, context.now());
    var next = new StringJoiner(" ").add(requireNonNullElse(page.nextCursor(), END));
    for (StoredDelivery stored : page.items()) {
      Optional<String> reason = reasonToSkip(stored.delivery(), task, context.job());
      if (reason.isEmpty()) {
        next.add(stored.delivery().id().digits());
      }
      counts = counts.plus(reason.map(JobCounts::skipping).orElse(JobCounts.NONE));
    }
    String position = next.toString().equals(END) ? null : next.toString();
    Duration pause = at.chosen().isEmpty() ? Duration.ZERO : Progress.PACE;
    return scan.after(new Progress(counts, position, pause));
  }

  private JobCounts retry(
      List<StoredDelivery> chosen, Task.Recover task, StepContext context, String mark) {
    List<StoredDelivery> open =
        chosen.stream()
            .filter(stored -> !mark.equals(stored.job()))
            .filter(stored -> reasonToSkip(stored.delivery(), task, context.job()).isEmpty())
            .toList();
    // A delivery that failed before its event was erased does not show the erasure.
    var events = new LinkedHashMap<EventKey, EventId>();
    open.forEach(one -> events.put(one.delivery().id().event(), one.delivery().eventId()));
    Map<EventKey, ErrorCode> unsendable = erased.unsendable(context.project(), events);
    var sendable = new ArrayList<StoredDelivery>();
    JobCounts left = JobCounts.NONE;
    for (StoredDelivery stored : open) {
      ErrorCode cause = unsendable.get(stored.delivery().id().event());
      if (cause == null) {
        sendable.add(stored.markedBy(mark));
      } else {
        left = left.plus(JobCounts.skipping(cause.code()));
      }
    }
    long retried = chosen.stream().filter(stored -> mark.equals(stored.job())).count();
    retried +=
        transitions
            .performAll(sendable, one -> one.retried(context.now(), policy).map(Transition::to))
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
