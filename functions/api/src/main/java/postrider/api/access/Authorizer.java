package postrider.api.access;

import io.micronaut.web.router.RouteMatch;
import io.micronaut.web.router.UriRouteMatch;
import jakarta.inject.Singleton;
import java.util.Optional;
import postrider.api.http.Call;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.id.ProjectId;
import postrider.core.project.Project;
import postrider.core.project.Role;
import postrider.core.project.Scope;
import postrider.store.project.MemberStore;
import postrider.store.project.ProjectNames;
import postrider.store.project.ProjectStore;

/** Checks each call's credential (401), then its kind (403), and then the project (404). */
@Singleton
public record Authorizer(
    Credentials credentials, ProjectStore projects, ProjectNames names, MemberStore members) {

  /** Gives access of the kind that the route asks for, or refuses. */
  public Access admit(Class<?> kind, Call call, RouteMatch<?> match) {
    if (kind == Access.Anyone.class) {
      return new Access.Anyone();
    }
    UriRouteMatch<?, ?> route = (UriRouteMatch<?, ?>) match;
    String id = (String) route.getVariableValues().getOrDefault("projectId", "");
    String template = route.getHttpMethod() + " " + route.getRouteInfo().getUriMatchTemplate();
    var anonymous =
        new AuditLog(null, template, ProjectId.parse(id).orElse(null), call.sourceAddress());
    Caller caller = identify(call, anonymous);
    AuditLog auditLog = anonymous.by(caller);
    if (route.getVariableValues().get("appId") instanceof String name
        && Access.InProject.class.isAssignableFrom(kind)) {
      auditLog = auditLog.in(named(name).map(Project::id).orElse(null));
    }

    if (caller instanceof Caller.Puller token) {
      String other = "another credential: a pull token can only pull and acknowledge";
      require(kind == Access.Puller.class, other, auditLog);
      return new Access.Puller(ownProject(token, auditLog), auditLog);
    }
    if (kind == Access.Puller.class) {
      return new Access.Puller(requireProject(Scope.MANAGE, auditLog), auditLog);
    }
    if (kind == Access.Publisher.class) {
      return new Access.Publisher(requireProject(Scope.PUBLISH, auditLog), auditLog);
    }
    if (kind == Access.Reader.class) {
      return new Access.Reader(requireProject(Scope.READ, auditLog), auditLog);
    }
    if (kind == Access.Manager.class) {
      return new Access.Manager(requireProject(Scope.MANAGE, auditLog), auditLog);
    }
    if (kind == Access.Owner.class) {
      return new Access.Owner(requireProject(Scope.PROVISION, auditLog), auditLog);
    }
    if (kind == Access.Eraser.class) {
      return new Access.Eraser(requireProject(Scope.ERASE, auditLog), auditLog);
    }
    if (kind == Access.Known.class) {
      return new Access.Known(auditLog);
    }
    if (kind == Access.Browser.class) {
      require(caller.holds(Scope.READ), needs(Scope.READ), auditLog);
      return new Access.Browser(caller);
    }
    if (kind == Access.AllProjectsReader.class) {
      requireEverywhere(Scope.READ, auditLog);
      return new Access.AllProjectsReader();
    }
    if (kind == Access.Provisioner.class) {
      return provisioner(auditLog);
    }
    require(caller instanceof Caller.Administrator, "the admin key", auditLog);
    return new Access.Admin(auditLog);
  }

  /**
   * Finds the project for a route that may create it. Returns empty if the caller can see no such
   * project.
   */
  public Optional<Project> find(Scope scope, Access.Known access, String name) {
    AuditLog auditLog = access.auditLog();
    require(auditLog.who().holds(scope), needs(scope), auditLog);
    return named(name).filter(project -> canAccess(project.id(), scope, auditLog));
  }

  /**
   * Checks that the caller may create projects. One who cannot see all projects gets 404, which
   * hides whether the project exists.
   */
  public Access.Provisioner toCreate(Access.Known access) {
    if (!access.who().coversAll()) {
      throw access.auditLog().refused(Refusal.notFound("project"));
    }
    return provisioner(access.auditLog());
  }

  public Access.Provisioner provisioner(AuditLog auditLog) {
    requireEverywhere(Scope.PROVISION, auditLog);
    return new Access.Provisioner(auditLog);
  }

  private Project ownProject(Caller.Puller token, AuditLog auditLog) {
    return Optional.of(token.project())
        .filter(own -> own.equals(auditLog.project()))
        .flatMap(projects::find)
        .orElseThrow(() -> auditLog.refused(Refusal.notFound("project")));
  }

  private Optional<Project> named(String name) {
    return ProjectId.parse(name).flatMap(names::find);
  }

  private Caller identify(Call call, AuditLog auditLog) {
    try {
      return credentials.identify(call.header("Authorization").orElse(""));
    } catch (Refusal refusal) {
      throw refusal.kind() == Refusal.Kind.UNAUTHORIZED ? auditLog.refused(refusal) : refusal;
    }
  }

  private static void requireEverywhere(Scope scope, AuditLog auditLog) {
    Caller who = auditLog.who();
    require(who.holds(scope) && who.coversAll(), keyWith(scope) + " in all projects", auditLog);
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

  private static void require(boolean rightKind, String needed, AuditLog auditLog) {
    if (!rightKind) {
      throw auditLog.refused(Refusal.forbidden("This call needs " + needed + "."));
    }
  }

  /** Checks the caller first, so that not even timing tells an outsider that a project exists. */
  private Project requireProject(Scope scope, AuditLog auditLog) {
    ProjectId project = auditLog.project();
    require(auditLog.who().holds(scope), needs(scope), auditLog);
    if (project == null || !canAccess(project, scope, auditLog)) {
      throw auditLog.refused(Refusal.notFound("project"));
    }
    return projects.find(project).orElseThrow(() -> Refusal.notFound("project"));
  }

  private boolean canAccess(ProjectId project, Scope scope, AuditLog auditLog) {
    Caller caller = auditLog.who();
    if (caller instanceof Caller.Developer developer) {
      Optional<Role> role = members.roleOf(project, developer.subject());
      role.ifPresent(own -> require(own.holds(scope), needs(scope), auditLog));
      return role.isPresent();
    }
    return caller.coversAll() || caller.onlyProject().equals(Optional.of(project));
  }
}
