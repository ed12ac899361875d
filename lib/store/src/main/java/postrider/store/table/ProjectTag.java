package postrider.store.table;

import org.jspecify.annotations.Nullable;
import postrider.core.id.ProjectId;

/**
 * The tag by which a project's purge finds its control rows that lie outside its partition: API
 * keys, other names, and the stored replies that show it or one of its keys.
 */
public final class ProjectTag {
  private ProjectTag() {}

  public static String of(ProjectId project) {
    return "apiKeys#" + project;
  }

  /** Leaves the row as it is if it belongs to no project. */
  public static Row mark(Row row, @Nullable ProjectId project, String position) {
    return project == null
        ? row
        : row.set(ControlTable.PROJECT, project.value())
            .set(ControlTable.TAG, of(project))
            .set(ControlTable.TAG_POSITION, position);
  }
}
