package postrider.store.endpoint;

import io.micronaut.core.util.clhm.ConcurrentLinkedHashMap;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import postrider.core.endpoint.Endpoint;
import postrider.core.project.ProjectId;
import postrider.store.table.Batches;
import postrider.store.table.ControlTable;

/**
 * Projects' endpoints for fan-out. A stale list would lose a delivery for good, so each use checks
 * the list's version with a consistent read.
 */
@Singleton
public final class EndpointCache {
  private static final int MOST_ENDPOINTS = 20_000;

  private record Snapshot(long version, List<Endpoint> endpoints) {}

  private final ControlTable table;
  private final Batches batches;
  private final EndpointStore store;
  private final Map<ProjectId, Snapshot> snapshots =
      new ConcurrentLinkedHashMap.Builder<ProjectId, Snapshot>()
          .maximumWeightedCapacity(MOST_ENDPOINTS)
          .weigher((Snapshot snapshot) -> 1 + snapshot.endpoints().size())
          .build();

  EndpointCache(ControlTable table, Batches batches, EndpointStore store) {
    this.table = table;
    this.batches = batches;
    this.store = store;
  }

  /** Reads these projects' versions in one call, and answers with endpoints no older than that. */
  public Function<ProjectId, List<Endpoint>> current(List<ProjectId> projects) {
    var rows = batches.get(projects.stream().map(table::projectKey).toList());
    return project ->
        rows.apply(table.projectKey(project))
            .filter(ControlTable::isLiveProject)
            .map(row -> atVersion(project, row.get(ControlTable.ENDPOINTS_VERSION)))
            .orElse(List.of());
  }

  private List<Endpoint> atVersion(ProjectId project, long version) {
    Snapshot snapshot = snapshots.get(project);
    if (snapshot == null || snapshot.version() != version) {
      // Read after the version, so the list can be newer than its label but never older.
      snapshot = new Snapshot(version, store.all(project));
      snapshots.put(project, snapshot);
    }
    return snapshot.endpoints();
  }
}
