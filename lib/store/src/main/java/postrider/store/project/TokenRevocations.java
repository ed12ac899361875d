package postrider.store.project;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.Optional;
import postrider.core.id.ProjectId;
import postrider.core.project.Project;
import postrider.store.table.Clause;
import postrider.store.table.Column;
import postrider.store.table.ControlTable;
import postrider.store.table.Row;
import postrider.store.table.RowKey;

/** Records which portal links and developer tokens are revoked. It stores no token itself. */
@Singleton
public record TokenRevocations(ControlTable table, Clock clock) {
  public void revokeAll(ProjectId project) {
    Clause oneMore = Clause.of("ADD ? ?", ControlTable.REVOCATIONS, 1);
    table.update(table.projectKey(project), oneMore, Clause.PRESENT);
  }

  public void revoke(ProjectId project, String link, Instant expiresAt) {
    Column<Long> until = ControlTable.LOGOUTS_UNTIL;
    Clause later = Clause.either(Clause.absent(until), Clause.of("? < ?", until, expiresAt));
    table.update(
        table.projectKey(project), Clause.set(until, expiresAt), Clause.PRESENT.and(later));
    table.put(Row.at(key(project, link)).deleteAfter(expiresAt));
  }

  /** This takes a second read only in a project in which an individual link was revoked. */
  public boolean isLive(ProjectId project, String stamp, String link) {
    Optional<Row> row = table.projectKey(project).get();
    if (row.flatMap(ProjectStore::read).map(Project::linkStamp).filter(stamp::equals).isEmpty()) {
      return false;
    }
    Optional<Instant> until = row.flatMap(own -> own.findTime(ControlTable.LOGOUTS_UNTIL));
    return until.filter(clock.instant()::isBefore).isEmpty() || key(project, link).get().isEmpty();
  }

  public void revokeDeveloperToken(String token, Instant expiresAt) {
    table.put(Row.at(developerKey(token)).deleteAfter(expiresAt));
  }

  public boolean isLiveDeveloperToken(String token) {
    return developerKey(token).get().isEmpty();
  }

  /** A developer token belongs to no one project. */
  private RowKey developerKey(String token) {
    return new RowKey(table, "logout#" + token, "logout");
  }

  private RowKey key(ProjectId project, String link) {
    return table.key(project, "logout#" + link);
  }
}
