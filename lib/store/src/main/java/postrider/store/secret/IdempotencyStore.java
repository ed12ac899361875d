package postrider.store.secret;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import postrider.core.Bytes;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.runtime.Parallel;
import postrider.store.Write;
import postrider.store.table.Clause;
import postrider.store.table.Column;
import postrider.store.table.ControlTable;
import postrider.store.table.Index;
import postrider.store.table.KeyRange;
import postrider.store.table.ProjectTag;
import postrider.store.table.Row;
import postrider.store.table.RowKey;
import postrider.store.table.Table;

/** Stores the replies of idempotent calls. They are encrypted, since a reply can hold a secret. */
@Singleton
public record IdempotencyStore(ControlTable table, Vault vault, Parallel parallel, Clock clock) {
  /**
   * A key's stored reply.
   *
   * @param reply empty if it was to another request
   * @param owner the project that it names, if the call's path does not
   */
  public record StoredReply(Optional<String> reply, Optional<ProjectId> owner) {
    /** Leaves out the reply, which can hold a secret. */
    @Override
    public String toString() {
      return "StoredReply";
    }
  }

  /**
   * The write's condition fails if the key is in use.
   *
   * @param shown the endpoint whose deletion removes the reply
   */
  public Write adding(
      IdempotentCall call,
      String reply,
      @Nullable ProjectId owner,
      Optional<EndpointId> shown,
      Duration kept) {
    Instant now = clock.instant();
    RowKey key = key(call);
    Row row =
        Row.at(key)
            .set(ControlTable.SEALED, vault.seal(key, Bytes.hash(call.request()) + reply))
            .set(ControlTable.ENDPOINT, shown.map(EndpointId::digits).orElse(null))
            .setTime(Column.EXPIRES_AT, now.plus(kept))
            .deleteAfter(now.plus(kept));
    return table.putting(
        ProjectTag.mark(row, owner, ControlTable.position(key.pk(), now)),
        Clause.ABSENT.or(Clause.of("? <= ?", Column.EXPIRES_AT, now)));
  }

  public Optional<StoredReply> find(IdempotentCall call) {
    String fingerprint = Bytes.hash(call.request());
    Optional<Row> row = key(call).get();
    if (row.isEmpty() || !clock.instant().isBefore(row.get().time(Column.EXPIRES_AT))) {
      return Optional.empty();
    }
    String stored = vault.open(key(call), row.get().get(ControlTable.SEALED));
    String reply = stored.startsWith(fingerprint) ? stored.substring(fingerprint.length()) : null;
    var owner = row.get().find(ControlTable.PROJECT).map(ProjectId::new);
    return Optional.of(new StoredReply(Optional.ofNullable(reply), owner));
  }

  /**
   * Removes an endpoint's stored replies from the next page of its project's. Returns the next
   * checkpoint, or null at the end.
   */
  public @Nullable String forget(ProjectId project, EndpointId endpoint, String after, int limit) {
    Clause own = Clause.holds(ControlTable.ENDPOINT, endpoint.digits());
    KeyRange rest = KeyRange.startingWith("receipt#").above(after);
    Table.Rows page =
        table.page(Index.TABLE, table.projectKey(project).pk(), rest, true, limit, own);
    parallel.each(page.rows(), row -> table.delete(table.keyOf(row), own));
    return page.stoppedAt();
  }

  private RowKey key(IdempotentCall call) {
    String name = "receipt#" + Bytes.hash(call.scope());
    return call.within() == null
        ? new RowKey(table, name, "receipt")
        : table.key(call.within(), name);
  }
}
