package postrider.jobs;

import static java.util.Objects.requireNonNull;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.util.stream.Stream;
import postrider.core.ErrorCode;
import postrider.core.delivery.DeliveryStatus;
import postrider.core.delivery.Transition;
import postrider.core.endpoint.Options;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.core.job.Job;
import postrider.core.job.JobCounts;
import postrider.core.job.Progress;
import postrider.core.job.Task;
import postrider.runtime.Deadline;
import postrider.runtime.settings.Settings;
import postrider.service.delivery.Transitions;
import postrider.store.delivery.DeliveryLists;
import postrider.store.delivery.ResponseBodies;
import postrider.store.delivery.StoredDelivery;
import postrider.store.endpoint.EndpointHistory;
import postrider.store.list.ListPage;
import postrider.store.ordering.OrderingGroups;
import postrider.store.secret.IdempotencyStore;

/**
 * Purges a deleted endpoint. It first removes its ordering groups and whatever shows its URL or a
 * secret. Then come its templates and filters, its pending deliveries, and its captured replies.
 */
@Singleton
record PurgeEndpointStep(
    EndpointHistory history,
    IdempotencyStore idempotencyStore,
    OrderingGroups groups,
    ResponseBodies replies,
    DeliveryLists lists,
    Transitions transitions,
    Settings settings,
    Clock clock)
    implements Step<Task.PurgeEndpoint> {
  // Each prefix sorts before the keys of stored replies, so a release that does not know it starts
  // again.
  private static final String OPTIONS = "options:";
  private static final String DELIVERIES = "deliveries:";
  private static final String CAPTURED = "captured:";

  @Override
  public Class<Task.PurgeEndpoint> kind() {
    return Task.PurgeEndpoint.class;
  }

  /**
   * The position is first the last stored reply that was checked, and later a stage with its
   * cursor.
   */
  @Override
  public Progress run(Job job, Task.PurgeEndpoint task, String checkpoint, Deadline deadline) {
    ProjectId project = requireNonNull(job.project());
    EndpointId endpoint = task.endpoint();
    RepeatedScan scan = RepeatedScan.of(checkpoint);
    String position = scan.position();
    if (Stream.of(OPTIONS, DELIVERIES, CAPTURED).noneMatch(position::startsWith)) {
      int removed =
          history.forgetUrls(project, endpoint, BUDGET) + groups.forget(project, endpoint, BUDGET);
      String next =
          removed > 0 ? position : idempotencyStore.forget(project, endpoint, position, BUDGET);
      if (next != null) {
        return scan.to(next, JobCounts.NONE, removed);
      }
      position = OPTIONS;
    }
    if (position.startsWith(OPTIONS)) {
      // The filters stay for one round, so that fan-out can still route the events from before the
      // deletion.
      String next =
          history.forgetOptions(
              project,
              endpoint,
              scan.number() == 1 ? Options::forRouting : Options::withoutFilter,
              position.substring(OPTIONS.length()));
      if (next != null) {
        return scan.to(OPTIONS + next, JobCounts.NONE, BUDGET);
      }
      position = DELIVERIES;
    }
    if (position.startsWith(DELIVERIES)) {
      return abortDeliveries(project, endpoint, scan, position.substring(DELIVERIES.length()));
    }
    String next = replies.forget(project, endpoint, position.substring(CAPTURED.length()), BUDGET);
    return next == null
        ? scan.end(JobCounts.NONE, settings.indexLag())
        : scan.to(CAPTURED + next, JobCounts.NONE, BUDGET);
  }

  private Progress abortDeliveries(
      ProjectId project, EndpointId endpoint, RepeatedScan scan, String cursor) {
    ListPage<StoredDelivery> page =
        lists.ofEndpoint(
            project, endpoint, DeliveryStatus.PENDING, cursor, BUDGET, clock.instant());
    int written =
        transitions
            .performAll(
                page.items(),
                delivery ->
                    delivery
                        .aborted(ErrorCode.ENDPOINT_DELETED, clock.instant(), settings.delivery())
                        .map(Transition::to))
            .written();
    if (page.nextCursor() != null) {
      return scan.to(DELIVERIES + page.nextCursor(), JobCounts.of(written), written);
    }
    return history.mayHaveCaptured(project, endpoint)
        ? scan.to(CAPTURED, JobCounts.of(written), written)
        : scan.end(JobCounts.of(written), settings.indexLag());
  }
}
