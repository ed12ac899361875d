package postrider.api.svix;

import static java.util.Objects.requireNonNullElse;

import jakarta.inject.Singleton;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import postrider.api.access.Access;
import postrider.api.access.AuditLog;
import postrider.api.access.Authorizer;
import postrider.api.idempotency.Creations;
import postrider.api.idempotency.IdempotencyKey;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.Unavailable;
import postrider.core.id.ProjectId;
import postrider.core.json.Json;
import postrider.core.project.EmailAddress;
import postrider.core.project.Metadata;
import postrider.core.project.OtherNames;
import postrider.core.project.Profile;
import postrider.core.project.Project;
import postrider.core.project.Scope;
import postrider.runtime.json.Fields;
import postrider.runtime.json.PatchField;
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
    Creations creations) {
  /** An application as it is given. Only the import sends {@code importedId}. */
  record Body(
      PatchField<String> name,
      PatchField<ProjectId> uid,
      PatchField<Map<String, String>> metadata,
      Optional<ProjectId> importedId) {
    /** What is left out stays as it is in {@code now}, if there is one. */
    Profile profile(Optional<Profile> now, @Nullable EmailAddress alertEmail) {
      return new Profile(
          name.map(Text::name).required("name", now.map(Profile::name)),
          metadata
              .map(Metadata::checked)
              .apply(now.map(Profile::metadata).orElse(Metadata.NONE), Metadata.NONE),
          alertEmail);
    }
  }

  /** The application is bound only if it has to be created. */
  private record Inline(Optional<Fields> application) {}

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

  /** Finds the project in the path, or creates it from the body's {@code application}. */
  Project namedOrInline(Scope scope, Access.Known access, String name, SvixCall call) {
    Optional<Project> found = authorizer.find(scope, access, name);
    Optional<Fields> inline = call.body(Inline.class).application();
    boolean sameUid = inline.flatMap(given -> given.optionalText("uid")).equals(Optional.of(name));
    if (found.isPresent()) {
      return sameUid ? requireCurrentUid(found.get(), name) : found.get();
    }
    Fields given = inline.orElseThrow(() -> access.auditLog().refused(Refusal.notFound("project")));
    Access.Provisioner provisioner = authorizer.toCreate(access);
    if (!sameUid) {
      throw Refusal.field("application.uid", "must be the same as in the path.");
    }
    return existingOrNew(given.partAs(Body.class), SvixCall.always(provisioner)).project();
  }

  /** Finds or creates the project. Calls that race to create it all get the same one. */
  Upserted existingOrNew(Body body, IdempotencyKey key) {
    Optional<ProjectId> uid = body.uid().value();
    Supplier<Optional<Upserted>> existing =
        () ->
            uid.flatMap(names::find)
                .map(found -> new Upserted(requireCurrentUid(found, uid.get().value()), false));
    try {
      return existing.get().orElseGet(() -> new Upserted(create(body, uid, key), true));
    } catch (Refusal | Unavailable e) {
      return existing.get().orElseThrow(() -> e);
    }
  }

  Project create(Body body, Optional<ProjectId> uid, IdempotencyKey key) {
    Profile profile = body.profile(Optional.empty(), null);
    Optional<ProjectId> former = body.importedId();
    Optional<ProjectId> id = uid.or(() -> former);
    var others =
        new OtherNames(
            uid.isEmpty() && former.isPresent() ? "" : null,
            former.filter(name -> !id.equals(former)).map(ProjectId::value).orElse(null));
    var reply =
        creations.once(
            key,
            commit -> projects.create(id, profile, others, commit),
            "project.create",
            Project::id,
            project -> Json.object().put("id", project.id()));
    var made = new ProjectId(Fields.of(reply.text()).text("id"));
    return store.find(made).orElseThrow(() -> Refusal.notFound("project"));
  }

  /** With {@code replace}, as for a PUT, metadata that is left out is removed. */
  Project change(Project before, Body body, boolean replace, AuditLog auditLog) {
    Profile now = before.profile();
    Profile profile = body.profile(Optional.of(now).filter(any -> !replace), now.alertEmail());
    var others =
        new OtherNames(
            body.uid().map(ProjectId::value).ifGiven("").orElse(before.names().uid()),
            body.importedId().map(ProjectId::value).orElse(before.names().formerId()));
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
}
