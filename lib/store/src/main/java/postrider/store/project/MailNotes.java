package postrider.store.project;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.random.RandomGenerator;
import postrider.core.endpoint.EndpointId;
import postrider.core.project.Project;
import postrider.core.project.ProjectId;
import postrider.store.table.Clause;
import postrider.store.table.Column;
import postrider.store.table.ControlTable;
import postrider.store.table.Row;
import postrider.store.table.RowKey;

/** Which projects are yet to be mailed, and when each was last sent a mail. */
@Singleton
public record MailNotes(ControlTable table, Clock clock, RandomGenerator random) {
  private static final Duration APART = Duration.ofHours(1);
  private static final String UNSENT = "mail#unsent";
  private static final String PROJECT = "project#";

  /** In case mail is switched off before it is sent. */
  private static final Duration UNSENT_KEPT = Duration.ofDays(2);

  /** A project's latest change of health, which it has not been told of. */
  public record Unsent(ProjectId project, EndpointId endpoint, long revision) {}

  /** Replaces any that the project has. */
  public Unsent add(ProjectId project, EndpointId endpoint) {
    var unsent = new Unsent(project, endpoint, random.nextLong());
    table.put(
        Row.at(key(unsent))
            .set(ControlTable.ENDPOINT, endpoint.digits())
            .set(Column.REVISION, unsent.revision())
            .deleteAfter(clock.instant().plus(UNSENT_KEPT)));
    return unsent;
  }

  public List<Unsent> unsent() {
    return table.all(UNSENT, PROJECT).stream()
        .map(
            row ->
                new Unsent(
                    new ProjectId(row.get(Column.SK).substring(PROJECT.length())),
                    new EndpointId(row.get(ControlTable.ENDPOINT)),
                    row.get(Column.REVISION)))
        .toList();
  }

  /** A later one stays. */
  public void remove(Unsent unsent) {
    table.delete(key(unsent), Clause.holds(Column.REVISION, unsent.revision()));
  }

  /**
   * Runs the sending unless there was a mail within the hour, and says whether it did. If it
   * throws, the next may try. Bad news never waits behind good news, which makes two mails an hour
   * at most.
   */
  public boolean atMostHourly(Project project, boolean goodNews, Runnable send) {
    Instant now = clock.instant();
    long own = random.nextLong();
    // It expires by itself, and so names no project.
    var key =
        new RowKey(
            table,
            "mail#" + ControlTable.position(project.id().value(), project.createdAt()),
            "mail");
    Clause free =
        Clause.of(
            "attribute_not_exists(?) OR ? <= ? OR ? = ?",
            Column.PK,
            Column.EXPIRES_AT,
            now,
            Column.REVISION,
            own);
    if (!table.put(
        Row.at(key)
            .set(Column.REVISION, own)
            .set(ControlTable.GOOD_NEWS, goodNews ? "y" : null)
            .setTime(Column.EXPIRES_AT, now.plus(APART))
            .deleteAfter(now.plus(APART)),
        goodNews ? free : free.or(Clause.holds(ControlTable.GOOD_NEWS, "y")))) {
      return false;
    }
    try {
      send.run();
      return true;
    } catch (RuntimeException e) {
      table.put(
          Row.at(key).setTime(Column.EXPIRES_AT, now).deleteAfter(now),
          Clause.holds(Column.REVISION, own));
      throw e;
    }
  }

  private RowKey key(Unsent unsent) {
    return new RowKey(table, UNSENT, PROJECT + unsent.project());
  }
}
