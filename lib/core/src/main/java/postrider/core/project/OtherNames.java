package postrider.core.project;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import postrider.core.id.ProjectId;

/**
 * The other names by which the Svix API finds a project. Names and ids share one namespace.
 *
 * @param uid empty for none, and null to use the project's id
 * @param formerId its id on the server that it was imported from
 */
public record OtherNames(@Nullable String uid, @Nullable String formerId) {
  public static final OtherNames NONE = new OtherNames(null, null);

  /** The names other than the project's own id, which must be reserved. */
  public List<ProjectId> besides(ProjectId own) {
    return Stream.concat(Stream.ofNullable(uid), Stream.ofNullable(formerId))
        .filter(name -> !name.isEmpty() && !name.equals(own.value()))
        .distinct()
        .map(ProjectId::new)
        .toList();
  }
}
