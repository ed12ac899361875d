package postrider.store.ordering;

import jakarta.inject.Singleton;
import java.util.List;
import postrider.core.id.DeliveryId;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.store.table.Column;
import postrider.store.table.DeliveryTable;
import postrider.store.table.KeyRange;
import postrider.store.table.Keys;
import postrider.store.table.Row;
import postrider.store.table.RowKey;
import postrider.store.table.Table;

/**
 * Lists an ordered endpoint's failed deliveries that were seen to block others. An entry can be out
 * of date, so its reader checks the delivery. The rows share a partition with the endpoint's {@link
 * OrderingGroups}, and are deleted with them.
 */
@Singleton
public record BlockingDeliveries(DeliveryTable table) {
  public void add(ProjectId project, DeliveryId id) {
    RowKey key = key(project, id);
    // Each blocked delivery calls this, and a read is cheaper than a write.
    if (key.get().isEmpty()) {
      table.put(Row.at(key));
    }
  }

  public void remove(ProjectId project, DeliveryId id) {
    table.delete(key(project, id));
  }

  public List<DeliveryId> oldest(ProjectId project, EndpointId endpoint, int limit) {
    String prefix = prefix(endpoint);
    Table.Rows page = table.page(partition(project), KeyRange.startingWith(prefix), limit);
    return page.map(row -> DeliveryId.fromDigits(row.get(Column.SK).substring(prefix.length())));
  }

  private RowKey key(ProjectId project, DeliveryId id) {
    return new RowKey(table, partition(project), prefix(id.endpoint()) + id.digits());
  }

  private static String partition(ProjectId project) {
    return Keys.ofOrdering(project).get(0);
  }

  private static String prefix(EndpointId endpoint) {
    return endpoint.digits() + "#blocking#";
  }
}
