package postrider.store.admission;

import jakarta.inject.Singleton;
import java.time.Clock;
import postrider.core.admission.Bucket;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.store.table.Clause;
import postrider.store.table.ControlTable;
import postrider.store.table.Row;
import postrider.store.table.RowKey;

/** One token bucket for each limited endpoint. All senders take from it by atomic addition. */
@Singleton
public record RateLimits(ControlTable table, Clock clock) {
  private static final int MAX_TRIES = 3;

  public Bucket bucket(ProjectId project, EndpointId endpoint, int rate) {
    return read(key(project, endpoint), rate);
  }

  /** Takes as many of the wanted tokens as there are, and says how many that was. */
  public int take(ProjectId project, EndpointId endpoint, int rate, int wanted) {
    RowKey key = key(project, endpoint);
    for (int tries = 0; tries < MAX_TRIES; tries++) {
      Bucket bucket = read(key, rate);
      int count = Math.min(wanted, bucket.tokens());
      if (count == 0 || take(key, bucket, count)) {
        return count;
      }
    }
    return 0;
  }

  private boolean take(RowKey key, Bucket bucket, int count) {
    long cost = bucket.cost(count);
    if (bucket.fullAt() <= bucket.now()) {
      Clause full = Clause.ABSENT.or(Clause.of("? <= ?", ControlTable.FULL_AT, bucket.now()));
      return table.put(Row.at(key).set(ControlTable.FULL_AT, bucket.now() + cost), full);
    }
    long latest = bucket.now() + bucket.cost(bucket.rate()) - cost;
    Clause enough = Clause.of("? <= ?", ControlTable.FULL_AT, latest);
    return table.update(key, Clause.of("ADD ? ?", ControlTable.FULL_AT, cost), enough);
  }

  private Bucket read(RowKey key, int rate) {
    long fullAt = key.get().map(row -> row.get(ControlTable.FULL_AT)).orElse(0L);
    return new Bucket(rate, clock.millis() * 1000, fullAt);
  }

  private RowKey key(ProjectId project, EndpointId endpoint) {
    return table.key(project, "rate#" + endpoint.digits());
  }
}
