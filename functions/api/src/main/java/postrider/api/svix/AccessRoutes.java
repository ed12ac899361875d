package postrider.api.svix;

import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.annotation.Status;
import io.swagger.v3.oas.annotations.Hidden;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.Size;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import postrider.api.access.Access;
import postrider.api.access.Credentials;
import postrider.api.access.Tokens;
import postrider.api.http.Call;
import postrider.core.Refusal;
import postrider.core.json.Json;
import postrider.core.project.Project;
import postrider.core.project.Role;
import postrider.core.project.Scope;
import postrider.core.project.Subject;

@Controller(Call.SVIX)
@Hidden
record AccessRoutes(
    Applications applications, Tokens tokens, Credentials credentials, Clock clock) {
  private static final long WEEK_SECONDS = 604_800;
  private static final String VIEW = "ViewBase";
  private static final List<String> EDIT =
      List.of(
          VIEW, "ViewEndpointSecret", "ManageEndpointSecret", "CreateAttempts", "ManageEndpoint");

  private record PortalAccess(
      Optional<String> sessionId,
      @Min(60) @Max(WEEK_SECONDS) Optional<Long> expiry,
      @Size(max = 20) Optional<List<String>> capabilities,
      boolean readOnly) {}

  @Get(uris = {"/health", "/health/ping"})
  @Status(HttpStatus.NO_CONTENT)
  void health(Access.Anyone access) {}

  /** The second path is what early clients call. */
  @Post(uris = {"/auth/app-portal-access/{appId}", "/auth/dashboard-access/{appId}"})
  String portalAccess(Access.Known access, String appId, SvixCall call) {
    Project project = applications.namedOrInline(Scope.PROVISION, access, appId, call);
    PortalAccess body = call.body(PortalAccess.class);
    // It is only a name for the audit log.
    String session = body.sessionId().orElse("");
    var subject = new Subject(session.matches("[^/]{1,255}") ? session : "app-portal");
    Instant end =
        access.who().capExpiry(clock.instant().plusSeconds(body.expiry().orElse(WEEK_SECONDS)));
    String token = tokens.mintLink(access.who(), subject, project, role(body), end, true);
    access.auditLog().in(project.id()).changed("portalLink.create", subject);
    return Json.object()
        .put("url", tokens.consoleUrl(call.host().orElse(""), token))
        .put("token", token)
        .toString();
  }

  @Post("/auth/logout")
  @Status(HttpStatus.NO_CONTENT)
  void logout(Access.Known access) {
    credentials.logOut(access);
  }

  /** Chooses a role that allows no more than the capabilities that were asked for. */
  private static Role role(PortalAccess body) {
    List<String> asked = body.capabilities().orElse(EDIT);
    if (body.readOnly() || asked.equals(List.of(VIEW))) {
      return Role.VIEWER;
    }
    if (!asked.containsAll(EDIT)) {
      throw Refusal.field(
          "capabilities",
          "must be " + VIEW + " alone, or hold all of " + String.join(", ", EDIT) + ".");
    }
    return Role.EDITOR;
  }
}
