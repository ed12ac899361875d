package postrider.store.project;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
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
public record MailStore(ControlTable table, Clock clock, RandomGenerator random) {
  private static final Duration APART = Duration.ofHours(1);
  private static final String UNSENT = "mail#unsent";
  private static final String PROJECT = "project#";

  /** Long after a postponed mail has gone out. */
  private static final Duration KEPT = Duration.ofDays(2);

  /** A project's latest change of health, which it has not been told of. */
  public record Unsent(ProjectId project, EndpointId endpoint, long revision) {}

  /** Replaces any that the project has. */
  public Unsent add(ProjectId project, EndpointId endpoint) {
    var unsent = new Unsent(project, endpoint, random.nextLong());
    table.put(
        Row.at(key(unsent))
            .set(ControlTable.ENDPOINT, endpoint.digits())
            .set(Column.REVISION, unsent.revision())
            .deleteAfter(clock.instant().plus(KEPT)));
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
   * Runs the sending unless the last mail had the same news. False if it must wait, since there was
   * a mail within the hour. Bad news never waits behind good news, which makes two mails an hour at
   * most. If the sending throws, the next may try.
   *
   * @param news a digest, which is the same for two mails that tell the same
   */
  public boolean atMostHourly(Project project, String news, boolean goodNews, Runnable send) {
    Instant now = clock.instant();
    long own = random.nextLong();
    // It expires by itself, and so names no project.
    var key =
        new RowKey(
            table,
            "mail#" + ControlTable.position(project.id().value(), project.createdAt()),
            "mail");
    if (key.get().flatMap(last -> last.find(ControlTable.CONTENT)).equals(Optional.of(news))) {
      return true;
    }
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
            .set(ControlTable.CONTENT, news)
            .set(ControlTable.GOOD_NEWS, goodNews ? "y" : null)
            .setTime(Column.EXPIRES_AT, now.plus(APART))
            .deleteAfter(now.plus(KEPT)),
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
