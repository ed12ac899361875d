package postrider.store.erasure;

import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import postrider.core.id.ProjectId;
import postrider.runtime.Parallel;
import postrider.store.Write;
import postrider.store.admission.PermitStore;
import postrider.store.ingest.Outbox;
import postrider.store.project.ShardCount;
import postrider.store.table.Clause;
import postrider.store.table.Column;
import postrider.store.table.ControlTable;
import postrider.store.table.DeliveryTable;
import postrider.store.table.EventTable;
import postrider.store.table.Index;
import postrider.store.table.KeyRange;
import postrider.store.table.Keys;
import postrider.store.table.ProjectTag;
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

  /** Once this write is committed, the project counts as absent, but its id is still taken. */
  public Write beginning(ProjectId project, String job) {
    return control.updating(
        control.projectKey(project),
        Clause.of("SET ? = ?", ControlTable.ERASED_BY, job),
        Clause.of(
            "attribute_exists(?) AND attribute_not_exists(?)", Column.PK, ControlTable.ERASED_BY));
  }

  /**
   * Deletes up to about {@code limit} rows, never the project's own, and says how many it found.
   */
  public int deleteSome(ProjectId project, String job, int limit) {
    List<Runnable> deletes = new ArrayList<>();
    for (Supplier<Stream<Runnable>> source : sources(project, limit)) {
      if (deletes.size() < limit) {
        source.get().forEach(deletes::add);
      }
    }
    List<Outbox.Key> items = outbox.keysOf(project, limit);
    // This check comes after the rows were found, so they cannot belong to a new project with the
    // same id.
    if (control
        .projectKey(project)
        .get()
        .flatMap(row -> row.find(ControlTable.ERASED_BY))
        .filter(job::equals)
        .isEmpty()) {
      return 0;
    }
    parallel.each(deletes, Runnable::run);
    parallel.each(items, outbox::delete);
    // A producer that goes on writing must not keep the erasure from ever ending.
    return deletes.size() + (items.size() == limit ? limit : 0);
  }

  /** Frees the id. */
  public void finish(ProjectId project, String job) {
    control.delete(control.projectKey(project), Clause.of("? = ?", ControlTable.ERASED_BY, job));
  }

  /** The control table comes first, because the project's jobs could still make other rows. */
  private List<Supplier<Stream<Runnable>>> sources(ProjectId project, int limit) {
    var sources = new ArrayList<Supplier<Stream<Runnable>>>();
    sources.add(() -> rows(control, Index.TABLE, control.projectKey(project).pk(), project, limit));
    sources.add(() -> rows(control, Index.TABLE, PermitStore.partition(project), project, limit));
    sources.add(() -> tagged(ProjectTag.of(project), limit));
    Keys.ofOrdering(project)
        .forEach(
            partition ->
                sources.add(() -> rows(deliveries, Index.TABLE, partition, project, limit)));
    for (int shard : IntStream.range(0, shardCount.everUsed()).toArray()) {
      String partition = Keys.of(project, shard);
      String replies = Keys.ofResponses(project, shard);
      sources.add(() -> rows(deliveries, Index.TABLE, partition, project, limit));
      sources.add(() -> rows(deliveries, Index.TABLE, replies, project, limit));
      sources.add(() -> rows(events, EventTable.BY_TIME, partition, project, limit));
    }
    return sources;
  }

  /** The index lags, and meanwhile a stored reply's key may have been used for another project. */
  private Stream<Runnable> tagged(String tag, int limit) {
    return control.page(ControlTable.BY_TAG, tag, KeyRange.ALL, true, limit, null).rows().stream()
        .map(control::keyOf)
        .map(key -> () -> control.delete(key, Clause.of("? = ?", ControlTable.TAG, tag)));
  }

  private Stream<Runnable> rows(
      Table table, Index index, String partition, ProjectId project, int limit) {
    return table.page(index, partition, KeyRange.ALL, true, limit, null).rows().stream()
        .map(table::keyOf)
        .filter(key -> !key.equals(control.projectKey(project)))
        .map(key -> () -> table.delete(key));
  }
}
