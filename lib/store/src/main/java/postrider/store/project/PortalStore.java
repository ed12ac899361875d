package postrider.store.project;

import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.function.UnaryOperator;
import postrider.core.json.Json;
import postrider.core.project.Portal;
import postrider.runtime.json.Fields;
import postrider.store.Retries;
import postrider.store.Transactions;
import postrider.store.table.Clause;
import postrider.store.table.ControlTable;
import postrider.store.table.Row;
import postrider.store.table.RowKey;

/** The deployment's one portal. */
@Singleton
public record PortalStore(ControlTable table, Transactions transactions) {
  public Portal read() {
    return of(key().get());
  }

  private static Portal of(Optional<Row> stored) {
    return stored.map(row -> row.decode(PortalStore::decode)).orElse(Portal.NONE);
  }

  private static Portal decode(Row row) {
    Fields stored = Fields.of(row.get(ControlTable.CONTENT));
    return new Portal(
        stored.optionalText("name").orElse(null),
        stored.optionalText("color").orElse(null),
        stored.optionalText("logo").orElse(null),
        stored.texts("origins", Portal.MAX_ORIGINS).orElseThrow());
  }

  public void save(Portal portal) {
    table.put(row(portal));
  }

  /** Applies the change again if another call has written the portal meanwhile. */
  public Portal change(UnaryOperator<Portal> change) {
    for (Retries retries = transactions.retries(); ; retries.afterLostRace()) {
      Optional<Row> stored = key().get();
      Portal next = change.apply(of(stored));
      String read = stored.map(row -> row.get(ControlTable.CONTENT)).orElse(null);
      if (table.put(row(next), Clause.holds(ControlTable.CONTENT, read))) {
        return next;
      }
    }
  }

  private Row row(Portal portal) {
    return Row.at(key())
        .set(
            ControlTable.CONTENT,
            Json.object()
                .put("name", portal.name())
                .put("color", portal.color())
                .put("logo", portal.logo())
                .put("origins", portal.origins())
                .toString());
  }

  private RowKey key() {
    return new RowKey(table, "portal", "portal");
  }
}
