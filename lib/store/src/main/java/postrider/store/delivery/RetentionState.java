package postrider.store.delivery;

import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import postrider.store.Write;
import postrider.store.table.Clause;
import postrider.store.table.Column;
import postrider.store.table.ControlTable;
import postrider.store.table.Row;
import postrider.store.table.RowKey;

/** The row that says which retention held deliveries count on, and when to renew them for it. */
@Singleton
public record RetentionState(ControlTable table) {
  /** Empty once the renewal has been started. */
  public record Note(Duration retention, Optional<Instant> renewAt) {}

  public Optional<Note> read() {
    return key()
        .get()
        .map(
            row ->
                new Note(
                    Duration.ofMillis(row.get(ControlTable.RETENTION)),
                    row.findTime(ControlTable.DUE_AT)));
  }

  public void replaceLonger(Note note) {
    table.put(row(note), Clause.of("? > ?", ControlTable.RETENTION, note.retention().toMillis()));
  }

  public void replaceOther(Note note) {
    table.put(
        row(note),
        Clause.of(
            "attribute_not_exists(?) OR ? <> ?",
            Column.PK,
            ControlTable.RETENTION,
            note.retention().toMillis()));
  }

  /** Its condition fails if the note has changed since it was read. */
  public Write renewing(Note read) {
    return table.putting(
        row(new Note(read.retention(), Optional.empty())),
        Clause.of("? = ?", ControlTable.DUE_AT, read.renewAt().orElseThrow()));
  }

  private Row row(Note note) {
    return Row.at(key())
        .set(ControlTable.RETENTION, note.retention().toMillis())
        .setTime(ControlTable.DUE_AT, note.renewAt().orElse(null));
  }

  public RowKey key() {
    return table.deploymentKey("retention");
  }
}
