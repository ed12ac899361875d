package postrider.store.endpoint;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.random.RandomGenerator;
import postrider.core.Bytes;
import postrider.core.Times;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.endpoint.EndpointId;
import postrider.core.endpoint.Occupancy;
import postrider.core.endpoint.Seat;
import postrider.core.endpoint.Shares;
import postrider.core.project.ProjectId;
import postrider.store.table.Clause;
import postrider.store.table.Column;
import postrider.store.table.ControlTable;
import postrider.store.table.Index;
import postrider.store.table.KeyRange;
import postrider.store.table.Row;
import postrider.store.table.RowKey;

/** The senders that a project's slow attempts hold. Each has a row of its own, so none contend. */
@Singleton
public record Seats(
    ControlTable table, Shares shares, DeliveryPolicy policy, Clock clock, RandomGenerator random) {

  /** As many as there can be senders. */
  private static final int MOST = 2000;

  public Seat take(ProjectId project, List<EndpointId> attempts, Instant since) {
    Instant until = since.plus(policy.timeout()).plus(Shares.PATIENCE);
    var seat = new Seat(Bytes.randomHex(random, 16), since, until, attempts);
    table.put(
        Row.at(key(project, seat))
            .setTime(ControlTable.CREATED_AT, since)
            .set(ControlTable.SEATED, attempts.stream().map(EndpointId::digits).toList())
            .deleteAfter(until));
    return seat;
  }

  public void leave(ProjectId project, Seat seat) {
    table.delete(key(project, seat));
  }

  public Occupancy of(ProjectId project) {
    Instant now = clock.instant();
    KeyRange live = KeyRange.ALL.above(Times.sortable(now));
    List<Row> rows = table.page(Index.TABLE, partition(project), live, true, MOST, null).rows();
    return new Occupancy(shares, rows.stream().map(Seats::seat).toList(), now);
  }

  /** Until the attempts that are under way have ended. */
  public void markCrowded(ProjectId project) {
    table.update(
        table.projectKey(project),
        Clause.of("SET ? = ?", ControlTable.SLOW_UNTIL, clock.instant().plus(policy.timeout())),
        Clause.PRESENT);
  }

  /** Apart from the project's own rows, which every publish and attempt reads. */
  public static String partition(ProjectId project) {
    return "seats#" + project;
  }

  private RowKey key(ProjectId project, Seat seat) {
    return new RowKey(table, partition(project), Times.sortable(seat.until()) + "#" + seat.id());
  }

  private static Seat seat(Row row) {
    String[] key = row.get(Column.SK).split("#", -1);
    return new Seat(
        key[1],
        row.time(ControlTable.CREATED_AT),
        Times.fromSortable(key[0]),
        row.get(ControlTable.SEATED).stream().map(EndpointId::new).toList());
  }
}
