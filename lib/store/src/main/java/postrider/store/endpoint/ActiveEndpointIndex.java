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
import postrider.core.id.ProjectId;
import postrider.runtime.Parallel;
import postrider.store.Write;
import postrider.store.table.Batches;
import postrider.store.table.ControlTable;
import postrider.store.table.Index;
import postrider.store.table.KeyRange;
import postrider.store.table.Row;
import postrider.store.table.RowKey;
import postrider.store.table.Table;

/**
 * Loads a project's endpoints without those that were disabled long ago. For that, each endpoint
 * has a small row that sorts by when it was disabled, with the active ones last. The first release
 * kept no such rows, so they are trusted only if the project has a marker row. A reader writes that
 * marker once most of what it reads is disabled endpoints.
 */
@Singleton
public record ActiveEndpointIndex(
    ControlTable table, EndpointRows rows, Batches batches, Parallel parallel, Clock clock) {
  private static final String PREFIX = "roll#";

  private static final Duration MAX_LOOKBACK = Duration.ofHours(1);

  /** Allows for the clock skew of a function that has just disabled an endpoint. */
  private static final Duration SKEW = Duration.ofMinutes(1);

  /**
   * The rows of all endpoints that had not been disabled before {@code since}, and maybe of others.
   */
  record Result(List<Row> endpoints, Instant since) {}

  Write entering(ProjectId project, Endpoint endpoint) {
    return table.putting(Row.at(key(project, endpoint)), null);
  }

  Write leaving(ProjectId project, Endpoint endpoint) {
    return table.deleting(key(project, endpoint));
  }

  /**
   * Returns at least the endpoints that can get an event that occurred at the given time or later.
   */
  Result load(Row projectRow, Instant occurredAt, boolean mayWrite) {
    ProjectId project = ControlTable.projectOf(projectRow);
    // The index is complete for as long as the difference of these versions stays the same.
    long gap =
        projectRow.get(ControlTable.ENDPOINTS_VERSION)
            - projectRow.find(ControlTable.ACTIVE_INDEX_VERSION).orElse(0L);
    RowKey marker = table.key(project, "roll");
    Optional<Instant> completeSince =
        marker
            .get()
            .filter(row -> row.get(ControlTable.ACTIVE_INDEX_GAP) == gap)
            .map(row -> row.time(ControlTable.CREATED_AT));
    if (completeSince.isPresent() && !occurredAt.isBefore(completeSince.get())) {
      Instant since = Times.later(completeSince.get(), lookbackFrom(occurredAt));
      return new Result(indexed(project, since), since);
    }
    List<Row> all = table.all(marker.pk(), EndpointRows.PREFIX);
    List<Row> active =
        all.stream().filter(row -> row.find(ControlTable.DISABLED_AT).isEmpty()).toList();
    boolean mostlyDisabled = all.size() > 2 * active.size() || size(all) > 2 * size(active);
    if (mayWrite && completeSince.isEmpty() && mostlyDisabled) {
      parallel.each(active, row -> table.put(Row.at(key(project, rows.read(row)))));
      table.put(
          Row.at(marker)
              .set(ControlTable.ACTIVE_INDEX_GAP, gap)
              .setTime(ControlTable.CREATED_AT, clock.instant().plus(SKEW)));
    }
    return new Result(all, Instant.MIN);
  }

  /** Estimates the size in bytes. */
  private static long size(List<Row> endpoints) {
    return endpoints.stream()
        .mapToLong(row -> 500 + row.find(ControlTable.OPTIONS).orElse("").length())
        .sum();
  }

  /**
   * Goes back from the event by the event's own age, which saves a reload for each event that
   * occurred a little earlier than the last. The result always covers a publish that raced with
   * disabling an endpoint, and so gave that endpoint an entry in an ordering group.
   */
  private Instant lookbackFrom(Instant occurredAt) {
    Instant now = clock.instant();
    Instant from = Times.earlier(occurredAt, now);
    return Times.later(
        from.minus(Duration.between(from, now)).minus(Times.SETTLING), from.minus(MAX_LOOKBACK));
  }

  /** Reads from the active endpoints down, because disabling moves a row that way. */
  private List<Row> indexed(ProjectId project, Instant since) {
    String partition = table.projectKey(project).pk();
    var keys = new LinkedHashSet<RowKey>();
    KeyRange rest = KeyRange.startingWith(PREFIX).above(PREFIX + Times.sortable(since));
    while (!rest.isEmpty()) {
      Table.Rows page = table.page(Index.TABLE, partition, rest, false, Integer.MAX_VALUE, null);
      keys.addAll(page.map(row -> rows.key(project, EndpointRows.idIn(row))));
      if (page.stoppedAt() == null) {
        break;
      }
      rest = rest.below(page.stoppedAt());
    }
    return batches.existing(List.copyOf(keys)).toList();
  }

  private RowKey key(ProjectId project, Endpoint endpoint) {
    String disabled =
        endpoint.disabledAt() == null ? "never" : Times.sortable(endpoint.disabledAt());
    return table.key(project, PREFIX + disabled + "#" + endpoint.id().digits());
  }
}
