package postrider.api.svix;

import io.micronaut.http.HttpResponse;
import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Delete;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.Patch;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.annotation.Put;
import io.micronaut.http.annotation.Status;
import io.swagger.v3.oas.annotations.Hidden;
import java.util.Optional;
import postrider.api.access.Access;
import postrider.api.access.Authorizer;
import postrider.api.http.Call;
import postrider.api.idempotency.IdempotencyKey;
import postrider.api.svix.Applications.Body;
import postrider.core.id.ProjectId;
import postrider.core.project.Project;
import postrider.core.project.Scope;
import postrider.service.project.Projects;
import postrider.store.project.ProjectStore;

@Controller(Call.SVIX + "/app")
@Hidden
record ApplicationRoutes(
    Applications applications, Authorizer authorizer, Projects projects, ProjectStore store) {
  @Get
  String list(Access.AllProjectsReader access, SvixCall call) {
    call.refuse(
        "exclude_apps_with_no_endpoints",
        "exclude_apps_with_disabled_endpoints",
        "exclude_apps_with_svix_play_endpoints");
    SvixPaging paging = SvixPaging.ordered(call, "ascending");
    return paging.reply(
        store.list(Optional.empty(), paging.request()),
        ProjectStore::positionOf,
        project -> Optional.of(Applications.view(project)));
  }

  @Post
  HttpResponse<String> create(Access.Provisioner access, SvixCall call) {
    Body body = call.body(Body.class);
    IdempotencyKey key = call.once(access, "project");
    if (!call.flag("get_if_exists", false)) {
      return reply(true, applications.create(body, body.uid().value(), key));
    }
    Applications.Upserted result = applications.existingOrNew(body, key);
    return reply(result.created(), result.project());
  }

  @Get("/{appId}")
  String get(Access.Reader access) {
    return Applications.view(access.project()).toString();
  }

  @Put("/{appId}")
  HttpResponse<String> put(Access.Known access, String appId, SvixCall call) {
    Optional<Project> found = authorizer.find(Scope.PROVISION, access, appId);
    if (found.isPresent()) {
      return reply(
          false, applications.change(found.get(), call.body(Body.class), true, access.auditLog()));
    }
    IdempotencyKey key = SvixCall.always(authorizer.toCreate(access));
    Body body = call.body(Body.class);
    return reply(
        true, applications.create(body, body.uid().value().or(() -> ProjectId.parse(appId)), key));
  }

  @Patch("/{appId}")
  String patch(Access.Owner access, SvixCall call) {
    return Applications.view(
            applications.change(access.project(), call.body(Body.class), false, access.auditLog()))
        .toString();
  }

  @Delete("/{appId}")
  @Status(HttpStatus.NO_CONTENT)
  void delete(Access.Eraser access) {
    projects.erase(access.projectId());
    access.auditLog().changed("project.erase", access.projectId());
  }

  private static HttpResponse<String> reply(boolean created, Project project) {
    return SvixCall.reply(created, Applications.view(project));
  }
}
