package postrider.jobs;

import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.Optional;
import java.util.function.UnaryOperator;
import postrider.core.ErrorCode;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.delivery.DeliveryStatus;
import postrider.core.delivery.Transition;
import postrider.core.endpoint.Options;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.core.job.JobCounts;
import postrider.core.job.Progress;
import postrider.core.job.Task;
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
    DeliveryPolicy policy)
    implements Step<Task.PurgeEndpoint> {
  // Each prefix sorts before the keys of stored replies, so a release that does not know the prefix
  // starts again from the first reply.
  private static final String OPTIONS = "options:";
  private static final String DELIVERIES = "deliveries:";
  private static final String CAPTURED = "captured:";

  /**
   * The position starts as the key of the last stored reply that was checked. Later it is a stage's
   * prefix followed by that stage's cursor.
   */
  @Override
  public Progress run(Task.PurgeEndpoint task, StepContext context) {
    ProjectId project = context.project();
    EndpointId endpoint = task.endpoint();
    RepeatedScan scan = RepeatedScan.of(context.checkpoint());
    Stage stage = Stage.of(scan.position(), OPTIONS, DELIVERIES, CAPTURED);
    if (stage.prefix().isEmpty()) {
      int removed =
          history.forgetUrls(project, endpoint, BUDGET) + groups.forget(project, endpoint, BUDGET);
      String next =
          removed > 0
              ? stage.cursor()
              : idempotencyStore.forget(project, endpoint, stage.cursor(), BUDGET);
      if (next != null) {
        return scan.to(next, JobCounts.NONE, removed);
      }
      stage = new Stage(OPTIONS, "");
    }
    if (stage.prefix().equals(OPTIONS)) {
      // The filters stay for one round, so that fan-out can still route the events from before the
      // deletion.
      UnaryOperator<Options> kept =
          scan.number() == 1 ? Options::forRouting : Options::withoutFilter;
      String next = history.forgetOptions(project, endpoint, kept, stage.cursor());
      if (next != null) {
        return scan.to(OPTIONS + next, JobCounts.NONE, BUDGET);
      }
      stage = new Stage(DELIVERIES, "");
    }
    if (stage.prefix().equals(DELIVERIES)) {
      return abortDeliveries(context, endpoint, scan, stage.cursor());
    }
    String next = replies.forget(project, endpoint, stage.cursor(), BUDGET);
    return next == null
        ? scan.end(JobCounts.NONE, context.indexLag())
        : scan.to(CAPTURED + next, JobCounts.NONE, BUDGET);
  }

  private Progress abortDeliveries(
      StepContext context, EndpointId endpoint, RepeatedScan scan, String cursor) {
    ProjectId project = context.project();
    ListPage<StoredDelivery> page =
        lists.ofEndpoint(project, endpoint, DeliveryStatus.PENDING, cursor, BUDGET, context.now());
    int written = transitions.performAll(page.items(), one -> abort(one, context.now())).written();
    if (page.nextCursor() != null) {
      return scan.to(DELIVERIES + page.nextCursor(), JobCounts.of(written), written);
    }
    return history.mayHaveCaptured(project, endpoint)
        ? scan.to(CAPTURED, JobCounts.of(written), written)
        : scan.end(JobCounts.of(written), context.indexLag());
  }

  private Optional<Transition> abort(Delivery delivery, Instant now) {
    return delivery.aborted(ErrorCode.ENDPOINT_DELETED, now, policy).map(Transition::to);
  }
}
