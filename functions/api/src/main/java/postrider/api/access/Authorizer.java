package postrider.api.access;

import io.micronaut.web.router.RouteMatch;
import io.micronaut.web.router.UriRouteMatch;
import jakarta.inject.Singleton;
import java.util.Optional;
import postrider.api.http.Call;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.project.Project;
import postrider.core.project.ProjectId;
import postrider.core.project.Role;
import postrider.core.project.Scope;
import postrider.store.project.MemberStore;
import postrider.store.project.ProjectNames;
import postrider.store.project.ProjectStore;

/**
 * Decides every call's access: first the credential (401), then its kind (403), then the project
 * (404).
 */
@Singleton
public record Authorizer(
    Credentials credentials, ProjectStore projects, ProjectNames names, MemberStore members) {

  /** Gives access of the kind that the route asks for, or refuses. */
  public Access admit(Class<?> kind, Call call, RouteMatch<?> match) {
    if (kind == Access.Anyone.class) {
      return new Access.Anyone();
    }
    UriRouteMatch<?, ?> route = (UriRouteMatch<?, ?>) match;
    ProjectId project =
        Optional.ofNullable((String) route.getVariableValues().get("projectId"))
            .flatMap(ProjectId::parse)
            .orElse(null);
    var anonymous =
        new AuditLog(
            null,
            route.getHttpMethod() + " " + route.getRouteInfo().getUriMatchTemplate(),
            project,
            call.sourceAddress());
    Caller caller = identify(call, anonymous);
    AuditLog audit = anonymous.by(caller);
    if (route.getVariableValues().get("appId") instanceof String name
        && Access.InProject.class.isAssignableFrom(kind)) {
      audit = audit.in(named(name).map(Project::id).orElse(null));
    }

    if (kind == Access.Puller.class) {
      return new Access.Puller(
          caller instanceof Caller.Puller token
              ? ownProject(token, audit)
              : within(Scope.MANAGE, audit),
          audit);
    }
    require(
        !(caller instanceof Caller.Puller),
        "another credential: a pull token can only pull and acknowledge",
        audit);
    if (kind == Access.Publisher.class) {
      return new Access.Publisher(within(Scope.PUBLISH, audit), audit);
    }
    if (kind == Access.Reader.class) {
      return new Access.Reader(within(Scope.READ, audit), audit);
    }
    if (kind == Access.Manager.class) {
      return new Access.Manager(within(Scope.MANAGE, audit), audit);
    }
    if (kind == Access.Owner.class) {
      return new Access.Owner(within(Scope.PROVISION, audit), audit);
    }
    if (kind == Access.Eraser.class) {
      return new Access.Eraser(within(Scope.ERASE, audit), audit);
    }
    if (kind == Access.Known.class) {
      return new Access.Known(audit);
    }
    if (kind == Access.Browser.class) {
      require(caller.holds(Scope.READ), needs(Scope.READ), audit);
      return new Access.Browser(caller);
    }
    if (kind == Access.AllProjectsReader.class) {
      requireEverywhere(Scope.READ, audit);
      return new Access.AllProjectsReader();
    }
    if (kind == Access.Provisioner.class) {
      return provisioner(audit);
    }
    require(caller instanceof Caller.Administrator, "the admin key", audit);
    return new Access.Admin(audit);
  }

  /** For a route that may create its project. Empty if there is none that the caller may see. */
  public Optional<Project> find(Scope scope, Access.Known access, String name) {
    AuditLog audit = access.audit();
    require(audit.who().holds(scope), needs(scope), audit);
    return named(name).filter(project -> reaches(project.id(), scope, audit));
  }

  /** To a caller who cannot see all projects, one that they cannot see is merely not found. */
  public Access.Provisioner toCreate(Access.Known access) {
    if (!access.audit().who().coversAll()) {
      throw access.audit().refused(Refusal.notFound("project"));
    }
    return provisioner(access.audit());
  }

  public Access.Provisioner provisioner(AuditLog audit) {
    requireEverywhere(Scope.PROVISION, audit);
    return new Access.Provisioner(audit);
  }

  private Project ownProject(Caller.Puller token, AuditLog audit) {
    return Optional.of(token.project())
        .filter(own -> own.equals(audit.project()))
        .flatMap(projects::find)
        .orElseThrow(() -> audit.refused(Refusal.notFound("project")));
  }

  private Optional<Project> named(String name) {
    return ProjectId.parse(name).flatMap(names::find);
  }

  private Caller identify(Call call, AuditLog audit) {
    try {
      return credentials.identify(call.header("Authorization").orElse(""));
    } catch (Refusal refusal) {
      throw refusal.kind() == Refusal.Kind.UNAUTHORIZED ? audit.refused(refusal) : refusal;
    }
  }

  private static void requireEverywhere(Scope scope, AuditLog audit) {
    require(
        audit.who().holds(scope) && audit.who().coversAll(),
        keyWith(scope) + " in all projects",
        audit);
  }

  private static String needs(Scope scope) {
    String person =
        Role.VIEWER.holds(scope)
            ? "a developer token, a portal link, "
            : Role.EDITOR.holds(scope) ? "the role 'editor', " : "";
    return person + keyWith(scope);
  }

  private static String keyWith(Scope scope) {
    return "the admin key, or an API key with the scope '" + Text.code(scope) + "'";
  }

  private static void require(boolean rightKind, String needed, AuditLog audit) {
    if (!rightKind) {
      throw audit.refused(
          new Refusal(Refusal.Kind.FORBIDDEN, "forbidden", "This call needs " + needed + "."));
    }
  }

  /**
   * Asks about the caller first, so that not even the timing tells an outsider whether the project
   * exists.
   */
  private Project within(Scope scope, AuditLog audit) {
    ProjectId project = audit.project();
    require(audit.who().holds(scope), needs(scope), audit);
    if (project == null || !reaches(project, scope, audit)) {
      throw audit.refused(Refusal.notFound("project"));
    }
    return projects.find(project).orElseThrow(() -> Refusal.notFound("project"));
  }

  private boolean reaches(ProjectId project, Scope scope, AuditLog audit) {
    Caller caller = audit.who();
    if (caller instanceof Caller.Developer developer) {
      Optional<Role> role = members.roleOf(project, developer.subject());
      role.ifPresent(own -> require(own.holds(scope), needs(scope), audit));
      return role.isPresent();
    }
    return caller.coversAll() || caller.onlyProject().equals(Optional.of(project));
  }
}
