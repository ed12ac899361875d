package postrider.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.serde.annotation.Serdeable;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.security.SecurityRequirements;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.io.IOException;
import java.io.InputStream;
import postrider.api.access.Access;

/** What needs no credential. */
@Controller
@Tag(name = "Service")
final class MetaController {
  @Serdeable
  record Health(String status, String version) {}

  private final String openApi;

  MetaController() throws IOException {
    try (InputStream document =
        MetaController.class.getResourceAsStream("/META-INF/swagger/openapi.json")) {
      openApi = new String(requireNonNull(document).readAllBytes(), UTF_8);
    }
  }

  /** Says that the API is up, and which version it is. */
  @Get("/health")
  @SecurityRequirements
  Health health(Access.Anyone access) {
    return new Health("ok", ApiHandler.VERSION);
  }

  /** Gives this document. */
  @Get("/openapi.json")
  @SecurityRequirements
  @ApiResponse(
      responseCode = "200",
      description = "OpenAPI 3",
      content = @Content(schema = @Schema(type = "object")))
  String openApi(Access.Anyone access) {
    return openApi;
  }
}
