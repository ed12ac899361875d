package postrider.store.endpoint;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import postrider.core.Times;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.EndpointId;
import postrider.core.job.Job;
import postrider.core.project.ProjectId;
import postrider.runtime.Parallel;
import postrider.store.Write;
import postrider.store.table.Batches;
import postrider.store.table.Column;
import postrider.store.table.ControlTable;
import postrider.store.table.Index;
import postrider.store.table.KeyRange;
import postrider.store.table.Row;
import postrider.store.table.RowKey;
import postrider.store.table.Table;

/**
 * Loads a project's endpoints without those that were disabled long ago. Each endpoint has a small
 * row that sorts by when it was disabled, with the active ones last. The first release kept no such
 * rows, so they are trusted only under a note, which a reader leaves once the disabled ones are
 * most of what it reads.
 */
@Singleton
public record ActiveEndpointIndex(
    ControlTable table, EndpointRows rows, Batches batches, Parallel parallel, Clock clock) {
  private static final String PREFIX = "roll#";

  private static final Duration LONGEST_REACH = Duration.ofHours(1);

  /** For the clock of whoever has just disabled an endpoint. */
  private static final Duration SKEW = Duration.ofMinutes(1);

  /** The rows of all endpoints that had not been disabled before a time, and maybe of others. */
  record Call(List<Row> endpoints, Instant since) {}

  Write entering(ProjectId project, Endpoint endpoint) {
    return table.putting(Row.at(key(project, endpoint)), null);
  }

  Write leaving(ProjectId project, Endpoint endpoint) {
    return table.deleting(key(project, endpoint));
  }

  /** Covers at least the events that occurred at that time or later. */
  Call call(Row projectRow, Instant occurredAt, boolean mayWrite) {
    ProjectId project = ControlTable.projectOf(projectRow);
    long gap =
        projectRow.get(ControlTable.ENDPOINTS_VERSION)
            - projectRow.find(ControlTable.ACTIVE_INDEX_VERSION).orElse(0L);
    RowKey note = table.key(project, "roll");
    Optional<Instant> wholeSince =
        note.get()
            .filter(row -> row.get(ControlTable.ACTIVE_INDEX_GAP) == gap)
            .map(row -> row.time(ControlTable.CREATED_AT));
    if (wholeSince.isPresent() && !occurredAt.isBefore(wholeSince.get())) {
      Instant since = Times.later(wholeSince.get(), reachFrom(occurredAt));
      return new Call(indexed(project, since), since);
    }
    List<Row> all = table.all(note.pk(), EndpointRows.PREFIX);
    List<Row> active =
        all.stream().filter(row -> row.find(ControlTable.DISABLED_AT).isEmpty()).toList();
    if (mayWrite
        && wholeSince.isEmpty()
        && (all.size() > 2 * active.size() || size(all) > 2 * size(active))) {
      parallel.each(active, row -> table.put(Row.at(key(project, rows.read(row)))));
      table.put(
          Row.at(note)
              .set(ControlTable.ACTIVE_INDEX_GAP, gap)
              .setTime(ControlTable.CREATED_AT, clock.instant().plus(SKEW)));
    }
    return new Call(all, Instant.MIN);
  }

  /** Roughly, in bytes. */
  private static long size(List<Row> endpoints) {
    return endpoints.stream()
        .mapToLong(row -> 500 + row.find(ControlTable.OPTIONS).orElse("").length())
        .sum();
  }

  /**
   * Goes back as far again as the event is old, which spares a reload for each that occurred a
   * little earlier than the last. It always covers a publish that has raced a disabling, and so has
   * given the endpoint a place.
   */
  private Instant reachFrom(Instant occurredAt) {
    Instant now = clock.instant();
    Instant from = Times.earlier(occurredAt, now);
    return Times.later(
        from.minus(Duration.between(from, now)).minus(Job.SETTLING), from.minus(LONGEST_REACH));
  }

  /** Reads from the active ones down, since that is the way that an endpoint's row moves. */
  private List<Row> indexed(ProjectId project, Instant since) {
    var keys = new LinkedHashSet<RowKey>();
    KeyRange rest = KeyRange.startingWith(PREFIX).above(PREFIX + Times.sortable(since));
    while (!rest.isEmpty()) {
      Table.Rows page =
          table.page(
              Index.TABLE, table.projectKey(project).pk(), rest, false, Integer.MAX_VALUE, null);
      page.rows()
          .forEach(
              row ->
                  keys.add(
                      rows.key(project, new EndpointId(row.get(Column.SK).split("#", -1)[2]))));
      if (page.stoppedAt() == null) {
        break;
      }
      rest = rest.below(page.stoppedAt());
    }
    return keys.stream().map(batches.get(List.copyOf(keys))).flatMap(Optional::stream).toList();
  }

  private RowKey key(ProjectId project, Endpoint endpoint) {
    String disabled =
        endpoint.disabledAt() == null ? "never" : Times.sortable(endpoint.disabledAt());
    return table.key(project, PREFIX + disabled + "#" + endpoint.id().digits());
  }
}
