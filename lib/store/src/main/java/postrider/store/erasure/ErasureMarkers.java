package postrider.store.erasure;

import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import postrider.core.Bytes;
import postrider.core.Times;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.id.ProjectId;
import postrider.core.job.Job;
import postrider.core.project.Project;
import postrider.store.Write;
import postrider.store.ingest.Outbox;
import postrider.store.project.ProjectStore;
import postrider.store.table.Clause;
import postrider.store.table.Column;
import postrider.store.table.ControlTable;
import postrider.store.table.Row;
import postrider.store.table.RowKey;
import postrider.store.table.StoredRecord;
import software.amazon.awssdk.enhanced.dynamodb.mapper.annotations.DynamoDbAttribute;

/**
 * Stores a marker for each erasure of a resource, which shows that an event is covered before the
 * purge has reached it. The project's row, which every caller has read anyway, says whether there
 * can be a marker.
 */
@Singleton
public record ErasureMarkers(ControlTable table, DeliveryPolicy policy) {
  /** How long RejectedQueue, and then the ingest queue, can keep a message. */
  private static final Duration MAX_TIME_QUEUED = Duration.ofDays(28);

  /**
   * One erasure.
   *
   * @param outboxSeenBy when it had marked all of the resource's outbox items; empty until it has
   */
  public record Marker(
      @DynamoDbAttribute("erasedBy") String job, Instant at, Optional<Instant> outboxSeenBy)
      implements StoredRecord {
    /** Ask only about an item that may be older than the erasure. A new put removes its mark. */
    public boolean covers(Outbox.Item item) {
      return outboxSeenBy.map(item::wasSeenBy).orElse(true);
    }
  }

  /** A project, and the erasures that may cover what was asked about, oldest first. */
  public record Found(Project project, List<Marker> erasures) {}

  /** Returns the writes that record an erasure. A condition fails if the project is gone. */
  public List<Write> adding(ProjectId project, String resourceId, Job job, boolean outboxSeen) {
    Instant at = job.createdAt();
    var marker = new Marker(job.id(), at, outboxSeen ? Optional.of(at) : Optional.empty());
    Row row = Row.at(key(project, resourceId, job)).with(marker);
    // With the margin, it does not matter which of two erasures that overlap writes last.
    Clause until = Clause.set(ControlTable.ERASURES_UNTIL, at.plus(Times.SETTLING));
    return List.of(
        table.putting(row.deleteAfter(at.plus(MAX_TIME_QUEUED).plus(policy.retention())), null),
        table.updating(table.projectKey(project), until, Clause.PRESENT));
  }

  public Optional<Marker> of(ProjectId project, String resourceId, Job job) {
    return key(project, resourceId, job).get(Marker.class);
  }

  /** An earlier time is kept. */
  public void saveOutboxSeen(ProjectId project, String resourceId, Job job, Instant now) {
    table.update(
        key(project, resourceId, job),
        Clause.set(ControlTable.OUTBOX_SEEN_BY, now),
        Clause.present(ControlTable.ERASED_BY).and(Clause.absent(ControlTable.OUTBOX_SEEN_BY)));
  }

  /** Reads the project once for both answers. Empty if it is gone. */
  public Optional<Found> find(ProjectId project, Optional<String> resourceId, Instant earliest) {
    Optional<Row> row = table.projectKey(project).get();
    Supplier<List<Marker>> markers =
        () -> resourceId.map(id -> since(row.get(), id, earliest)).orElse(List.of());
    return row.flatMap(ProjectStore::read).map(live -> new Found(live, markers.get()));
  }

  public boolean hasAny(ProjectId project) {
    return table.projectKey(project).get().filter(row -> hasAny(row)).isPresent();
  }

  public static boolean hasAny(Row project) {
    return project.find(ControlTable.ERASURES_UNTIL).isPresent();
  }

  /** The erasures that cover what was sent about a resource at that time, oldest first. */
  public List<Marker> since(Row project, String resourceId, Instant sentAt) {
    if (project.findTime(ControlTable.ERASURES_UNTIL).map(sentAt::isAfter).orElse(true)) {
      return List.of();
    }
    String prefix = prefix(ControlTable.projectOf(project), resourceId);
    return table.all(project.get(Column.PK), prefix).stream()
        .map(row -> row.as(Marker.class))
        .filter(marker -> !marker.at().isBefore(sentAt))
        .toList();
  }

  private RowKey key(ProjectId project, String resourceId, Job job) {
    return table.key(
        project, prefix(project, resourceId) + Times.sortable(job.createdAt()) + job.digits());
  }

  /** Uses a digest of the resource's id, because the marker outlasts the erasure. */
  private static String prefix(ProjectId project, String resourceId) {
    return "erasure#" + Bytes.hash(project + "#" + resourceId).substring(0, 32) + "#";
  }
}
