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
import postrider.core.id.ProjectId;
import postrider.core.project.Project;
import postrider.core.project.Scope;
import postrider.runtime.json.Fields;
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
    Fields body = call.body();
    return reply(
        call.flag("get_if_exists", false)
            ? applications.existingOrNew(access, body, Applications.uid(body), call.key())
            : new Applications.Upserted(
                applications.create(access, body, Applications.uid(body), call.key()), true));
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
          new Applications.Upserted(
              applications.change(found.get(), call.body(), true, access.auditLog()), false));
    }
    Access.Provisioner provisioner = authorizer.toCreate(access);
    Fields body = call.body();
    Optional<ProjectId> uid = Applications.uid(body).or(() -> ProjectId.parse(appId));
    return reply(
        new Applications.Upserted(
            applications.create(provisioner, body, uid, Optional.empty()), true));
  }

  @Patch("/{appId}")
  String patch(Access.Owner access, SvixCall call) {
    return Applications.view(
            applications.change(access.project(), call.body(), false, access.auditLog()))
        .toString();
  }

  @Delete("/{appId}")
  @Status(HttpStatus.NO_CONTENT)
  void delete(Access.Eraser access) {
    projects.erase(access.projectId());
    access.auditLog().changed("project.erase", access.projectId());
  }

  private static HttpResponse<String> reply(Applications.Upserted result) {
    return SvixCall.reply(result.created(), Applications.view(result.project()));
  }
}
