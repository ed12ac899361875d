package postrider.api.access;

import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.serde.annotation.Serdeable;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import postrider.core.Refusal;
import postrider.core.id.ProjectId;
import postrider.core.project.Role;
import postrider.core.project.Scope;
import postrider.store.project.MemberStore;

@Controller
@Tag(name = "Credentials")
record IdentityController(MemberStore members) {
  /**
   * Whose credential this is, and what it may do.
   *
   * @param name the API key's name, or the token's subject
   * @param projectId the one project that the credential is for, if it is bound to one
   * @param scopes all its scopes, including those that other scopes imply
   */
  @Serdeable.Serializable
  record Identity(
      @Schema(
              type = "string",
              allowableValues = {"admin", "apiKey", "developer", "portal"})
          String kind,
      @Nullable String name,
      @Nullable String projectId,
      boolean allProjects,
      List<Scope> scopes) {}

  /** Describes the credential. A developer's scopes are those of the strongest role. */
  @Get("/me")
  Identity getIdentity(Access.Known access) {
    Caller caller = access.who();
    return identity(caller, caller::holds);
  }

  /** Describes the credential, with the scopes that it has in this project. */
  @Get("/projects/{projectId}/me")
  Identity getIdentityInProject(Access.Reader access) {
    Caller caller = access.who();
    if (caller instanceof Caller.Developer developer) {
      Optional<Role> role = members.roleOf(access.projectId(), developer.subject());
      return identity(caller, role.orElseThrow(() -> Refusal.notFound("project"))::holds);
    }
    return identity(caller, caller::holds);
  }

  private static Identity identity(Caller caller, Predicate<Scope> holds) {
    return new Identity(
        caller.toString().split(":", 2)[0],
        nameOf(caller),
        caller.onlyProject().map(ProjectId::value).orElse(null),
        caller.coversAll(),
        Stream.of(Scope.values()).filter(holds).toList());
  }

  private static @Nullable String nameOf(Caller caller) {
    if (caller instanceof Caller.Developer developer) {
      return developer.subject().value();
    }
    if (caller instanceof Caller.PortalUser user) {
      return user.subject().value();
    }
    return caller instanceof Caller.ApiKeyCaller holder ? holder.key().name() : null;
  }
}
