package postrider.store.project;

import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import postrider.core.Bytes;
import postrider.core.Times;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.job.Job;
import postrider.core.project.Project;
import postrider.core.project.ProjectId;
import postrider.store.Write;
import postrider.store.table.Clause;
import postrider.store.table.ControlTable;
import postrider.store.table.Index;
import postrider.store.table.KeyRange;
import postrider.store.table.Row;
import postrider.store.table.RowKey;

/**
 * A row for each erasure of a resource, by which an event is known to be covered before the job has
 * reached it. The project's row, which every caller has read anyway, says whether to look for one.
 */
@Singleton
public record ErasureNotes(ControlTable table, DeliveryPolicy policy) {
  /** How long the ingest queue can keep a message. */
  private static final Duration LONGEST_QUEUED = Duration.ofDays(14);

  /** A project, and the job of the erasure that covers what was asked about. */
  public record Found(Project project, Optional<String> erasure) {}

  /** The steps that note an erasure. A condition fails if the project is gone. */
  public List<Write> adding(ProjectId project, String resourceId, Job job) {
    Instant at = job.createdAt();
    RowKey key =
        table.key(project, prefix(project, resourceId) + Times.sortable(at) + job.digits());
    return List.of(
        table.putting(
            Row.at(key)
                .set(ControlTable.ERASED_BY, job.id())
                .deleteAfter(at.plus(LONGEST_QUEUED).plus(policy.retention())),
            null),
        // With the margin, it does not matter which of two erasures that overlap writes last.
        table.updating(
            table.projectKey(project),
            Clause.of("SET ? = ?", ControlTable.ERASURES_UNTIL, at.plus(Job.SETTLING)),
            Clause.PRESENT));
  }

  /** Reads the project once for both answers. Empty if it is gone. */
  public Optional<Found> find(ProjectId project, Optional<String> resourceId, Instant sentAt) {
    return table
        .projectKey(project)
        .get()
        .flatMap(
            row ->
                ProjectStore.read(row)
                    .map(
                        live ->
                            new Found(live, resourceId.flatMap(id -> covering(row, id, sentAt)))));
  }

  public boolean hasAny(ProjectId project) {
    return table.projectKey(project).get().filter(row -> hasAny(row)).isPresent();
  }

  public static boolean hasAny(Row project) {
    return project.find(ControlTable.ERASURES_UNTIL).isPresent();
  }

  /** The job of the first erasure that covers what was sent about a resource at that time. */
  public Optional<String> covering(Row project, String resourceId, Instant sentAt) {
    return project
        .findTime(ControlTable.ERASURES_UNTIL)
        .filter(until -> !sentAt.isAfter(until))
        .flatMap(until -> first(ControlTable.projectOf(project), resourceId, sentAt));
  }

  private Optional<String> first(ProjectId project, String resourceId, Instant sentAt) {
    String prefix = prefix(project, resourceId);
    var since = new KeyRange(prefix + Times.sortable(sentAt), KeyRange.startingWith(prefix).high());
    return table
        .page(Index.TABLE, table.projectKey(project).pk(), since, true, 1, null)
        .rows()
        .stream()
        .findAny()
        .map(row -> row.known().get(ControlTable.ERASED_BY));
  }

  /** A digest, since the note outlasts the erasure. */
  private static String prefix(ProjectId project, String resourceId) {
    return "erasure#" + Bytes.hash(project + "#" + resourceId).substring(0, 32) + "#";
  }
}
