package postrider.store.project;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.core.project.Project;
import postrider.store.table.Clause;
import postrider.store.table.Column;
import postrider.store.table.ControlTable;
import postrider.store.table.Row;
import postrider.store.table.RowKey;
import postrider.store.table.StoredRecord;

/** Records which projects are waiting for a mail, and when each was last sent one. */
@Singleton
public record MailStore(ControlTable table, Clock clock, RandomGenerator random) {
  private static final Duration MIN_INTERVAL = Duration.ofHours(1);
  private static final String UNSENT = "mail#unsent";
  private static final String PROJECT = "project#";

  /** The rows last until long after a postponed mail has gone out. */
  private static final Duration KEPT = Duration.ofDays(2);

  /** A project's latest health change, which it has not been told of. */
  public record Unsent(ProjectId project, EndpointId endpoint, long revision) {}

  /** A project's last mail. The next one waits until the row expires. */
  record Sent(long rev, String content, boolean goodNews, Instant exp) implements StoredRecord {}

  /** Replaces any unsent change that the project has. */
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

  /** Keeps the row if a later change has replaced it. */
  public void remove(Unsent unsent) {
    table.delete(key(unsent), Clause.holds(Column.REVISION, unsent.revision()));
  }

  /**
   * Sends the mail unless the last one had the same content. Returns false if it must wait because
   * there was a mail within the hour. A mail about a failure never waits for one that said all is
   * well, so there are at most two an hour. If sending throws, the next call may try again.
   *
   * @param contentDigest a digest that is equal for two mails that say the same
   */
  public boolean atMostHourly(
      Project project, String contentDigest, boolean goodNews, Runnable send) {
    Instant now = clock.instant();
    long own = random.nextLong();
    // The row is left to expire, so its key names no project.
    var key = new RowKey(table, "mail#" + ProjectStore.positionOf(project), "mail");
    Optional<String> last = key.get().flatMap(row -> row.find(ControlTable.CONTENT));
    if (last.equals(Optional.of(contentDigest))) {
      return true;
    }
    Clause free =
        Clause.ABSENT
            .or(Clause.of("? <= ?", Column.EXPIRES_AT, now))
            .or(Clause.holds(Column.REVISION, own));
    Row mail =
        Row.at(key)
            .with(new Sent(own, contentDigest, goodNews, now.plus(MIN_INTERVAL)))
            .deleteAfter(now.plus(KEPT));
    if (!table.put(mail, goodNews ? free : free.or(Clause.holds(ControlTable.GOOD_NEWS, "y")))) {
      return false;
    }
    try {
      send.run();
      return true;
    } catch (RuntimeException e) {
      Row expired = Row.at(key).setTime(Column.EXPIRES_AT, now).deleteAfter(now);
      table.put(expired, Clause.holds(Column.REVISION, own));
      throw e;
    }
  }

  private RowKey key(Unsent unsent) {
    return new RowKey(table, UNSENT, PROJECT + unsent.project());
  }
}
