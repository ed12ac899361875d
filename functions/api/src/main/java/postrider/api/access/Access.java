package postrider.api.access;

import java.security.Principal;
import postrider.core.project.Project;
import postrider.core.project.ProjectId;

/**
 * Proof that a call may go ahead. Only the {@link Gate} makes one, and each route asks for one
 * kind. As a {@link Principal}, it stays out of the OpenAPI document.
 */
public sealed interface Access extends Principal {
  @Override
  default String getName() {
    return getClass().getSimpleName();
  }

  record Anyone() implements Access {}

  /** The admin key. */
  record Admin(Audit audit) implements Access {}

  /** The admin key, on the project in the path. */
  record ProjectAdmin(Project project, Audit audit) implements Access {}

  /** The admin key or a developer token. */
  record Person(Caller caller) implements Access {}

  /** The admin key, or the token of a member of the project in the path. */
  record Manager(Project project, Caller caller, Audit audit) implements Access {
    public ProjectId projectId() {
      return project.id();
    }
  }

  /** The admin key, or an API key for the project in the path. */
  record Publisher(ProjectId projectId) implements Access {}
}
