package postrider.store.table;

import jakarta.inject.Singleton;
import java.util.List;
import postrider.runtime.Primer;

/** Every function's work starts with DynamoDB. Reading a row that never exists loads that path. */
@Singleton
record StorePrimer(ControlTable table, Batches batches) implements Primer {

  @Override
  public void prime() {
    batches.get(List.of(table.deploymentKey("absent")));
  }
}
