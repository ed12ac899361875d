package postrider.api.project;

import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Body;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Delete;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.Header;
import io.micronaut.http.annotation.Patch;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.annotation.QueryValue;
import io.micronaut.http.annotation.RequestBean;
import io.micronaut.http.annotation.Status;
import io.micronaut.serde.annotation.Serdeable;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import postrider.api.access.Access;
import postrider.api.access.Caller;
import postrider.api.http.Page;
import postrider.api.http.Paging;
import postrider.api.http.Routes;
import postrider.api.http.Views;
import postrider.api.idempotency.IdempotencyKey;
import postrider.core.Text;
import postrider.core.id.ProjectId;
import postrider.core.json.Json;
import postrider.core.project.EmailAddress;
import postrider.core.project.Metadata;
import postrider.core.project.OtherNames;
import postrider.core.project.Profile;
import postrider.core.project.Project;
import postrider.runtime.json.Fields;
import postrider.service.Idempotency;
import postrider.service.project.Projects;
import postrider.store.project.ProjectStore;

@Controller("/projects")
@Routes
@Tag(name = "Projects")
record ProjectController(
    Projects projects, ProjectStore store, Idempotency idempotency, Views views) {
  /**
   * @param id your own id for the tenant; one is generated if there is none
   * @param metadata up to 4 KiB of your own strings, which all who read the project can see
   * @param alertEmail gets a mail when an endpoint becomes failing or healthy
   */
  record NewProject(
      @Schema(pattern = ProjectId.PATTERN) @Nullable String id,
      @Schema(minLength = 1, maxLength = 256) String name,
      @Nullable Map<String, String> metadata,
      @Nullable String alertEmail) {}

  /** An absent field keeps its value, and null removes it. The name cannot be null. */
  record ProjectChange(
      @Schema(minLength = 1, maxLength = 256) @Nullable String name,
      @Nullable Map<String, String> metadata,
      @Nullable String alertEmail) {}

  @Serdeable.Serializable
  @Schema(name = "Project")
  record View(
      String id,
      String name,
      Map<String, String> metadata,
      @Nullable String alertEmail,
      Instant createdAt) {
    static View of(Project project) {
      Profile profile = project.profile();
      return new View(
          project.id().value(),
          profile.name(),
          profile.metadata().values(),
          profile.alertEmail() == null ? null : profile.alertEmail().value(),
          project.createdAt());
    }
  }

  /** Creates a project. */
  @Post
  @Status(HttpStatus.CREATED)
  @ApiResponse(
      responseCode = "201",
      content = @Content(schema = @Schema(implementation = View.class)))
  String createProject(
      Access.Provisioner access,
      @Header(IdempotencyKey.HEADER) @Schema(pattern = IdempotencyKey.PATTERN) Optional<String> key,
      @Body @Schema(implementation = NewProject.class) Fields body) {
    Profile profile =
        changed(
            new Profile(
                body.only("id", "name", "metadata", "alertEmail").text("name"),
                Metadata.NONE,
                null),
            body);
    Optional<ProjectId> id = body.optionalText("id").map(ProjectId::new);
    Json request =
        Json.object()
            .put("id", id.orElse(null))
            .put("name", profile.name())
            .putUnlessNull("metadata", profile.metadata().json())
            .putUnlessNull(
                "alertEmail", profile.alertEmail() == null ? null : profile.alertEmail().value());
    return idempotency.<Project>once(
        key.map(text -> IdempotencyKey.call(text, access, "project", request.toString())),
        project -> views.json(View.of(project)),
        commit -> {
          Project project = projects.create(id, profile, OtherNames.NONE, commit);
          return access.auditLog().in(project.id()).of("project.create", project, Project::id);
        });
  }

  /**
   * Lists the projects that the caller may see.
   *
   * @param q any part of a name or an id, in any letter case
   */
  @Get
  Page<View> listProjects(
      Access.Browser access,
      @QueryValue @Schema(minLength = 1, maxLength = 256) Optional<String> q,
      @RequestBean Paging paging) {
    Optional<String> text = q.map(given -> Text.sized("q", given, 256).strip());
    Caller caller = access.caller();
    if (caller instanceof Caller.Developer developer) {
      return Page.of(store.listOf(developer.subject(), text, paging.request()), View::of);
    }
    return caller.coversAll()
        ? Page.of(store.list(text, paging.request()), View::of)
        : new Page<>(
            caller
                .onlyProject()
                .flatMap(store::find)
                .filter(project -> text.map(project::isFoundBy).orElse(true))
                .map(View::of)
                .stream()
                .toList(),
            null);
  }

  /** Changes a project. */
  @Patch("/{projectId}")
  View changeProject(
      Access.Owner access, @Body @Schema(implementation = ProjectChange.class) Fields body) {
    Project before = access.project();
    Profile next = changed(before.profile(), body.only("name", "metadata", "alertEmail"));
    store.change(before, next);
    access.auditLog().changed("project.change", before.id());
    return View.of(before.with(next, before.names()));
  }

  /** Gives a project. */
  @Get("/{projectId}")
  View getProject(Access.Reader access) {
    return View.of(access.project());
  }

  /**
   * Erases a project. Access and sending stop within 5 s. Its id is free once all its rows are
   * gone.
   */
  @Delete("/{projectId}")
  @Status(HttpStatus.ACCEPTED)
  void eraseProject(Access.Eraser access) {
    projects.erase(access.project().id());
    access.auditLog().changed("project.erase", access.project().id());
  }

  private static Profile changed(Profile current, Fields body) {
    return new Profile(
        body.has("name") ? Text.name(body.text("name")) : current.name(),
        body.has("metadata") ? body.metadata("metadata").orElse(Metadata.NONE) : current.metadata(),
        body.has("alertEmail")
            ? body.optionalText("alertEmail")
                .map(text -> EmailAddress.of("alertEmail", text))
                .orElse(null)
            : current.alertEmail());
  }
}
