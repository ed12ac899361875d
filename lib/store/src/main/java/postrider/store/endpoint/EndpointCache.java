package postrider.store.endpoint;

import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.Labels;
import postrider.core.event.Event;
import postrider.core.event.RoutableEvent;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.runtime.Caches;
import postrider.runtime.Parallel;
import postrider.store.UnreadableRow;
import postrider.store.project.ProjectStore;
import postrider.store.table.Batches;
import postrider.store.table.ControlTable;
import postrider.store.table.Row;
import postrider.store.table.RowKey;

/**
 * Caches projects' endpoints for fan-out. A stale list would lose a delivery for good, so each use
 * checks the list's version with a consistent read.
 */
@Singleton
public final class EndpointCache {
  private static final int MAX_ENDPOINTS = 20_000;

  /** An endpoint, and the time at which it got its current options. */
  private record Dated(Endpoint endpoint, Instant optionsSince) {
    /** An endpoint weighs about one for each kilobyte. */
    int weight() {
      return 1 + (endpoint.options().filter() + endpoint.options().template()).length() / 1000;
    }
  }

  /** It may lack endpoints that were disabled before {@code since}. */
  private record Snapshot(long version, Instant since, List<Dated> endpoints) {}

  /** Returns endpoints that are at least as fresh as the call that created this object. */
  public final class Reading {
    private final Function<RowKey, Optional<Row>> rows;

    private final boolean mayWrite;

    private Reading(Function<RowKey, Optional<Row>> rows, boolean mayWrite) {
      this.rows = rows;
      this.mayWrite = mayWrite;
    }

    /** Use this in a function whose role may not write to a project. */
    public Reading readOnly() {
      return new Reading(rows, false);
    }

    /**
     * Returns the endpoints that may get the event, with the options that they had when it was
     * sent.
     */
    public List<Endpoint> of(RoutableEvent routable) {
      return of(routable, id -> true);
    }

    /** Returns only the wanted endpoints, which saves reading the earlier options of the others. */
    public List<Endpoint> of(RoutableEvent routable, Predicate<EndpointId> wanted) {
      Event event = routable.event();
      return live(event.project())
          .map(row -> snapshot(row, event.header().occurredAt(), mayWrite).endpoints())
          .map(all -> all.stream().filter(one -> wanted.test(one.endpoint().id())).toList())
          .map(some -> at(some, routable))
          .orElse(List.of());
    }

    /**
     * Runs work that uses the project's endpoints. If a row proves unreadable, they are read again
     * next time, because fixing a row by hand changes no version.
     */
    public <T> T routing(ProjectId project, Supplier<T> work) {
      try {
        return UnreadableRow.reading(work);
      } catch (UnreadableRow e) {
        snapshots.remove(project);
        throw e;
      }
    }

    /** Returns an empty string if the project is gone. */
    public String digestOf(ProjectId project) {
      return live(project).map(ProjectStore::digestOf).orElse("");
    }

    public int activeIn(ProjectId project) {
      return live(project).map(row -> row.get(ControlTable.ACTIVE_ENDPOINTS).intValue()).orElse(0);
    }

    private Optional<Row> live(ProjectId project) {
      return rows.apply(table.projectKey(project)).filter(ControlTable::isLiveProject);
    }
  }

  private final ControlTable table;
  private final Batches batches;
  private final EndpointRows endpointRows;
  private final ActiveEndpointIndex activeIndex;
  private final EndpointHistory history;
  private final Parallel parallel;
  private final Map<ProjectId, Snapshot> snapshots =
      Caches.bounded(
          MAX_ENDPOINTS,
          snapshot -> 1 + snapshot.endpoints().stream().mapToInt(Dated::weight).sum());

  EndpointCache(
      ControlTable table,
      Batches batches,
      EndpointRows endpointRows,
      ActiveEndpointIndex activeIndex,
      EndpointHistory history,
      Parallel parallel) {
    this.table = table;
    this.batches = batches;
    this.endpointRows = endpointRows;
    this.activeIndex = activeIndex;
    this.history = history;
    this.parallel = parallel;
  }

  /** Reads these projects' versions in one call. */
  public Reading read(List<ProjectId> projects) {
    return new Reading(batches.get(projects.stream().map(table::projectKey).toList()), true);
  }

  private List<Endpoint> at(List<Dated> endpoints, RoutableEvent routable) {
    Instant time = routable.sentAt();
    // Earlier options cost a read, so skip endpoints that were not active at that time.
    Predicate<Dated> changed =
        one -> one.optionsSince().isAfter(time) && one.endpoint().inactivity(routable).isEmpty();
    if (endpoints.stream().noneMatch(changed)) {
      return endpoints.stream().map(Dated::endpoint).toList();
    }
    ProjectId project = routable.event().project();
    return parallel.map(
        endpoints,
        one -> changed.test(one) ? history.at(project, one.endpoint(), time) : one.endpoint());
  }

  private Snapshot snapshot(Row projectRow, Instant occurredAt, boolean mayWrite) {
    ProjectId project = ControlTable.projectOf(projectRow);
    long version = projectRow.get(ControlTable.ENDPOINTS_VERSION);
    Snapshot cached = snapshots.get(project);
    if (cached != null && cached.version() == version && !occurredAt.isBefore(cached.since())) {
      return cached;
    }
    // The list is read after its version, so it can be newer than that version but never older.
    ActiveEndpointIndex.Result loaded = activeIndex.load(projectRow, occurredAt, mayWrite);
    Comparator<Dated> byId = Comparator.comparing(one -> one.endpoint().id().digits());
    List<Dated> endpoints = loaded.endpoints().stream().map(this::dated).sorted(byId).toList();
    var snapshot = new Snapshot(version, loaded.since(), endpoints);
    snapshots.put(project, snapshot);
    return snapshot;
  }

  private Dated dated(Row row) {
    Endpoint endpoint = endpointRows.read(row).copy().labels(Labels.NONE).build();
    return new Dated(endpoint, EndpointHistory.optionsSince(row));
  }
}
