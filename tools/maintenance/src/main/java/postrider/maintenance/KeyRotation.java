package postrider.maintenance;

import io.micronaut.context.annotation.Prototype;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntConsumer;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import postrider.core.Refusal;
import postrider.runtime.Parallel;
import postrider.store.deployment.RestoreState;
import postrider.store.secret.KeyRing;
import postrider.store.secret.Vault;
import postrider.store.table.Clause;
import postrider.store.table.Column;
import postrider.store.table.ControlTable;
import postrider.store.table.Row;
import postrider.store.table.RowKey;
import software.amazon.awssdk.core.SdkBytes;

/**
 * Replaces the data key while the functions run. Every secret can be decrypted at every point, so a
 * rotation that was stopped can simply be run again.
 */
@Prototype
public record KeyRotation(
    ControlTable table,
    KeyRing ring,
    Vault vault,
    RestoreState restore,
    Parallel parallel,
    RandomGenerator random) {
  /**
   * The time until each function knows of the new key, and has written what it sealed under the old
   * one.
   */
  public static final Duration SETTLES_IN = Vault.RING_LIFETIME.plusMinutes(1);

  /** Puts a new key in front, and returns the ring. */
  public List<SdkBytes> begin() {
    if (restore.isUnderWay()) {
      throw Refusal.conflict(
          "restoring", "A restore into this stack is unfinished. Run that to its end first.");
    }
    List<SdkBytes> before = ring.readOrCreate();
    return replace(before, Stream.concat(Stream.of(ring.generate()), before.stream()).toList());
  }

  /**
   * Call this after {@link #SETTLES_IN}. It encrypts every secret again, reports the running count,
   * and drops the former keys. Returns the rows that no key could decrypt.
   */
  public List<String> finish(List<SdkBytes> begun, IntConsumer progress) {
    Clause secrets =
        Clause.present(ControlTable.SEALED).and(Clause.of("? <> ?", Column.PK, ring.key().pk()));
    var damaged = new ArrayList<String>();
    String after = "";
    int count = 0;
    do {
      var page = TableScan.of(table.raw(), secrets, after);
      parallel
          .map(page.rows(), row -> reseal(row.known()))
          .forEach(row -> row.ifPresent(damaged::add));
      count += page.rows().size();
      progress.accept(count);
      after = page.end();
    } while (!after.isEmpty());
    var unused = replace(begun, begun.subList(0, 1));
    return damaged;
  }

  /** The new revision stops whoever has read the row from writing the old ciphertext back. */
  private Optional<String> reseal(Row row) {
    RowKey key = table.keyOf(row);
    SdkBytes before = row.get(ControlTable.SEALED);
    Optional<String> text = vault.tryToOpen(key, before);
    if (text.isEmpty()) {
      return Optional.of(key.pk() + " " + key.sk());
    }
    Clause change =
        Clause.set(ControlTable.SEALED, vault.seal(key, text.get()))
            .andSet(Column.REVISION, random.nextLong());
    table.update(key, change, Clause.holds(ControlTable.SEALED, before));
    return Optional.empty();
  }

  private List<SdkBytes> replace(List<SdkBytes> read, List<SdkBytes> next) {
    if (!ring.replace(read, next)) {
      throw Refusal.conflict(
          "contention",
          "Another rotation or a restore has changed the keys meanwhile. Nothing is lost: run this again once that has ended.");
    }
    return next;
  }
}
