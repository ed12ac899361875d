package postrider.api.project;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Body;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Delete;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.Header;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.annotation.RequestBean;
import io.micronaut.http.annotation.Status;
import io.micronaut.serde.annotation.Serdeable;
import io.swagger.v3.oas.annotations.Hidden;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.validation.constraints.Size;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import postrider.api.access.Access;
import postrider.api.http.JsonOf;
import postrider.api.http.Page;
import postrider.api.http.Paging;
import postrider.api.idempotency.Creations;
import postrider.api.idempotency.IdempotencyKey;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.id.ProjectId;
import postrider.core.json.Json;
import postrider.core.project.ApiKey;
import postrider.core.project.Rights;
import postrider.core.project.Scope;
import postrider.service.Commit;
import postrider.service.project.Projects;
import postrider.store.project.ApiKeyStore;

@Controller("/api-keys")
@Tag(name = "Credentials")
record ApiKeyController(Projects projects, ApiKeyStore keys, Creations creations) {
  /**
   * Give either projectId or allProjects.
   *
   * @param scopes publish alone by default
   * @param expiresAt by default it lasts until it is deleted
   */
  record NewApiKey(
      @Size(min = 1, max = 256) String name,
      @Schema(pattern = ProjectId.PATTERN) @Nullable ProjectId projectId,
      boolean allProjects,
      @Size(max = 20) Optional<List<Scope>> scopes,
      @Nullable Instant expiresAt) {
    Rights rights() {
      if (allProjects == (projectId != null)) {
        throw Refusal.invalid("Give exactly one of 'projectId' and 'allProjects': true.");
      }
      if (scopes.filter(List::isEmpty).isPresent()) {
        throw Refusal.field("scopes", "must not be empty. Leave it out for a key that publishes.");
      }
      return new Rights(
          projectId, scopes.map(Set::copyOf).orElse(Rights.DEFAULT_SCOPES), expiresAt);
    }
  }

  /**
   * @param keyPrefix the start of the key, to tell keys apart
   */
  @Serdeable.Serializable
  @Schema(name = "ApiKey")
  record View(
      String id,
      String name,
      String keyPrefix,
      @Nullable String projectId,
      boolean allProjects,
      List<Scope> scopes,
      Instant createdAt,
      @Nullable Instant expiresAt) {
    static View of(ApiKey key) {
      Rights rights = key.rights();
      return new View(
          key.id(),
          key.name(),
          key.prefix(),
          rights.project() == null ? null : rights.project().value(),
          rights.project() == null,
          rights.scopes().stream().sorted().toList(),
          key.createdAt(),
          rights.expiresAt());
    }
  }

  @Serdeable.Serializable
  @Schema(allOf = View.class)
  record CreatedApiKey(@JsonUnwrapped @Hidden View view, String key) {}

  /** Creates an API key. Only this reply, and its replay within 24 hours, shows it. */
  @Post
  @Status(HttpStatus.CREATED)
  JsonOf<CreatedApiKey> createApiKey(
      Access.Admin access,
      @Header(IdempotencyKey.HEADER) Optional<String> key,
      @Body NewApiKey body) {
    String name = Text.name(body.name());
    Rights rights = body.rights();
    Json request = Json.object().put("name", name).put("projectId", rights.project());
    if (!rights.isDefault()) {
      request.put("scopes", rights.scopeCodes()).put("expiresAt", rights.expiresAt());
    }
    return creations.once(
        IdempotencyKey.of(access, key, "apiKey", request),
        (Commit<Projects.Issued> commit) -> projects.issueKey(name, rights, commit),
        "apiKey.create",
        issued -> issued.key().id(),
        issued -> new CreatedApiKey(View.of(issued.key()), issued.text()));
  }

  /** Lists the API keys, without their text. */
  @Get
  Page<View> listApiKeys(Access.Admin access, @RequestBean Paging paging) {
    return Page.of(keys.list(paging.request()), View::of);
  }

  /** Deletes an API key, whose next call then fails. */
  @Delete("/{id}")
  @Status(HttpStatus.NO_CONTENT)
  void deleteApiKey(Access.Admin access, String id) {
    Optional<ApiKey> found = ApiKey.isId(id) ? keys.find(id) : Optional.empty();
    ApiKey key = found.orElseThrow(() -> Refusal.notFound("API key"));
    keys.delete(id);
    access.auditLog().in(key.rights().project()).changed("apiKey.delete", id);
  }
}
