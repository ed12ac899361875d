package postrider.api.project;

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
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import postrider.api.access.Access;
import postrider.api.http.Page;
import postrider.api.http.Paging;
import postrider.api.http.Routes;
import postrider.api.http.Views;
import postrider.api.idempotency.IdempotencyKey;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.id.ProjectId;
import postrider.core.json.Json;
import postrider.core.project.ApiKey;
import postrider.core.project.Rights;
import postrider.core.project.Scope;
import postrider.runtime.json.Fields;
import postrider.service.Idempotency;
import postrider.service.project.Projects;
import postrider.store.project.ApiKeyStore;

@Controller("/api-keys")
@Routes
@Tag(name = "Credentials")
record ApiKeyController(Projects projects, ApiKeyStore keys, Idempotency idempotency, Views views) {
  /**
   * Give either projectId or allProjects.
   *
   * @param scopes publish alone by default
   * @param expiresAt by default it lasts until it is deleted
   */
  record NewApiKey(
      @Schema(minLength = 1, maxLength = 256) String name,
      @Schema(pattern = ProjectId.PATTERN) @Nullable String projectId,
      @Nullable Boolean allProjects,
      @Nullable List<String> scopes,
      @Nullable Instant expiresAt) {}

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
      List<String> scopes,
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
          rights.scopeCodes(),
          key.createdAt(),
          rights.expiresAt());
    }
  }

  @Serdeable.Serializable
  @Schema(allOf = View.class)
  record CreatedApiKey(String key) {}

  /** Creates an API key. Only this reply, and its replay within 24 hours, shows it. */
  @Post
  @Status(HttpStatus.CREATED)
  @ApiResponse(
      responseCode = "201",
      content = @Content(schema = @Schema(implementation = CreatedApiKey.class)))
  String createApiKey(
      Access.Admin access,
      @Header(IdempotencyKey.HEADER) @Schema(pattern = IdempotencyKey.PATTERN)
          Optional<String> idempotencyKey,
      @Body @Schema(implementation = NewApiKey.class) Fields body) {
    String name =
        Text.name(
            body.only("name", "projectId", "allProjects", "scopes", "expiresAt").text("name"));
    Rights rights = rights(body);
    Json request = Json.object().put("name", name).put("projectId", rights.project());
    if (!rights.isDefault()) {
      request.put("scopes", rights.scopeCodes()).put("expiresAt", rights.expiresAt());
    }
    return idempotency.<Projects.Issued>once(
        idempotencyKey.map(text -> IdempotencyKey.call(text, access, "apiKey", request.toString())),
        issued -> views.joined(View.of(issued.key()), new CreatedApiKey(issued.text())),
        commit ->
            access
                .auditLog()
                .in(rights.project())
                .of(
                    "apiKey.create",
                    projects.issueKey(name, rights, commit),
                    issued -> issued.key().id()));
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
    ApiKey key =
        Optional.of(id)
            .filter(ApiKey::isId)
            .flatMap(keys::find)
            .orElseThrow(() -> Refusal.notFound("API key"));
    keys.delete(id);
    access.auditLog().in(key.rights().project()).changed("apiKey.delete", id);
  }

  private static Rights rights(Fields body) {
    Optional<String> project = body.optionalText("projectId");
    if (body.flag("allProjects").orElse(false) == project.isPresent()) {
      throw Refusal.invalid("Give exactly one of 'projectId' and 'allProjects': true.");
    }
    return new Rights(
        project.map(id -> ProjectId.of("projectId", id)).orElse(null),
        body.texts("scopes", 20)
            .map(
                codes ->
                    codes.stream()
                        .map(code -> Text.choice("scopes", code, Scope.class))
                        .collect(Collectors.toSet()))
            .orElse(Rights.DEFAULT_SCOPES),
        body.time("expiresAt").orElse(null));
  }
}
