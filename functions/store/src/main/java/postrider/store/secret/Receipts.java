package postrider.store.secret;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import postrider.core.Bytes;
import postrider.core.Refusal;
import postrider.store.table.Clause;
import postrider.store.table.Column;
import postrider.store.table.ControlTable;
import postrider.store.table.Row;
import postrider.store.table.RowKey;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.services.dynamodb.model.TransactWriteItem;

/** The replies of idempotent calls. They are encrypted, since a reply can hold a secret. */
@Singleton
public final class Receipts {
  private static final Duration KEPT = Duration.ofHours(24);

  private final ControlTable table;
  private final Vault vault;
  private final Clock clock;

  Receipts(ControlTable table, Vault vault, Clock clock) {
    this.table = table;
    this.vault = vault;
    this.clock = clock;
  }

  /** The step of a transaction that uses up the key. Its condition fails if the key is in use. */
  public TransactWriteItem writing(IdempotentCall call, String reply) {
    Instant now = clock.instant();
    Row row =
        Row.at(key(call))
            .set(ControlTable.SEALED, vault.seal(key(call), Bytes.hash(call.request()) + reply))
            .setTime(Column.EXPIRES_AT, now.plus(KEPT))
            .deleteAfter(now.plus(KEPT));
    return table.putting(
        row, Clause.of("attribute_not_exists(?) OR ? <= ?", Column.PK, Column.EXPIRES_AT, now));
  }

  /** The reply of the call that used the key first. */
  public String original(IdempotentCall call) {
    Row row =
        key(call)
            .get()
            .orElseThrow(
                () -> SdkClientException.create("A stored reply expired while it was read"));
    String stored = vault.open(key(call), row.get(ControlTable.SEALED));
    String fingerprint = Bytes.hash(call.request());
    if (!stored.startsWith(fingerprint)) {
      throw Refusal.conflict(
          "idempotency_key_reused",
          "This 'Idempotency-Key' was used within the last 24 hours with other fields. Use a new key for a new request.");
    }
    return stored.substring(fingerprint.length());
  }

  private RowKey key(IdempotentCall call) {
    return table.key(call.project(), "receipt#" + Bytes.hash(call.scope()));
  }
}
