package postrider.store.ingest;

import jakarta.inject.Singleton;
import java.util.Optional;
import postrider.store.table.Clause;
import postrider.store.table.ControlTable;
import postrider.store.table.Row;
import postrider.store.table.RowKey;

/** The outbox item after which the scan goes on. An empty position means the start of the table. */
@Singleton
public record ScanPosition(ControlTable table) {

  public Optional<Outbox.Key> read() {
    return key()
        .get()
        .flatMap(
            row ->
                row.find(ControlTable.CHECKPOINT)
                    .map(id -> new Outbox.Key(row.get(ControlTable.PROJECT), id)));
  }

  /** Does nothing if another scan has moved it since. */
  public void move(Optional<Outbox.Key> from, Optional<Outbox.Key> to) {
    if (!from.equals(to)) {
      table.put(
          Row.at(key())
              .set(ControlTable.PROJECT, to.map(Outbox.Key::projectId).orElse(null))
              .set(ControlTable.CHECKPOINT, to.map(Outbox.Key::id).orElse(null)),
          from.map(item -> Clause.of("? = ?", ControlTable.CHECKPOINT, item.id()))
              .orElse(Clause.of("attribute_not_exists(?)", ControlTable.CHECKPOINT)));
    }
  }

  private RowKey key() {
    return table.deploymentKey("outboxScan");
  }
}
