package postrider.store.backlog;

import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import postrider.store.Write;
import postrider.store.table.Clause;
import postrider.store.table.ControlTable;
import postrider.store.table.RowKey;
import postrider.store.table.StoredRecord;
import software.amazon.awssdk.enhanced.dynamodb.mapper.annotations.DynamoDbAttribute;

/** Stores which retention backlogged deliveries count on, and when to renew them for it. */
@Singleton
public record RetentionState(ControlTable table) {
  /** {@code renewAt} is empty once the renewal has started. */
  public record Value(Duration retention, @DynamoDbAttribute("dueAt") Optional<Instant> renewAt)
      implements StoredRecord {}

  public Optional<Value> read() {
    return key().get(Value.class);
  }

  public void replaceLonger(Value state) {
    key().put(state, Clause.of("? > ?", ControlTable.RETENTION, state.retention().toMillis()));
  }

  public void replaceOther(Value state) {
    Clause other = Clause.of("? <> ?", ControlTable.RETENTION, state.retention().toMillis());
    key().put(state, Clause.ABSENT.or(other));
  }

  /** The write's condition fails if the state has changed since it was read. */
  public Write renewing(Value read) {
    Clause unchanged = Clause.holds(ControlTable.DUE_AT, read.renewAt().orElseThrow());
    return key().putting(new Value(read.retention(), Optional.empty()), unchanged);
  }

  public RowKey key() {
    return table.deploymentKey("retention");
  }
}
