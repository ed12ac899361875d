package postrider.store.erasure;

import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import postrider.core.id.ProjectId;
import postrider.runtime.Parallel;
import postrider.store.Write;
import postrider.store.admission.PermitStore;
import postrider.store.ingest.Outbox;
import postrider.store.project.ShardCount;
import postrider.store.table.Clause;
import postrider.store.table.ControlTable;
import postrider.store.table.DeliveryTable;
import postrider.store.table.EventTable;
import postrider.store.table.Index;
import postrider.store.table.KeyRange;
import postrider.store.table.Keys;
import postrider.store.table.ProjectTag;
import postrider.store.table.RowKey;
import postrider.store.table.Table;

/** Marks a project as being erased, and removes its rows. */
@Singleton
public record ProjectPurger(
    ControlTable control,
    EventTable events,
    DeliveryTable deliveries,
    Outbox outbox,
    ShardCount shardCount,
    Parallel parallel) {

  /** A partition with rows of the project. A row is deleted only if the condition holds. */
  private record Partition(Table table, Index index, String key, @Nullable Clause condition) {
    Partition(Table table, String key) {
      this(table, Index.TABLE, key, null);
    }

    List<RowKey> keys(int limit) {
      return table.page(index, key, KeyRange.ALL, true, limit, null).rows().stream()
          .map(table::keyOf)
          .toList();
    }
  }

  /** Once this write is committed, the project counts as absent, but its id is still taken. */
  public Write beginning(ProjectId project, String job) {
    Clause live = Clause.PRESENT.and(Clause.absent(ControlTable.ERASED_BY));
    Clause erased = Clause.set(ControlTable.ERASED_BY, job);
    return control.updating(control.projectKey(project), erased, live);
  }

  /** Deletes up to about {@code limit} rows, never the project's own. Returns how many it found. */
  public int deleteSome(ProjectId project, String job, int limit) {
    RowKey own = control.projectKey(project);
    List<Runnable> deletes = new ArrayList<>();
    for (Partition partition : partitions(project)) {
      if (deletes.size() < limit) {
        partition.keys(limit).stream()
            .filter(key -> !key.equals(own))
            .forEach(key -> deletes.add(() -> key.table().delete(key, partition.condition())));
      }
    }

    List<Outbox.Key> items = outbox.keysOf(project, limit);
    // This check comes after the rows were found, so they cannot belong to a new project with the
    // same id.
    if (own.get().flatMap(row -> row.find(ControlTable.ERASED_BY)).filter(job::equals).isEmpty()) {
      return 0;
    }
    parallel.each(deletes, Runnable::run);
    parallel.each(items, outbox::delete);
    // A producer that goes on writing must not keep the erasure from ever ending.
    return deletes.size() + (items.size() == limit ? limit : 0);
  }

  /** Frees the id. */
  public void finish(ProjectId project, String job) {
    control.delete(control.projectKey(project), Clause.holds(ControlTable.ERASED_BY, job));
  }

  /** The control table comes first, because the project's jobs could still make other rows. */
  private List<Partition> partitions(ProjectId project) {
    var all = new ArrayList<Partition>();
    all.add(new Partition(control, control.projectKey(project).pk()));
    all.add(new Partition(control, PermitStore.partition(project)));
    // The index lags, and meanwhile a stored reply's key may have been used for another project.
    String tag = ProjectTag.of(project);
    all.add(new Partition(control, ControlTable.BY_TAG, tag, Clause.holds(ControlTable.TAG, tag)));
    Keys.ofOrdering(project).forEach(key -> all.add(new Partition(deliveries, key)));
    for (int shard : IntStream.range(0, shardCount.everUsed()).toArray()) {
      all.add(new Partition(deliveries, Keys.of(project, shard)));
      all.add(new Partition(deliveries, Keys.ofResponses(project, shard)));
      all.add(new Partition(events, EventTable.BY_TIME, Keys.of(project, shard), null));
    }
    return all;
  }
}
