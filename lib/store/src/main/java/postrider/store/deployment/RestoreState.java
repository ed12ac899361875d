package postrider.store.deployment;

import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import postrider.store.table.ControlTable;
import postrider.store.table.RowKey;
import postrider.store.table.StoredRecord;

/** The row that says from where this deployment is restored, and how far the restore has got. */
@Singleton
public record RestoreState(ControlTable table) {
  /**
   * The restore's progress.
   *
   * @param stage empty once the restore is done
   * @param after where the stage goes on, or empty
   */
  public record Progress(String source, String stage, String after) {
    public boolean isDone() {
      return stage.isEmpty();
    }
  }

  /** The list holds the stage, and the key after which that goes on. */
  record Stored(String name, List<String> stage) implements StoredRecord {}

  public Optional<Progress> read() {
    return key()
        .get(Stored.class)
        .map(row -> new Progress(row.name(), row.stage().get(0), row.stage().get(1)));
  }

  public boolean isUnderWay() {
    return read().filter(state -> !state.isDone()).isPresent();
  }

  public void write(Progress state) {
    key().put(new Stored(state.source(), List.of(state.stage(), state.after())));
  }

  private RowKey key() {
    return table.deploymentKey("restore");
  }
}
