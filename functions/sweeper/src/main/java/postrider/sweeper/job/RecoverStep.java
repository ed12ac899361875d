package postrider.sweeper.job;

import static java.util.Objects.requireNonNull;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.util.Optional;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.delivery.DeliveryStatus;
import postrider.core.delivery.State;
import postrider.core.job.Job;
import postrider.core.job.Progress;
import postrider.core.job.Task;
import postrider.core.settings.Settings;
import postrider.runtime.Deadline;
import postrider.store.delivery.DeliveryFilter;
import postrider.store.delivery.DeliveryLists;
import postrider.store.delivery.StoredDelivery;
import postrider.store.list.ListPage;
import postrider.store.list.PageRequest;

/**
 * Walks the list of an endpoint's failed deliveries, and retries those that failed in the period.
 */
@Singleton
final class RecoverStep implements Step<Task.Recover> {
  private final DeliveryLists lists;
  private final Dispatch dispatch;
  private final DeliveryPolicy policy;
  private final Clock clock;

  RecoverStep(DeliveryLists lists, Dispatch dispatch, Settings settings, Clock clock) {
    this.lists = lists;
    this.dispatch = dispatch;
    this.policy = settings.delivery();
    this.clock = clock;
  }

  @Override
  public Class<Task.Recover> kind() {
    return Task.Recover.class;
  }

  /**
   * One that fails again has then failed after the period, so doing a step twice retries nothing
   * twice.
   */
  @Override
  public Progress run(Job job, Task.Recover task, String checkpoint, Deadline deadline) {
    var failed =
        new DeliveryFilter(
            Optional.of(DeliveryStatus.FAILED),
            Optional.of(task.endpoint().toString()),
            Optional.empty());
    ListPage<StoredDelivery> page =
        lists.list(
            requireNonNull(job.project()),
            failed,
            new PageRequest(BUDGET, checkpoint.isEmpty() ? null : checkpoint),
            clock.instant());
    int retried =
        dispatch.change(
            page.items(),
            delivery ->
                delivery.state() instanceof State.Failed failure
                        && task.period().contains(failure.at())
                    ? delivery.retried(clock.instant(), policy)
                    : Optional.empty());
    return Progress.to(page.nextCursor(), retried);
  }
}
