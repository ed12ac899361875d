package postrider.store.project;

import jakarta.inject.Singleton;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import postrider.core.id.ProjectId;
import postrider.core.project.OtherNames;
import postrider.core.project.Project;
import postrider.store.Write;
import postrider.store.table.Clause;
import postrider.store.table.Column;
import postrider.store.table.ControlTable;
import postrider.store.table.ProjectTag;
import postrider.store.table.Row;

/**
 * Stores projects' other names. Each name has a row at the key that a project with that id would
 * use, so no name can ever mean two projects.
 */
@Singleton
public record ProjectNames(ControlTable table, ProjectStore projects) {
  /** The project with this id or other name. An id takes one read. */
  public Optional<Project> find(ProjectId name) {
    Optional<Row> row = table.projectKey(name).get();
    return row.flatMap(
            found -> found.decode(own -> own.find(ControlTable.PROJECT).map(ProjectId::new)))
        .map(id -> projects.find(id).filter(one -> one.names().besides(one.id()).contains(name)))
        .orElseGet(() -> row.flatMap(ProjectStore::read));
  }

  /** The write's condition fails if the names are no longer those that were read. */
  public Write changing(Project project, OtherNames next) {
    var changes = new LinkedHashMap<Column<?>, @Nullable Object>();
    changes.put(ControlTable.UID, next.uid());
    changes.put(ControlTable.FORMER_ID, next.formerId());
    OtherNames read = project.names();
    return table.updating(
        table.projectKey(project.id()),
        Clause.setting(changes),
        Clause.PRESENT
            .and(Clause.absent(ControlTable.ERASED_BY))
            .and(Clause.holds(ControlTable.UID, read.uid()))
            .and(Clause.holds(ControlTable.FORMER_ID, read.formerId())));
  }

  /** Returns the writes that reserve and free names. A condition fails if a name is taken. */
  public List<Write> moving(Project project, OtherNames from, OtherNames to) {
    List<ProjectId> before = from.besides(project.id());
    List<ProjectId> after = to.besides(project.id());
    var added = after.stream().filter(name -> !before.contains(name));
    var freed = before.stream().filter(name -> !after.contains(name)).map(table::projectKey);
    return Stream.concat(added.map(name -> reserving(project, name)), freed.map(table::deleting))
        .toList();
  }

  private Write reserving(Project project, ProjectId name) {
    Row row = Row.at(table.projectKey(name));
    String position = ControlTable.position(name.value(), project.createdAt());
    return table.putting(ProjectTag.mark(row, project.id(), position), Clause.ABSENT);
  }
}
