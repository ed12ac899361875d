package postrider.api.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.micronaut.http.HttpResponse;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.swagger.v3.oas.annotations.Hidden;
import postrider.api.access.Access;
import postrider.core.Refusal;

@Controller("/console")
@Hidden
final class ConsoleController {
  /** Trusted Types with no policy: the browser refuses to turn any string into markup. */
  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
          + " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
          + " require-trusted-types-for 'script'; trusted-types 'none'";

  private final ConsoleFiles files;

  ConsoleController(ConsoleFiles files) {
    this.files = files;
  }

  @Get
  HttpResponse<byte[]> page(Access.Anyone access) {
    return reply(files.page(), "no-store");
  }

  /** The path changes with the files' content, so a browser fetches each of them once. */
  @Get("/{version}/{+name}")
  HttpResponse<byte[]> file(Access.Anyone access, String version, String name) {
    return reply(
        files.find(version, name).orElseThrow(() -> Refusal.notFound("file")),
        "public, max-age=31536000, immutable");
  }

  private static HttpResponse<byte[]> reply(ConsoleFiles.File file, String caching) {
    return HttpResponse.ok(file.text().getBytes(UTF_8))
        .contentType(file.type() + "; charset=utf-8")
        .header("Cache-Control", caching)
        .header("Content-Security-Policy", POLICY)
        .header("X-Frame-Options", "DENY")
        .header("Referrer-Policy", "no-referrer")
        .header("Cross-Origin-Opener-Policy", "same-origin");
  }
}
