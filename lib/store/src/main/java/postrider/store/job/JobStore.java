package postrider.store.job;

import static java.util.Objects.requireNonNull;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.id.ProjectId;
import postrider.core.job.Job;
import postrider.core.job.JobCounts;
import postrider.core.job.Task;
import postrider.store.Write;
import postrider.store.list.ListPage;
import postrider.store.list.ListSource;
import postrider.store.list.Lists;
import postrider.store.list.PageRequest;
import postrider.store.table.Batches;
import postrider.store.table.Clause;
import postrider.store.table.Column;
import postrider.store.table.ControlTable;
import postrider.store.table.Index;
import postrider.store.table.KeyRange;
import postrider.store.table.Row;
import postrider.store.table.RowKey;
import postrider.store.table.Table;

/** Stores jobs. A running job is also in an index that the sweeper reads. */
@Singleton
public record JobStore(
    ControlTable table,
    Batches batches,
    Lists lists,
    DeliveryPolicy policy,
    Clock clock,
    RandomGenerator random) {
  private static final String RUNNING = "jobs";
  private static final int PAGE = 100;

  /** Overwrites any job with the same id. */
  public void start(Job job) {
    table.put(row(job, random.nextLong()));
  }

  /** Like {@link #start}, as part of a transaction. */
  public Write starting(Job job) {
    return table.putting(row(job, random.nextLong()), null);
  }

  public Optional<StoredJob> find(@Nullable ProjectId project, String id) {
    return key(project, id).get().flatMap(this::served);
  }

  /** Lists the jobs that a caller has asked for. */
  public ListPage<StoredJob> list(ProjectId project, PageRequest request) {
    return lists.rows(ListSource.tagged(table, listOf(project)), request, this::served);
  }

  private Optional<StoredJob> served(Row row) {
    return Optional.of(row)
        .filter(own -> own.findTime(Column.EXPIRES_AT).map(clock.instant()::isBefore).orElse(true))
        .map(JobStore::read);
  }

  private static String listOf(ProjectId project) {
    return "jobs#" + project;
  }

  /** Returns those of the given jobs that are not done, by id. */
  public Map<String, Job> running(ProjectId project, List<String> ids) {
    List<RowKey> keys = ids.stream().map(id -> key(project, id)).toList();
    return batches
        .existing(keys)
        .map(row -> read(row).job())
        .filter(job -> !job.isDone())
        .collect(Collectors.toMap(Job::id, job -> job));
  }

  public boolean hasDeferredFanOut(ProjectId project) {
    RowKey key = key(project, Job.DEFERRED_FAN_OUT);
    return table.first(Index.TABLE, key.pk(), requireNonNull(key.sk())).isPresent();
  }

  /**
   * Returns false if somebody else has written the job since it was read. If {@code read} is empty,
   * returns false if the job is running.
   */
  public boolean save(Optional<StoredJob> read, Job next) {
    long revision = random.nextLong();
    return table.put(
        row(next, revision),
        read.map(stored -> Clause.unchanged(stored.revision(), revision))
            .orElse(Clause.of("attribute_not_exists(?)", ControlTable.CHECKPOINT)));
  }

  public void delete(Job job) {
    table.delete(key(job.project(), job.id()));
  }

  /**
   * A page of the running jobs whose next step is overdue, or is near after a long pause.
   *
   * @param after the cursor of the page before, or empty
   */
  public ListPage<Supplier<Optional<StoredJob>>> overdue(String after) {
    KeyRange untilNow = KeyRange.between(Instant.EPOCH, clock.instant().plusMillis(1));
    Table.Rows page =
        table.page(ControlTable.BY_TIME, RUNNING, untilNow.above(after), true, PAGE, null);
    List<RowKey> keys = page.rows().stream().map(table::keyOf).toList();
    var rows = batches.get(keys);
    // The index lags, so the job's own row decides.
    Predicate<Row> isOverdue =
        row ->
            row.find(ControlTable.POSITION)
                .filter(at -> at.compareTo(untilNow.high()) < 0)
                .isPresent();
    var jobs = new ArrayList<Supplier<Optional<StoredJob>>>();
    keys.forEach(key -> jobs.add(() -> rows.apply(key).filter(isOverdue).map(JobStore::read)));
    return new ListPage<>(jobs, page.stoppedAt());
  }

  private RowKey key(@Nullable ProjectId project, String id) {
    return project == null
        ? new RowKey(table, "job#" + id, "job")
        : table.key(project, "job#" + id);
  }

  private Row row(Job job, long revision) {
    Row row =
        Row.at(key(job.project(), job.id()))
            .set(Column.REVISION, revision)
            .set(ControlTable.ID, job.id())
            .set(ControlTable.PROJECT, job.project() == null ? null : job.project().value())
            .set(ControlTable.TASK, Tasks.json(job.task()))
            .setTime(ControlTable.CREATED_AT, job.createdAt())
            .set(ControlTable.PROCESSED, job.counts().processed())
            .set(ControlTable.SKIPPED, Tasks.json(job.counts().skipped()))
            .set(ControlTable.CHECKPOINT, job.checkpoint())
            .setTime(ControlTable.DUE_AT, job.dueAt())
            .set(ControlTable.CANCELLED, job.cancelled() ? "y" : null);
    if (job.project() != null && Job.isId(job.id())) {
      row.set(ControlTable.TAG, listOf(job.project()))
          .set(ControlTable.TAG_POSITION, ControlTable.position(job.id(), job.createdAt()));
    }
    if (needsFormat3(job)) {
      row.inFormat(3);
    }
    Instant expiresAt = job.dueAt().plus(policy.retention());
    return job.isDone()
        ? row.setTime(Column.EXPIRES_AT, expiresAt).deleteAfter(expiresAt)
        : row.set(ControlTable.LIST, RUNNING)
            .set(
                ControlTable.POSITION,
                ControlTable.position(job.id(), job.reminder(clock.instant(), policy).at()));
  }

  /**
   * Release 0.2.0 would keep running a cancelled job. It knows neither these two kinds of job, nor
   * an erasure's checkpoint in the outbox.
   */
  private static boolean needsFormat3(Job job) {
    boolean newKind = job.task() instanceof Task.Expire || job.task() instanceof Task.Upgrade;
    return (!job.isDone() && (job.cancelled() || newKind))
        || (job.checkpoint() != null && job.checkpoint().contains(Task.PurgeResource.IN_OUTBOX));
  }

  private static StoredJob read(Row row) {
    return row.decode(JobStore::decode);
  }

  private static StoredJob decode(Row row) {
    var job =
        new Job(
            row.find(ControlTable.PROJECT).map(ProjectId::new).orElse(null),
            row.get(ControlTable.ID),
            Tasks.parse(row.get(ControlTable.TASK)),
            row.time(ControlTable.CREATED_AT),
            new JobCounts(
                row.get(ControlTable.PROCESSED),
                row.find(ControlTable.SKIPPED).map(Tasks::counts).orElse(Map.of())),
            row.find(ControlTable.CHECKPOINT).orElse(null),
            row.time(ControlTable.DUE_AT),
            row.find(ControlTable.CANCELLED).isPresent());
    return new StoredJob(job, row.get(Column.REVISION));
  }
}
