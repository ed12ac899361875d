package postrider.store.deployment;

import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import postrider.store.table.ControlTable;
import postrider.store.table.Row;
import postrider.store.table.RowKey;

/** The row that says from where this deployment is restored, and how far the restore has got. */
@Singleton
public record RestoreState(ControlTable table) {
  /**
   * The restore's progress. *
   *
   * @param stage empty once the restore is done
   * @param after where the stage goes on, or empty
   */
  public record Progress(String source, String stage, String after) {
    public boolean isDone() {
      return stage.isEmpty();
    }
  }

  public Optional<Progress> read() {
    return key()
        .get()
        .map(
            row ->
                new Progress(
                    row.get(ControlTable.NAME),
                    row.get(ControlTable.STAGE).get(0),
                    row.get(ControlTable.STAGE).get(1)));
  }

  public boolean isUnderWay() {
    return read().filter(state -> !state.isDone()).isPresent();
  }

  public void write(Progress state) {
    table.put(
        Row.at(key())
            .set(ControlTable.NAME, state.source())
            .set(ControlTable.STAGE, List.of(state.stage(), state.after())));
  }

  private RowKey key() {
    return table.deploymentKey("restore");
  }
}
