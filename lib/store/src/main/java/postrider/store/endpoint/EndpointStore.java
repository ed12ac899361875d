package postrider.store.endpoint;

import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import postrider.core.ErrorCode;
import postrider.core.admission.AdmissionPolicy;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.EndpointWithSecrets;
import postrider.core.endpoint.Hold;
import postrider.core.endpoint.Secrets;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.store.Write;
import postrider.store.list.ListPage;
import postrider.store.list.ListSource;
import postrider.store.list.Lists;
import postrider.store.list.PageRequest;
import postrider.store.table.Batches;
import postrider.store.table.Clause;
import postrider.store.table.Column;
import postrider.store.table.ControlTable;
import postrider.store.table.KeyRange;
import postrider.store.table.Row;
import postrider.store.table.RowKey;
import postrider.store.table.Table;

/** Stores endpoints. Every write gives the row a new revision, so that no change undoes another. */
@Singleton
public record EndpointStore(
    ControlTable table,
    EndpointRows rows,
    EndpointHistory history,
    ActiveEndpointIndex activeIndex,
    EndpointLookups lookups,
    Batches batches,
    Lists lists,
    RandomGenerator random) {
  /** An endpoint in a list that spans projects. */
  public record InProject(ProjectId project, Endpoint endpoint) {}

  /** Returns nothing for a deleted endpoint. */
  public Optional<StoredEndpoint> load(ProjectId project, EndpointId id) {
    return rows.key(project, id).get().map(rows::stored).filter(one -> !one.endpoint().isDeleted());
  }

  public Optional<Endpoint> find(ProjectId project, EndpointId id) {
    return load(project, id).map(StoredEndpoint::endpoint);
  }

  /** Reads in one call which of these endpoints are not deleted. The answer may be a moment old. */
  public Predicate<EndpointId> existing(ProjectId project, List<EndpointId> ids) {
    List<RowKey> keys = ids.stream().map(id -> rows.key(project, id)).toList();
    var found = batches.getEventuallyConsistent(keys, ControlTable.DELETED_AT);
    return id -> found.apply(rows.key(project, id)).filter(row -> !isDeleted(row)).isPresent();
  }

  private static boolean isDeleted(Row row) {
    return row.find(ControlTable.DELETED_AT).isPresent();
  }

  /** Returns the admission policy as a sender would see it. */
  public Optional<AdmissionPolicy> admission(ProjectId project, EndpointId id) {
    var found = batches.get(List.of(table.projectKey(project), rows.key(project, id)));
    Optional<Row> own = found.apply(table.projectKey(project));
    Optional<Row> endpoint = own.flatMap(any -> found.apply(rows.key(project, id)));
    return endpoint.map(row -> rows.forSending(own.get(), row).admission());
  }

  public ListPage<Endpoint> list(ProjectId project, PageRequest request) {
    return lists.rows(
        ListSource.of(table, EndpointRows.listOf(project)),
        request,
        row -> Optional.of(rows.read(row)).filter(endpoint -> !endpoint.isDeleted()));
  }

  /**
   * Returns the deleted endpoints among the next {@code limit}. It decodes none, so no damaged row
   * can stop a job.
   *
   * @param after the cursor of the page before, or empty
   */
  public ListPage<EndpointId> deleted(ProjectId project, String after, int limit) {
    KeyRange rest = KeyRange.startingWith(EndpointRows.PREFIX).above(after);
    Table.Rows page = table.page(table.projectKey(project).pk(), rest, limit);
    Stream<Row> deleted = page.rows().stream().filter(EndpointStore::isDeleted);
    return new ListPage<>(deleted.map(EndpointRows::idIn).toList(), page.stoppedAt());
  }

  /** Returns the endpoint's position in its project's list. */
  public static String positionOf(Endpoint endpoint) {
    return ControlTable.position(endpoint.id().digits(), endpoint.createdAt());
  }

  /** Lists the paused or suspended endpoints of all projects that are not being erased. */
  public ListPage<InProject> listPausedOrSuspended(Hold hold, PageRequest request) {
    return lists.acrossProjects(
        ListSource.tagged(table, EndpointRows.tagOf(hold)),
        request,
        table::keyOf,
        (row, project) ->
            Optional.of(new InProject(ControlTable.projectOf(row), rows.read(row)))
                .filter(found -> found.endpoint().hold() == hold));
  }

  /**
   * A write's condition fails if the project has {@code max} active endpoints, or too many ordered
   * ones.
   */
  public List<Write> adding(ProjectId project, EndpointWithSecrets withSecrets, int max) {
    boolean ordered = withSecrets.endpoint().isOrdered();
    Clause room = Clause.of("? < ?", ControlTable.ACTIVE_ENDPOINTS, max);
    if (ordered) {
      Clause few = Clause.of("? < ?", ControlTable.ORDERED_ENDPOINTS, Endpoint.MAX_ORDERED);
      room = room.and(Clause.either(Clause.absent(ControlTable.ORDERED_ENDPOINTS), few));
    }
    Row row = rows.create(project, withSecrets).set(Column.REVISION, random.nextLong());
    return List.of(
        counting(project, 1, ordered ? 1 : 0, room),
        table.putting(row, Clause.ABSENT),
        activeIndex.entering(project, withSecrets.endpoint()));
  }

  /**
   * A write's condition fails if the endpoint was written since it was read. If {@code secrets} is
   * null, they stay as they are.
   */
  public List<Write> changing(
      StoredEndpoint read, AdmissionPolicy next, @Nullable Secrets secrets) {
    Row row = rows.update(secrets == null ? read.row() : rows.reseal(read, secrets), next);
    long revision = random.nextLong();
    Clause unchanged = Clause.unchanged(row.get(Column.REVISION), revision);
    ProjectId project = ControlTable.projectOf(row);
    Endpoint before = read.endpoint();
    Endpoint after = next.endpoint();
    boolean disabling = !Objects.equals(before.disabledAt(), after.disabledAt());
    int ordered = after.isOrdered() && after.isDeleted() ? -1 : 0;
    var writes = new ArrayList<>(history.keeping(before, after, row));
    writes.add(table.putting(row.set(Column.REVISION, revision), unchanged));
    writes.add(counting(project, disabling ? -1 : 0, ordered, Clause.PRESENT));
    writes.addAll(lookups.following(project, before, after));
    if (disabling) {
      writes.add(activeIndex.leaving(project, before));
      writes.add(activeIndex.entering(project, after));
    }
    return writes;
  }

  /** Also moves the version by which {@link EndpointCache} knows that its list is stale. */
  private Write counting(ProjectId project, int active, int ordered, Clause condition) {
    Clause change =
        Clause.of("ADD ? ?", ControlTable.ENDPOINTS_VERSION, 1)
            .andAdd(ControlTable.ACTIVE_INDEX_VERSION, 1)
            .andAdd(ControlTable.ACTIVE_ENDPOINTS, active);
    if (ordered != 0) {
      change = change.andAdd(ControlTable.ORDERED_ENDPOINTS, ordered);
    }
    return table.updating(table.projectKey(project), change, condition);
  }

  public void markSlow(ProjectId project, EndpointId id, Instant until) {
    mark(project, id, newRevision().andSet(ControlTable.SLOW_UNTIL, until));
  }

  public void markQuick(ProjectId project, EndpointId id) {
    Clause change = newRevision().andRemove(ControlTable.SLOW_UNTIL);
    table.update(rows.key(project, id), change, Clause.present(ControlTable.SLOW_UNTIL));
  }

  public void countFailure(ProjectId project, EndpointId id, Instant now) {
    Clause since = newRevision().andSetIfAbsent(ControlTable.FAILING_SINCE, now);
    mark(project, id, since.andAdd(ControlTable.FAILURES, 1));
  }

  public void clearFailures(ProjectId project, EndpointId id) {
    mark(project, id, newRevision().andRemove(ControlTable.FAILING_SINCE, ControlTable.FAILURES));
  }

  public void addHealthFailures(
      ProjectId project, EndpointId id, int count, Instant first, ErrorCode error) {
    Clause change =
        newRevision()
            .andSet(ControlTable.HEALTH_FAILURE_AT, first)
            .andSet(ControlTable.LAST_ERROR, error.code())
            .andSetIfAbsent(ControlTable.HEALTH_FAILURES_SINCE, first);
    mark(project, id, change.andAdd(ControlTable.HEALTH_FAILURES, count));
  }

  /**
   * Returns false if the endpoint has become failing meanwhile. Only a recorded health change ends
   * that state.
   */
  public boolean clearHealthFailures(ProjectId project, EndpointId id) {
    Clause change =
        newRevision()
            .andRemove(
                ControlTable.HEALTH_FAILURE_AT,
                ControlTable.HEALTH_FAILURES,
                ControlTable.HEALTH_FAILURES_SINCE,
                ControlTable.LAST_ERROR);
    Clause notFailing = Clause.PRESENT.and(Clause.absent(ControlTable.FAILING));
    return table.update(rows.key(project, id), change, notFailing);
  }

  private Clause newRevision() {
    return Clause.set(Column.REVISION, random.nextLong());
  }

  private void mark(ProjectId project, EndpointId id, Clause change) {
    table.update(rows.key(project, id), change, Clause.PRESENT);
  }
}
