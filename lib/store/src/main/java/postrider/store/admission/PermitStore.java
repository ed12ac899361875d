package postrider.store.admission;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.random.RandomGenerator;
import postrider.core.Bytes;
import postrider.core.Times;
import postrider.core.admission.ConcurrencyPermit;
import postrider.core.admission.InFlight;
import postrider.core.admission.TenantLimits;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.store.table.Clause;
import postrider.store.table.Column;
import postrider.store.table.ControlTable;
import postrider.store.table.KeyRange;
import postrider.store.table.Row;
import postrider.store.table.RowKey;

/**
 * Stores the permits that count a project's slow attempts. Each permit has its own row, so senders
 * do not contend.
 */
@Singleton
public record PermitStore(
    ControlTable table,
    TenantLimits limits,
    DeliveryPolicy policy,
    Clock clock,
    RandomGenerator random) {

  /** There cannot be more senders than this. */
  private static final int MAX_PERMITS = 2000;

  public ConcurrencyPermit take(ProjectId project, List<EndpointId> attempts, Instant since) {
    Instant until = since.plus(policy.timeout()).plus(TenantLimits.SLOW_AFTER);
    var permit = new ConcurrencyPermit(Bytes.randomHex(random, 16), since, until, attempts);
    table.put(
        Row.at(key(project, permit))
            .setTime(ControlTable.CREATED_AT, since)
            .set(ControlTable.PERMIT_ENDPOINTS, attempts.stream().map(EndpointId::digits).toList())
            .deleteAfter(until));
    return permit;
  }

  public void release(ProjectId project, ConcurrencyPermit permit) {
    table.delete(key(project, permit));
  }

  public InFlight of(ProjectId project) {
    Instant now = clock.instant();
    KeyRange live = KeyRange.ALL.above(Times.sortable(now));
    List<Row> rows = table.page(partition(project), live, MAX_PERMITS).rows();
    return new InFlight(limits, rows.stream().map(PermitStore::permit).toList(), now);
  }

  /** Makes the project's attempts need a permit until those in flight have ended. */
  public void markAtSenderLimit(ProjectId project) {
    Clause slow = Clause.set(ControlTable.SLOW_UNTIL, clock.instant().plus(policy.timeout()));
    table.update(table.projectKey(project), slow, Clause.PRESENT);
  }

  /** Permits have their own partition, because every publish and attempt reads the project's. */
  public static String partition(ProjectId project) {
    return "seats#" + project;
  }

  private RowKey key(ProjectId project, ConcurrencyPermit permit) {
    return new RowKey(
        table, partition(project), Times.sortable(permit.until()) + "#" + permit.id());
  }

  private static ConcurrencyPermit permit(Row row) {
    String[] key = row.get(Column.SK).split("#", -1);
    return new ConcurrencyPermit(
        key[1],
        row.time(ControlTable.CREATED_AT),
        Times.fromSortable(key[0]),
        row.get(ControlTable.PERMIT_ENDPOINTS).stream().map(EndpointId::new).toList());
  }
}
