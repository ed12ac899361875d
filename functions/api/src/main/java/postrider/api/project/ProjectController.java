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
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.validation.constraints.Size;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import postrider.api.access.Access;
import postrider.api.access.Caller;
import postrider.api.http.JsonOf;
import postrider.api.http.Page;
import postrider.api.http.Paging;
import postrider.api.idempotency.Creations;
import postrider.api.idempotency.IdempotencyKey;
import postrider.core.Text;
import postrider.core.id.ProjectId;
import postrider.core.json.Json;
import postrider.core.project.EmailAddress;
import postrider.core.project.Metadata;
import postrider.core.project.OtherNames;
import postrider.core.project.Profile;
import postrider.core.project.Project;
import postrider.runtime.json.PatchField;
import postrider.service.project.Projects;
import postrider.store.project.ProjectStore;

@Controller("/projects")
@Tag(name = "Projects")
record ProjectController(Projects projects, ProjectStore store, Creations creations) {
  /**
   * @param id your own id for the tenant; one is generated if there is none
   * @param metadata up to 4 KiB of your own strings, which all who read the project can see
   * @param alertEmail gets a mail when an endpoint becomes failing or healthy
   */
  record NewProject(
      @Schema(type = "string", pattern = ProjectId.PATTERN) Optional<ProjectId> id,
      @Size(min = 1, max = 256) String name,
      Optional<Map<String, String>> metadata,
      @Nullable EmailAddress alertEmail) {}

  /** An absent field keeps its value, and null removes it. The name cannot be null. */
  record ProjectChange(
      @Size(min = 1, max = 256) PatchField<String> name,
      PatchField<Map<String, String>> metadata,
      PatchField<EmailAddress> alertEmail) {
    Profile onto(Profile now) {
      return new Profile(
          name.map(Text::name).required("name", Optional.of(now.name())),
          metadata.map(Metadata::checked).apply(now.metadata(), Metadata.NONE),
          alertEmail.apply(now.alertEmail()));
    }
  }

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
  JsonOf<View> createProject(
      Access.Provisioner access,
      @Header(IdempotencyKey.HEADER) Optional<String> key,
      @Body NewProject body) {
    String name = Text.name(body.name());
    Metadata metadata = Metadata.checked(body.metadata().orElse(Map.of()));
    var profile = new Profile(name, metadata, body.alertEmail());
    Json request =
        Json.object()
            .put("id", body.id().orElse(null))
            .put("name", name)
            .putUnlessNull("metadata", metadata.json())
            .putUnlessNull(
                "alertEmail", body.alertEmail() == null ? null : body.alertEmail().value());
    return creations.once(
        IdempotencyKey.of(access, key, "project", request),
        commit -> projects.create(body.id(), profile, OtherNames.NONE, commit),
        "project.create",
        Project::id,
        View::of);
  }

  /**
   * Lists the projects that the caller may see.
   *
   * @param q any part of a name or an id, in any letter case
   */
  @Get
  Page<View> listProjects(
      Access.Browser access,
      @QueryValue @Size(min = 1, max = 256) Optional<String> q,
      @RequestBean Paging paging) {
    Optional<String> text = q.map(String::strip);
    Caller caller = access.caller();
    if (caller instanceof Caller.Developer developer) {
      return Page.of(store.listOf(developer.subject(), text, paging.request()), View::of);
    }
    if (caller.coversAll()) {
      return Page.of(store.list(text, paging.request()), View::of);
    }
    Stream<Project> own = caller.onlyProject().flatMap(store::find).stream();
    Stream<Project> found = own.filter(project -> text.map(project::isFoundBy).orElse(true));
    return new Page<>(found.map(View::of).toList(), null);
  }

  /** Changes a project. */
  @Patch("/{projectId}")
  View changeProject(Access.Owner access, @Body ProjectChange body) {
    Project before = access.project();
    Profile next = body.onto(before.profile());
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
    projects.erase(access.projectId());
    access.auditLog().changed("project.erase", access.projectId());
  }
}
