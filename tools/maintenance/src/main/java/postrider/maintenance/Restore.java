package postrider.maintenance;

import io.micronaut.context.annotation.Prototype;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import postrider.core.Period;
import postrider.core.Refusal;
import postrider.core.Times;
import postrider.core.job.Job;
import postrider.core.job.Task;
import postrider.runtime.Parallel;
import postrider.runtime.settings.Settings;
import postrider.runtime.settings.Variables;
import postrider.service.job.Jobs;
import postrider.store.backlog.RetentionState;
import postrider.store.delivery.Manifests;
import postrider.store.deployment.Checkpoints;
import postrider.store.deployment.RestoreState;
import postrider.store.ingest.Outbox;
import postrider.store.list.PageRequest;
import postrider.store.project.ProjectStore;
import postrider.store.project.ShardCount;
import postrider.store.secret.KeyRing;
import postrider.store.table.Clause;
import postrider.store.table.Column;
import postrider.store.table.ControlTable;
import postrider.store.table.DeliveryTable;
import postrider.store.table.EventTable;
import postrider.store.table.Keys;
import postrider.store.table.RawTable;
import postrider.store.table.Row;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.sqs.SqsClient;

/**
 * Copies another deployment's rows into this one while its functions run. The functions act on a
 * row as soon as it exists, so each row is copied after the rows that it depends on. No row is
 * overwritten, and a checkpoint keeps a row that has since been deleted from coming back.
 */
@Prototype
public record Restore(
    DynamoDbClient dynamo,
    SqsClient sqs,
    ControlTable control,
    KeyRing keys,
    ShardCount shards,
    ProjectStore projects,
    RetentionState retention,
    Checkpoints checkpoints,
    RestoreState restoreState,
    Outbox outbox,
    Jobs jobs,
    Settings settings,
    Variables variables,
    Parallel parallel,
    Clock clock) {
  private static final String FIRST = "keys";

  /** The checkpoint stores the name, so that must never change. */
  private record Stage(String name, RawTable from, @Nullable Clause filter, Consumer<Row> write) {
    String label() {
      return switch (name) {
        case "places in lines" -> "ordering groups";
        case "deliveries that wait in line" -> "blocked deliveries";
        default -> name;
      };
    }
  }

  public SourceTables find(String prefix) {
    SourceTables old = SourceTables.find(dynamo, sqs, prefix);
    if (old.control().name().equals(control.raw().name())) {
      throw Refusal.invalid("Those are this stack's own tables. Restore into a new stack.");
    }
    return old;
  }

  /**
   * Copies the rows, resuming from the last checkpoint. Manifests are left out, as the reconciler
   * may be past them: a repair must find the deliveries that have no row.
   *
   * @param progress is told a stage, and how many of its rows this run has copied
   * @param repairs is told each repair job that this starts
   * @return false if the restore had already finished
   */
  public boolean copy(SourceTables old, ObjIntConsumer<String> progress, Consumer<Job> repairs) {
    String source = old.control().name();
    RestoreState.Progress state = restoreState.read().orElseGet(() -> begin(old));
    if (!state.source().equals(source)) {
      throw Refusal.invalid(
          "This stack has been given the rows of "
              + state.source()
              + ". Restore into a new stack.");
    }
    if (state.isDone()) {
      return false;
    }
    if (state.stage().equals(FIRST)) {
      old.control().get(keys.key()).map(Row::known).ifPresent(keys::adopt);
      old.control()
          .get(shards.key())
          .ifPresent(row -> shards.raiseTo(row.as(ShardCount.Stored.class).shards()));
    }
    for (Stage stage :
        stages(old).stream()
            .dropWhile(one -> !state.stage().equals(FIRST) && !state.stage().equals(one.name()))
            .toList()) {
      String after = stage.name().equals(state.stage()) ? state.after() : "";
      int count = 0;
      do {
        restoreState.write(new RestoreState.Progress(source, stage.name(), after));
        var page = TableScan.of(stage.from(), stage.filter(), after);
        parallel.each(page.rows(), stage.write());
        count += page.rows().size();
        progress.accept(stage.label(), count);
        after = page.end();
      } while (!after.isEmpty());
    }
    // If this stack has a different retention, the sweeper then renews the backlogged deliveries.
    old.control().get(retention.key()).ifPresent(control::put);
    // There is no sure sign that the other deployment had cleaned up after its last upgrade.
    checkpoints.recordPendingUpgrade();
    Optional<Row> swept = old.control().get(checkpoints.sweepKey());
    repair(swept.map(row -> row.as(Checkpoints.Sweep.class).at())).forEach(repairs);
    // Items that producers wrote before their project was copied have been rejected.
    outbox.tryRejectedAgain();
    restoreState.write(new RestoreState.Progress(source, "", ""));
    return true;
  }

  /**
   * Repairs all events that were copied, once the indexes show them. The recent ones, which the old
   * deployment may not have fanned out, get their own job so that they finish sooner.
   */
  private List<Job> repair(Optional<Instant> lastSeenRunning) {
    Instant now = clock.instant();
    // A stream keeps its records for a day.
    Instant recent = Times.earlier(lastSeenRunning.orElse(now), now).minus(Duration.ofHours(25));
    Instant settled = now.plus(settings.indexLag()).plus(Times.SETTLING);
    List<Job> both =
        Stream.of(new Period(recent, now.plusMillis(1)), new Period(Instant.EPOCH, recent))
            .map(period -> jobs.create(null, new Task.Repair(period)).due(settled))
            .toList();
    jobs.restart(both);
    return both;
  }

  private RestoreState.Progress begin(SourceTables old) {
    if (!projects.list(Optional.empty(), new PageRequest(1, null)).items().isEmpty()) {
      throw Refusal.invalid("This stack has projects of its own. Restore into a new stack.");
    }
    var state = new RestoreState.Progress(old.control().name(), FIRST, "");
    restoreState.write(state);
    return state;
  }

  private List<Stage> stages(SourceTables old) {
    Clause job =
        Clause.of("begins_with(?, ?) OR begins_with(?, ?)", Column.PK, "job#", Column.SK, "job#");
    Clause groupRow = Clause.contains(Column.PK, Keys.ORDERING_SUFFIX);
    Clause blocked = Clause.present(DeliveryTable.BLOCKED);
    Clause manifest = Clause.of("begins_with(?, ?)", Column.PK, Manifests.PREFIX);
    Consumer<Row> toControl = into("CONTROL");
    Consumer<Row> toEvents = into("EVENTS");
    Consumer<Row> toDeliveries = into("DELIVERIES");
    return List.of(
        new Stage(
            "projects and endpoints",
            old.control(),
            job.not().and(Clause.holds(Column.PK, keys.key().pk()).not()),
            toControl),
        new Stage(
            "events",
            old.events(),
            null,
            row -> toEvents.accept(row.set(EventTable.RESTORED, "y"))),
        new Stage("places in lines", old.deliveries(), groupRow, toDeliveries),
        // Blocked deliveries are copied before the deliveries ahead of them, which wake them.
        new Stage("deliveries that wait in line", old.deliveries(), blocked, toDeliveries),
        new Stage(
            "other deliveries",
            old.deliveries(),
            groupRow.not().and(blocked.not()).and(manifest.not()),
            toDeliveries),
        new Stage("jobs", old.control(), job, toControl));
  }

  private Consumer<Row> into(String table) {
    var to = new RawTable(dynamo, variables.required("POSTRIDER_" + table + "_TABLE"));
    // A row that exists may have changed since it was copied.
    return row -> to.put(row, Clause.ABSENT);
  }
}
