package postrider.api;

import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.serde.annotation.Serdeable;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import postrider.api.access.Access;

/** The routes that need no credential. */
@Controller
@Tag(name = OpenApiDocument.PUBLIC)
record MetaController(OpenApiDocument document) {
  @Serdeable
  record Health(String status, String version) {}

  /** Says that the API is up, and which version it is. */
  @Get("/health")
  Health health(Access.Anyone access) {
    return new Health("ok", ApiHandler.VERSION);
  }

  /** Gives this document. */
  @Get("/openapi.json")
  @ApiResponse(
      responseCode = "200",
      description = "OpenAPI 3",
      content = @Content(schema = @Schema(type = "object")))
  String openApi(Access.Anyone access) {
    return document.json();
  }
}
