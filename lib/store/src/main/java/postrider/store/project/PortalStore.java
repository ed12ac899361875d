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
import postrider.store.table.StoredRecord;

/** The deployment's one portal. */
@Singleton
public record PortalStore(ControlTable table, Transactions transactions) {
  record Stored(String content) implements StoredRecord {
    static Stored of(Portal portal) {
      Json json = Json.object().put("name", portal.name()).put("color", portal.color());
      json.put("logo", portal.logo()).put("origins", portal.origins());
      return new Stored(json.toString());
    }
  }

  public Portal read() {
    return portalIn(key().get());
  }

  public void save(Portal portal) {
    key().put(Stored.of(portal));
  }

  /** Applies the change again if another call has written the portal meanwhile. */
  public Portal change(UnaryOperator<Portal> change) {
    for (Retries retries = transactions.retries(); ; retries.afterLostRace()) {
      Optional<Row> stored = key().get();
      Portal next = change.apply(portalIn(stored));
      String read = stored.map(row -> row.as(Stored.class).content()).orElse(null);
      if (key().put(Stored.of(next), Clause.holds(ControlTable.CONTENT, read))) {
        return next;
      }
    }
  }

  private static Portal portalIn(Optional<Row> stored) {
    return stored.map(row -> row.decode(PortalStore::decode)).orElse(Portal.NONE);
  }

  private static Portal decode(Row row) {
    return Fields.of(row.as(Stored.class).content()).partAs(Portal.class);
  }

  private RowKey key() {
    return new RowKey(table, "portal", "portal");
  }
}
