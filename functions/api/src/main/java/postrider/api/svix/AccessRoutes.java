package postrider.api.svix;

import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.annotation.Status;
import io.swagger.v3.oas.annotations.Hidden;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import postrider.api.access.Access;
import postrider.api.access.Logouts;
import postrider.api.access.Tokens;
import postrider.api.http.Call;
import postrider.core.Refusal;
import postrider.core.json.Json;
import postrider.core.project.Project;
import postrider.core.project.Role;
import postrider.core.project.Scope;
import postrider.core.project.Subject;
import postrider.runtime.json.Fields;

@Controller(Call.SVIX)
@Hidden
record AccessRoutes(Applications applications, Tokens tokens, Logouts logouts, Clock clock) {
  private static final long WEEK_SECONDS = Duration.ofDays(7).toSeconds();
  private static final String VIEW = "ViewBase";
  private static final List<String> EDIT =
      List.of(
          VIEW, "ViewEndpointSecret", "ManageEndpointSecret", "CreateAttempts", "ManageEndpoint");

  @Get(uris = {"/health", "/health/ping"})
  @Status(HttpStatus.NO_CONTENT)
  void health(Access.Anyone access) {}

  /** The second path is what early clients call. */
  @Post(uris = {"/auth/app-portal-access/{appId}", "/auth/dashboard-access/{appId}"})
  String portalAccess(Access.Known access, String appId, SvixCall call) {
    Project project = applications.namedOrInline(Scope.PROVISION, access, appId, call);
    Fields body = call.body();
    // It is only a name for the audit log.
    String session = body.optionalText("sessionId").orElse("");
    var subject = new Subject(session.matches("[^/]{1,255}") ? session : "app-portal");
    Instant end =
        access
            .auditLog()
            .who()
            .capExpiry(
                clock
                    .instant()
                    .plusSeconds(body.integer("expiry", 60, WEEK_SECONDS).orElse(WEEK_SECONDS)));
    String token =
        tokens.mintLink(access.auditLog().who(), subject, project, role(body), end, true);
    access.auditLog().in(project.id()).changed("portalLink.create", subject);
    return Json.object()
        .put("url", tokens.consoleUrl(call.call().header("Host").orElse(""), token))
        .put("token", token)
        .toString();
  }

  @Post("/auth/logout")
  @Status(HttpStatus.NO_CONTENT)
  void logout(Access.Known access) {
    logouts.logOut(access);
  }

  /** Chooses a role that allows no more than the capabilities that were asked for. */
  private static Role role(Fields body) {
    List<String> asked = body.texts("capabilities", 20).orElse(EDIT);
    if (body.flag("readOnly").orElse(false) || asked.equals(List.of(VIEW))) {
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
