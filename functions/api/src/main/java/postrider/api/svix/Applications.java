package postrider.api.svix;

import static java.util.Objects.requireNonNullElse;

import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.function.Supplier;
import postrider.api.access.Access;
import postrider.api.access.AuditLog;
import postrider.api.access.Authorizer;
import postrider.api.idempotency.IdempotencyKey;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.Unavailable;
import postrider.core.id.ProjectId;
import postrider.core.json.Json;
import postrider.core.project.Metadata;
import postrider.core.project.OtherNames;
import postrider.core.project.Profile;
import postrider.core.project.Project;
import postrider.core.project.Scope;
import postrider.runtime.json.Fields;
import postrider.service.Idempotency;
import postrider.service.project.Projects;
import postrider.store.project.ProjectNames;
import postrider.store.project.ProjectStore;

/** Projects as Svix's applications. */
@Singleton
record Applications(
    Authorizer authorizer,
    Projects projects,
    ProjectNames names,
    ProjectStore store,
    Idempotency idempotency) {
  /** A project, and whether this call has made it. */
  record Upserted(Project project, boolean created) {}

  static Json view(Project project) {
    String id = project.id().value();
    String uid = uidOf(project);
    return Json.object()
        .put("id", requireNonNullElse(project.names().formerId(), id))
        .put("uid", uid.isEmpty() ? null : uid)
        .put("name", project.profile().name())
        .put("metadata", Json.of(project.profile().metadata().values()))
        .put("throttleRate", null)
        .put("createdAt", project.createdAt())
        .put("updatedAt", project.createdAt());
  }

  /**
   * Finds the project in the path, or else creates the one that the body's {@code application}
   * describes.
   */
  Project namedOrInline(Scope scope, Access.Known access, String name, SvixCall call) {
    return authorizer
        .find(scope, access, name)
        .map(
            found ->
                call.body()
                        .object("application")
                        .flatMap(inline -> inline.optionalText("uid"))
                        .filter(name::equals)
                        .isPresent()
                    ? requireCurrentUid(found, name)
                    : found)
        .orElseGet(
            () -> {
              Fields inline =
                  call.body()
                      .object("application")
                      .orElseThrow(() -> access.auditLog().refused(Refusal.notFound("project")));
              Access.Provisioner provisioner = authorizer.toCreate(access);
              if (!inline.optionalText("uid").equals(Optional.of(name))) {
                throw Refusal.field("application.uid", "must be the same as in the path.");
              }
              return existingOrNew(provisioner, inline, uid(inline), Optional.empty()).project();
            });
  }

  /** Finds or creates the project. Calls that race to create it all get the same one. */
  Upserted existingOrNew(
      Access.Provisioner access, Fields body, Optional<ProjectId> uid, Optional<String> key) {
    Supplier<Optional<Upserted>> existing =
        () ->
            uid.flatMap(names::find)
                .map(found -> new Upserted(requireCurrentUid(found, uid.get().value()), false));
    try {
      return existing.get().orElseGet(() -> new Upserted(create(access, body, uid, key), true));
    } catch (Refusal | Unavailable e) {
      return existing.get().orElseThrow(() -> e);
    }
  }

  Project create(
      Access.Provisioner access, Fields body, Optional<ProjectId> uid, Optional<String> key) {
    var profile =
        new Profile(
            Text.name(body.text("name")), body.metadata("metadata").orElse(Metadata.NONE), null);
    Optional<ProjectId> former = formerId(body);
    Optional<ProjectId> id = uid.or(() -> former);
    var others =
        new OtherNames(
            uid.isEmpty() && former.isPresent() ? "" : null,
            former.filter(name -> !id.equals(former)).map(ProjectId::value).orElse(null));
    String reply =
        idempotency.<Project>once(
            key.map(text -> IdempotencyKey.call(text, access, "svix project", "")),
            project -> Json.object().put("id", project.id()).toString(),
            commit -> {
              Project project = projects.create(id, profile, others, commit);
              return access.auditLog().in(project.id()).of("project.create", project, Project::id);
            });
    return store
        .find(new ProjectId(Fields.of(reply).text("id")))
        .orElseThrow(() -> Refusal.notFound("project"));
  }

  /** With {@code replace}, as for a PUT, metadata that is left out is removed. */
  Project change(Project before, Fields body, boolean replace, AuditLog auditLog) {
    Profile now = before.profile();
    var profile =
        new Profile(
            replace || body.has("name") ? Text.name(body.text("name")) : now.name(),
            replace || body.has("metadata")
                ? body.metadata("metadata").orElse(Metadata.NONE)
                : now.metadata(),
            now.alertEmail());
    var others =
        new OtherNames(
            body.has("uid") ? uid(body).map(ProjectId::value).orElse("") : before.names().uid(),
            formerId(body).map(ProjectId::value).orElse(before.names().formerId()));
    if (!others.besides(before.id()).stream()
        .allMatch(before.names().besides(before.id())::contains)) {
      // A new name is then unavailable to every other project, so adding one needs a provisioner.
      var unused = authorizer.provisioner(auditLog);
    }
    projects.rename(before, others);
    store.change(before, profile);
    auditLog.in(before.id()).changed("project.change", before.id());
    return before.with(profile, others);
  }

  /** Returns an empty string if the project has no uid. */
  private static String uidOf(Project project) {
    return requireNonNullElse(
        project.names().uid(), project.id().isGenerated() ? "" : project.id().value());
  }

  /** Svix frees a uid that is changed, so whoever asks for it now may mean another tenant. */
  private static Project requireCurrentUid(Project found, String uid) {
    if (!uidOf(found).equals(uid)) {
      throw Refusal.conflict(
          "project_id_taken",
          "That 'uid' is the id of an application which has another uid now. Choose a new one.");
    }
    return found;
  }

  static Optional<ProjectId> uid(Fields body) {
    return body.optionalText("uid").map(text -> ProjectId.of("uid", text));
  }

  private static Optional<ProjectId> formerId(Fields body) {
    return body.optionalText("importedId").map(text -> ProjectId.of("importedId", text));
  }
}
